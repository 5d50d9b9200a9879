// A PostgreSQL table against a CSV file, with planted differences. Usage: reconcile.js [ROWS...]
import { ASSAY, duck, expectEqual, newDatabase, postgres, round, timed, workFolder, writeConfig } from './support.js';

const folder = workFolder();
const url = await newDatabase('bench_reconcile');
const results = [];
for (const rows of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1e6, 1e7]) {
  await postgres(
    url,
    `drop table if exists items; create unlogged table items as
    select i as id, 'item ' || i as name, (i % 9973 / 100.0)::numeric(12, 2) as price, date '2027-01-01' + i % 60 as day from generate_series(1, ${rows}) i`,
  );
  await duck(`copy (select i as id, 'item ' || i as name, (i % 9973 + (i % 1000 = 0)::int)::decimal(12, 0) * 0.01 as price, date '2027-01-01' + (i % 60)::int as day
    from range(51, ${rows + 31}) t (i)) to '${folder}/items.csv'`);
  const config = writeConfig(folder, {
    sources: { db: { type: 'postgres', url }, files: { type: 'files', path: '.' } },
    tasks: {
      items: {
        source: 'db',
        table: 'items',
        key: 'id',
        rules: [{ kind: 'reconcile', with: [{ source: 'files', table: 'items.csv' }] }],
      },
    },
  });
  const { wall, memory, stdout } = await timed([...ASSAY, 'check', '--json', '--config', config]);
  const [result] = JSON.parse(stdout).runs[0].results;
  expectEqual(
    result.counts ?? result.message,
    { identical: rows - 50 - rows / 1000, changed: rows / 1000, new: 50, deleted: 30 },
    'The counts',
  );
  results.push({ rows, seconds: round(wall), megabytes: Math.round(memory) });
}
console.table(results);
