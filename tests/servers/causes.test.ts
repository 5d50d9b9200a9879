import { limited } from '../../src/sources/server/statement.js';
import { collect } from '../../src/support/collections.js';
import { maskWith } from '../../src/support/mask.js';
import { byRule, Project } from '../helpers/project.js';
import { mysqlDatabase, postgresDatabase } from '../helpers/servers.js';

test.each([postgresDatabase, mysqlDatabase])(
  'what a view makes of a sensitive column is masked in a cause',
  async (open) => {
    const { sql, ...db } = await open();
    const values = Array.from({ length: 90 }, (_, n) => `('${['flu', 'gout', 'none'][n % 3]}', ${n % 3})`);
    await sql('create table visits (diagnosis text, fee integer)');
    await sql(`insert into visits values ${values}`);
    await sql('create view billed as select upper(diagnosis) as reason, fee from visits');
    const tasks = { t: { source: 'db', table: 'billed', rules: [{ name: 'r', kind: 'range', field: 'fee', min: 1 }] } };
    const project = new Project({
      'assay.yaml': { sources: { db }, fields: { diagnosis: { sensitive: true } }, tasks },
    });
    const mask = maskWith();
    expect(byRule(await project.evaluate({ mask })).r.causes).toEqual([
      { where: { reason: mask('FLU') }, checked: 30, failed: 30 },
    ]);
  },
);

test('a statement that is aborted stops waiting for a slot, and keeps none', async () => {
  const run = (signal, until?) =>
    collect(
      limited(
        { name: 'busy', timeout: 60_000, signal },
        {
          connect: async () => ({}),
          close: async () => {},
          async *run() {
            await until;
            yield [['done']];
          },
        },
      ),
    );
  const [never, overdue] = [new AbortController(), new AbortController()];
  let free;
  const held = new Promise((resolve) => (free = resolve));
  const others = [run(never.signal, held), run(never.signal, held)];
  const waiting = [run(overdue.signal), run(overdue.signal)];
  overdue.abort(new Error('overdue'));
  await Promise.all(waiting.map((one) => expect(one).rejects.toThrow('overdue')));
  free();
  expect(await Promise.all([...others, run(never.signal)])).toHaveLength(3);
});
