// Pairwise precision and recall of `duplicates`. Usage: duplicates.js FOLDER COLUMN:TYPE...
// The folder holds dirty.csv and clean.csv, row for row. Two rows are the same thing if their clean values are equal.
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parse } from 'csv-parse/sync';
import { ASSAY, round, timed, workFolder, writeConfig } from './support.js';

const [data, ...columns] = process.argv.slice(2);
const [[header, ...dirty], [, ...clean]] = ['dirty.csv', 'clean.csv'].map((name) =>
  parse(readFileSync(join(data, name))),
);
const folder = workFolder();
const pairsAmong = (labels) =>
  [...labels.reduce((counts, label) => counts.set(label, (counts.get(label) ?? 0) + 1), new Map()).values()].reduce(
    (sum, n) => sum + (n * (n - 1)) / 2,
    0,
  );

const results = [];
for (const [field, as] of columns.map((column) => column.split(':'))) {
  const truth = clean.map((row) => row[header.indexOf(field)]);
  const scoreOf = (method, found) => {
    const right = pairsAmong(found.map((label, row) => JSON.stringify([label, truth[row]])));
    return {
      field,
      method,
      precision: round(right / pairsAmong(found), 3),
      recall: round(right / pairsAmong(truth), 3),
    };
  };
  results.push(
    scoreOf(
      'equal text',
      dirty.map((row) => row[header.indexOf(field)]),
    ),
  );
  for (const sensitivity of ['low', 'medium', 'high']) {
    const rules = [{ name: 'r', kind: 'duplicates', match: [{ field, as }], sensitivity }];
    const config = writeConfig(folder, {
      sources: { data: { type: 'files', path: resolve(data) } },
      tasks: { t: { source: 'data', table: 'dirty.csv', key: header[0], rules } },
    });
    await timed([...ASSAY, 'check', '--config', config, '--failed-rows', folder]);
    const clusters = new Map(
      parse(readFileSync(join(folder, 't.r.csv')), { columns: true }).map((row) => [row[header[0]], row._cluster]),
    );
    results.push(
      scoreOf(
        sensitivity,
        dirty.map(([key]) => clusters.get(key) ?? `alone ${key}`),
      ),
    );
  }
}
console.table(results);
