import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ASSAY, expectEqual, newDatabase, postgres, round, timed, workFolder } from '../support.js';

/** Ten columns. The rows end so many days ago. */
const modelSql = (daysAgo, rows) => `select i as id, 1 + i * 7919 % ${rows} as other_id,
  (array['new', 'paid', 'sent', 'closed'])[1 + i % 4] as status, 'user' || i || '@example.com' as email, 'SKU-' || (10000 + i * 13 % 90000) as sku,
  case when random() < 0.3 then md5(i::text) end as note, 1 + i % 20 as quantity, (random() * 900)::numeric(12, 2) as net, random() as score,
  now() - interval '${daysAgo} days' - (${rows} - i) * interval '${(400 * 86400) / rows} seconds' as created_at
  from generate_series(1::bigint, ${rows}) i`;

/** Every other table is still being loaded, and each refers to one before it. */
const tableSql = (index) => `create unlogged table thing${letters(index)} as table ${index % 2 ? 'live' : 'old'};
  alter table thing${letters(index)} rename other_id to thing${letters(index >> 1)}_id`;

const letters = (index) =>
  [...index.toString(26)].map((digit) => String.fromCharCode(97 + parseInt(digit, 26))).join('') + 'x';

export async function timeInit(tables = 300, rows = 100_000) {
  const url = await newDatabase('bench_size');
  await postgres(url, `create table live as ${modelSql(0, rows)}; create table old as ${modelSql(900, rows)}`);
  for (let index = 0; index < tables; index += 2)
    await Promise.all([index, index + 1].filter((one) => one < tables).map((one) => postgres(url, tableSql(one))));
  await postgres(url, 'drop table live, old');
  await postgres(url, 'vacuum analyze');
  const folder = workFolder();
  const { wall, cpu, memory, stdout } = await timed([...ASSAY, 'init', url, '--config', join(folder, 'assay.yaml')]);
  expectEqual(readdirSync(join(folder, 'tables')).length, tables, 'files of tasks');
  console.log(
    `${stdout}\n${tables} tables of ${rows} rows: ${round(wall, 0)} s, ${round(cpu, 0)} s of Assay's CPU, ${round(memory, 0)} MB`,
  );
}
