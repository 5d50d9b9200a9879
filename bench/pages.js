// How quickly each page answers with 300 tasks, 5,100 rules and a year of nightly results, while a run is going.
// Usage: pages.js server | embedded. With KEEP=1 the daemon stays, to be looked at. An embedded store in BENCH_DIR is used again.
// With TEAMS=1 two owners in three have groups, half of those are private, and each page is also asked for by a steward of one team.
import 'reflect-metadata';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { CheckDayRepository } from '../dist/monitor/results/check-day.repository.js';
import { TaskDayRepository } from '../dist/monitor/results/task-day.repository.js';
import { Store } from '../dist/store/store.js';
import { duck, newDatabase, percentile, serve, TOKEN, workFolder, writeConfig } from './support.js';

const isEmbedded = process.argv[2] === 'embedded';
const TASKS = 300;
const folder = workFolder();
const many = (count, make) => Object.fromEntries(Array.from({ length: count }, (_, index) => make(index)));
const rulesOf = (task) =>
  many(17, (index) => [`r${task}_${index}`, { kind: 'range', field: 'n', max: (task % 7 ? 82 : 80) + index }]);

writeFileSync(join(folder, 'small.csv'), `id,n\n${Array.from({ length: 83 }, (_, n) => `${n},${n}`).join('\n')}`);
await duck(`copy (select range as id, range % 80 as n from range(3000000)) to '${join(folder, 'large.csv')}'`);
const config = writeConfig(folder, {
  sources: { data: { type: 'files', path: '.' } },
  owners: many(process.env.TEAMS ? 20 : 0, (team) => [
    `team${team}`,
    { groups: [`group${team}`], private: team % 2 === 1 },
  ]),
  rules: Object.assign({}, ...Array.from({ length: TASKS }, (_, task) => rulesOf(task))),
  tasks: many(TASKS, (task) => [
    `t${task}`,
    {
      source: 'data',
      table: task === 1 ? 'large.csv' : 'small.csv',
      key: ['id'],
      owner: `team${task % 29}`,
      tags: [['bronze', 'silver', 'gold'][task % 3]],
      dependsOn: task < 10 ? [] : [`t${task % 10}`],
      rules: Object.keys(rulesOf(task)),
    },
  ]),
});
const databaseUrl = isEmbedded ? undefined : await newDatabase('bench_pages');
const env = databaseUrl ? { ASSAY_DATABASE_URL: databaseUrl } : {};

async function fillStore() {
  const daemon = await serve(config, env);
  for (let task = 0; task < TASKS; task++) await daemon.run(`t${task}`);
  await daemon.stop();

  // One real night is copied over the 364 before it.
  const store = await Store.open({ dataDir: join(folder, '.assay'), databaseUrl });
  const nights = 'generate_series(1, 364) n';
  const ago = (time) => `${time} - n * interval '1 day'`;
  for (const sql of [
    `insert into runs (id, seq, task_id, cause, trigger, state, slot, due_at, started_at, finished_at, status)
   select md5(id::text || n)::uuid, seq - n * 1000, task_id, cause || n, trigger, state, ${['slot', 'due_at', 'started_at', 'finished_at'].map(ago)}, status from ${nights}, runs`,
    `insert into results (run_id, check_id, label, version, at, status, checked, failed, score, message, columns, detail, good)
   select md5(run_id::text || n)::uuid, check_id, label, version, ${ago('at')}, status, checked, failed, score, message, columns, detail, good from ${nights}, results order by n desc`,
    `insert into check_days select check_id, day - n, score - n % 7, raw_score - n % 7, failed from ${nights}, check_days order by n desc`,
    `insert into task_days select task_id, day - n, total - n % 7, scored, unchecked, n % 5, n % 3 from ${nights}, task_days order by n desc`,
  ])
    await store.db.query(sql);
  const idsIn = async (table) => (await store.db.query(`select id from ${table}`)).map(({ id }) => id);
  await new CheckDayRepository(store.db).totalFrom('1970-01-01', await idsIn('checks'));
  await new TaskDayRepository(store.db).linkFrom('1970-01-01', await idsIn('tasks'));
  // In order of time again, as a year of runs would have left them.
  for (const table of ['check_days', 'task_days']) await store.db.query(`cluster ${table} using ${table}_pkey`);
  await store.db.query('vacuum analyze');
  await store.close();
}

if (!isEmbedded || !existsSync(join(folder, '.assay'))) await fillStore();
const daemon = await serve(config, env);
// A daemon tidies all of an embedded store as it starts.
await setTimeout(10_000);
let isMeasuring = true;
const running = (async () => {
  while (isMeasuring) await daemon.run('t1');
})();
const times = {};
async function ask(token, path, body) {
  const started = performance.now();
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  const response = await fetch(daemon.url + path, {
    method: body ? 'POST' : 'GET',
    headers,
    body: JSON.stringify(body),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`${path}: ${response.status} ${text}`);
  return { text, ms: performance.now() - started };
}
const member = { name: `steward${Date.now()}`, role: 'steward', groups: ['group0'] };
const steward = process.env.TEAMS && JSON.parse((await ask(TOKEN, '/api/tokens', member)).text).token;
for (const path of [
  '/',
  '/?days=365',
  '/?by=owner',
  '/?tag=gold',
  '/search?q=r1',
  '/search?q=n&only=columns',
  '/tasks/t0',
  '/tasks/t0/rules/r0_0?days=365',
  '/incidents',
  '/incidents/1',
  '/violations',
  '/improvement',
  `/improvement?from=${new Date(Date.now() - 182 * 86_400_000).toISOString().slice(0, 10)}`,
  '/definitions',
  '/definitions?section=tasks',
  '/definitions?field=n',
  '/definitions/changes',
  '/definitions/tables',
  '/definitions/rules/new?kind=range',
  '/definitions/rules/item/r0_0',
  '/definitions/tasks/new',
  '/system',
  '/system/deliveries',
  '/system/actions',
  '/system/users',
  '/system/audit',
]) {
  const token = !/users|audit/.test(path) && steward;
  const [all, limited] = [[], []];
  for (let round = 0; round < 61; round++) {
    all.push((await daemon.call(path)).ms);
    if (token) limited.push((await ask(token, path)).ms);
  }
  times[path] = {
    'p95 ms': Math.round(percentile(all, 0.95)),
    ...(token && { 'in one team': Math.round(percentile(limited, 0.95)) }),
  };
}
isMeasuring = false;
await running;
console.table(times);
if (process.env.KEEP) console.log(daemon.url);
else await daemon.stop();
