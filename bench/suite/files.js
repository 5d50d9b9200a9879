import { createReadStream, createWriteStream, existsSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { ASSAY, duck, expectEqual, timed } from '../support.js';
import { check, checks, configFor, contender, folder, processOf, race } from './race.js';

const SOURCE = { type: 'files', path: '.' };
const settle = (name) => utimesSync(join(folder, name), 0, 0);

/** The names of the workload's two files. */
export async function filesOf({ name, other, selectMain, selectOther }, rows, format) {
  const names = [`${name}${rows}.${format}`, `${other}.${format}`];
  for (const [index, select] of [selectMain(rows), selectOther].entries()) {
    if (!existsSync(join(folder, names[index]))) await duck(`copy (${select}) to '${join(folder, names[index])}'`);
    settle(names[index]);
  }
  return names;
}

export async function onFiles(workload, rows) {
  const python = process.env.PANDERA_PYTHON;
  if (!python)
    throw new Error('Set PANDERA_PYTHON. To make one: micromamba create -p DIR -c conda-forge pandera pandas pyarrow');
  const expected = await workload.expectedCounts(rows);
  for (const format of ['parquet', 'csv']) {
    const tables = await filesOf(workload, rows, format);
    const paths = tables.map((name) => join(folder, name));
    const config = configFor(workload, SOURCE, { tables });
    const tenth = configFor(workload, SOURCE, { tables: await filesOf(workload, rows / 10, format) });
    const contenders = {
      ...checks(config, expected),
      'Assay check, a tenth of the rows': check(tenth, await workload.expectedCounts(rows / 10)),
      'Assay profile': profile(config, rows),
      pandera: processOf([python, contender(`${workload.name}.py`), ...paths], expected),
      'bare count': processOf([process.execPath, contender('duckdb.js'), paths[0]], { _rows: rows }),
    };
    await race(`${workload.name}, ${format}`, contenders, 'pandera');
  }
}

const profile = (config, rows) => async (name) => {
  const { stdout, ...measured } = await timed([...ASSAY, 'profile', 't', '--json', '-c', config]);
  expectEqual(JSON.parse(stdout).rows, rows, name);
  return measured;
};

/** Gives `change` the text in chunks, with their numbers, and adds `end`. */
const rewritten = (change, end = '') =>
  async function* (chunks) {
    let index = 0;
    for await (const text of chunks) yield change(text, index++);
    yield end;
  };

const VARIANTS = {
  'under a title': { through: rewritten((text, index) => (index ? text : `Export of all rows\n\n${text}`)) },
  'with one short row': { through: rewritten((text) => text, '1,2\n'), expected: { well_formed: 1 } },
  'with mixed line ends': { through: rewritten((text, index) => (index % 2 ? text.replaceAll('\n', '\r\n') : text)) },
  gzipped: { through: createGzip, extension: '.gz' },
  // One letter for one, so that no length changes.
  'in windows-1252': {
    through: rewritten((text) => Buffer.from(text.replace(/[^\0-\xff]/g, 'é').replaceAll('user', 'usér'), 'latin1')),
    read: { encoding: 'windows-1252' },
  },
};

export async function onUntidyFiles(workload, rows) {
  const [clean, other] = await filesOf(workload, rows, 'csv');
  const expected = await workload.expectedCounts(rows);
  const contenders = { clean: check(configFor(workload, SOURCE, { tables: [clean, other] }), expected, '--no-causes') };
  for (const [name, { through, extension = '', read, expected: more }] of Object.entries(VARIANTS)) {
    const file = `${workload.name} ${name}.csv${extension}`;
    const text = createReadStream(join(folder, clean), 'utf8');
    await pipeline(text, extension ? through() : through, createWriteStream(join(folder, file)));
    settle(file);
    const config = configFor(workload, SOURCE, { tables: [file, other], ...read });
    contenders[name] = check(config, { ...expected, ...more }, '--no-causes');
  }
  await race(`${workload.name}, CSV as people save it`, contenders, 'clean');
}
