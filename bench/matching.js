// How well and how quickly `similar` matches, through `assay check`, given only the names of the fields.
// Usage: matching.js accuracy [FOLDER] | speed. The folder holds febrl1.csv, febrl2.csv and sites.csv.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import { writeFile } from 'node:fs/promises';
import { distinctBy, groupBy, sum } from '../dist/support/collections.js';
import { generated } from './matching/tables.js';
import { ASSAY, round, timed, workFolder, writeConfig } from './support.js';

const [part, data] = process.argv.slice(2);
const SEED = Number(process.env.SEED ?? 1);
const folder = workFolder();
const pairsAmong = (labels) =>
  sum([...groupBy(labels, String).values()].map(({ length }) => (length * (length - 1)) / 2));

/** Each row starts with the thing that it describes, which Assay does not get to see. */
async function match({ fields, rows }) {
  await writeFile(
    join(folder, 'rows.csv'),
    stringify([['row', ...fields], ...rows.map(([, ...cells], row) => [row, ...cells])]),
  );
  const config = writeConfig(folder, {
    sources: { data: { type: 'files', path: '.' } },
    tasks: {
      t: { source: 'data', table: 'rows.csv', key: 'row', rules: [{ name: 'r', kind: 'duplicates', similar: fields }] },
    },
  });
  const out = join(folder, 'out');
  rmSync(out, { recursive: true, force: true });
  const { wall, memory, stdout } = await timed([...ASSAY, 'check', '--json', '--config', config, '--failed-rows', out]);
  const [{ status, failed, message }] = JSON.parse(stdout).runs[0].results;
  if (status === 'error') throw new Error(message);
  const found = rows.map((_, row) => `alone ${row}`);
  for (const { row, _cluster } of failed ? parse(readFileSync(join(out, 't.r.csv')), { columns: true }) : [])
    found[row] = _cluster;
  const truth = rows.map(([thing]) => thing);
  const [right, offered, wanted] = [found.map((label, row) => [label, truth[row]]), found, truth].map(pairsAmong);
  const scores = {
    F1: round((2 * right) / (offered + wanted), 3),
    precision: round(right / offered, 3),
    recall: round(right / wanted, 3),
  };
  return { rows: rows.length, flagged: failed, ...(wanted && scores), seconds: round(wall), MB: Math.round(memory) };
}

function published(name) {
  const [header, ...rows] = parse(readFileSync(join(data, `${name}.csv`)), { trim: true });
  return name === 'sites'
    ? { fields: header.slice(2), rows: rows.map(([thing, , ...cells]) => [thing, ...cells]) }
    : { fields: header.slice(1, -1), rows: rows.map(([id, ...cells]) => [id.split('-')[1], ...cells.slice(0, -1)]) };
}

const figures = {};
if (part === 'speed') {
  for (const rows of [100_000, 1_000_000]) figures[rows] = await match(generated('people', rows, 0.1, SEED));
} else {
  for (const name of data ? ['febrl1', 'febrl2', 'sites'] : []) {
    const table = published(name);
    figures[name] = await match(table);
    figures[`${name}, one row of each`] = await match({ ...table, rows: distinctBy(table.rows, ([thing]) => thing) });
  }
  for (const kind of [
    'people',
    'companies',
    'numbered',
    'products',
    'papers',
    'voters',
    'contacts',
    'restaurants',
    'suppliers',
    'vehicles',
    'invoices',
    'jobs',
  ])
    for (const share of [0.1, 0.005, 0])
      figures[`${kind}, ${100 * share}% copied`] = await match(generated(kind, 10_000, share, SEED));
}
console.table(figures);
