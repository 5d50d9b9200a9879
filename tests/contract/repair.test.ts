import { parse } from 'yaml';
import { onEveryBackend } from '../helpers/backends.js';
import { readTable } from '../helpers/files.js';
import { backdate, FILES, Project } from '../helpers/project.js';
import { copyOf, scriptOf } from '../helpers/repair.js';

onEveryBackend((_, prepare) => {
  test('a default is proposed, and handed over in the way that the source has', async () => {
    const table = {
      columns: ['id:integer', 'land'],
      rows: [
        [1, 'SK'],
        [2, null],
      ],
    };
    const project = await prepare(
      table,
      { land: { kind: 'required', field: 'land', default: "C'Z" } },
      { task: { key: 'id' } },
    );
    expect((await project.evaluate()).results[0]).toMatchObject({ failed: 1, sample: { rows: [{ proposed: "C'Z" }] } });

    const { sources, tasks } = parse(project.read('assay.yaml'));
    if (sources.data.type === 'files') {
      const [copies, name] = [
        new Project({ 'assay.yaml': { sources: FILES } }),
        `fixed.${tasks.t.table.split('.').at(-1)}`,
      ];
      await copyOf({ configPath: project.configPath, path: () => copies.path(name) }, name);
      backdate(copies.path(name));
      expect((await readTable(copies, name)).rows.map((row) => row.at(-1))).toEqual(['land', 'SK', "C'Z"]);
    } else if (['postgres', 'mysql'].includes(sources.data.type))
      expect(await scriptOf(project)).toMatch(/= 'C''Z' where .id. = 2 /);
    else await expect(scriptOf(project)).rejects.toThrow(/Scripts are written for PostgreSQL.*--failed-rows/);
  });
});
