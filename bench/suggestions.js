// Runs `suggest` and then `check`, with no labels, and scores the flagged cells. Usage: suggestions.js FOLDER
// Each folder inside it holds dirty.csv and clean.csv, which match cell for cell.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { ASSAY, checked, round, timed, workFolder, writeConfig } from './support.js';

const [data] = process.argv.slice(2);
const folder = workFolder();

/** The flagged cells, as "row column". Rows are known by their content, so that the table needs no key. */
async function flaggedIn(path) {
  const [header, ...rows] = parse(readFileSync(path));
  writeFileSync(join(folder, 'table.csv'), readFileSync(path));
  writeFileSync(join(folder, 'suggested.yaml'), '');
  const tasks = { t: { source: 'data', table: 'table.csv', rules: ['t_suggested'] } };
  const config = writeConfig(folder, {
    include: 'suggested.yaml',
    sources: { data: { type: 'files', path: '.' } },
    tasks,
  });
  writeFileSync(join(folder, 'suggested.yaml'), (await timed([...ASSAY, 'suggest', 't', '--config', config])).stdout);
  const stdout = await checked(config, '--failed-rows', join(folder, 'out'), '--sensitive', 'reveal');

  const identityOf = (row) => JSON.stringify(row.slice(0, header.length).map((cell) => cell.replace(/^'/, '').trim()));
  const { results } = JSON.parse(stdout).runs[0];
  const flagged = new Set();
  for (const { rule, columns } of results.filter(({ failed, status }) => failed && status !== 'pass')) {
    const failing = new Set(parse(readFileSync(join(folder, 'out', `t.${rule}.csv`))).map(identityOf));
    rows.forEach(
      (row, index) =>
        failing.has(identityOf(row)) && columns.forEach((column) => flagged.add(`${index} ${header.indexOf(column)}`)),
    );
  }
  return { rows, flagged, rules: results.length };
}

const results = {};
for (const name of readdirSync(data).filter((entry) => existsSync(join(data, entry, 'dirty.csv')))) {
  const [clean, dirty] = [
    await flaggedIn(join(data, name, 'clean.csv')),
    await flaggedIn(join(data, name, 'dirty.csv')),
  ];
  const wrong = new Set(
    dirty.rows.flatMap((row, index) =>
      row.flatMap((cell, column) => (cell === clean.rows[index][column] ? [] : `${index} ${column}`)),
    ),
  );
  const found = [...dirty.flagged].filter((cell) => wrong.has(cell)).length;
  results[name] = {
    rules: dirty.rules,
    'wrong cells': wrong.size,
    precision: round(found / dirty.flagged.size, 3),
    recall: round(found / wrong.size, 3),
    F1: round((2 * found) / (dirty.flagged.size + wrong.size), 3),
    '% flagged in clean': round((100 * clean.flagged.size) / clean.rows.flat().length),
  };
}
console.table(results);
