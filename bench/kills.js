// Kills a busy daemon at seeded random moments, and checks that nothing was lost and no row was appended twice.
// Usage: scripts/with-servers.sh node bench/kills.js [--kills 200] [--seed 1] [--store embedded|server]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, renameSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';
import { select } from '../dist/store/sql.js';
import { Store } from '../dist/store/store.js';
import { seededRandom } from '../dist/support/random.js';
import { ASSAY, expectEqual, newDatabase, postgres, workFolder, writeConfig, writeSettled } from './support.js';

const ROWS = 50;
const TOKEN = 'kills-token';
const PATIENCE = 10 * 60_000;

const { values: options } = parseArgs({
  options: {
    kills: { type: 'string', default: '200' },
    seed: { type: 'string', default: '1' },
    store: { type: 'string', multiple: true, default: ['embedded', 'server'] },
  },
});
const [kills, seed] = [Number(options.kills), Number(options.seed)];
if (!(kills >= 1) || !Number.isInteger(seed) || options.store.some((kind) => !['embedded', 'server'].includes(kind)))
  throw new Error('Usage: node bench/kills.js [--kills 200] [--seed 1] [--store embedded|server]');

/** A mail server and a webhook receiver. A repeat has the same id, and is kept once. */
async function startReceivers() {
  const [mails, posts] = [new Map(), new Map()];
  const smtp = new SMTPServer({
    disabledCommands: ['AUTH', 'STARTTLS'],
    disableReverseLookup: true,
    onData: (stream, _session, done) =>
      void simpleParser(stream).then(({ messageId, subject }) => (mails.set(messageId, subject), done()), done),
  }).on('error', () => undefined);
  const http = createServer(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (body) posts.set(request.headers['idempotency-key'], JSON.parse(body));
    response.end();
  });
  const [smtpPort, httpPort] = await Promise.all(
    [smtp.server, http].map((server) =>
      once(server.listen(0, '127.0.0.1'), 'listening').then(() => server.address().port),
    ),
  );
  const close = () => [smtp, http].forEach((server) => server.close());
  return { mails, posts, close, smtpUrl: `smtp://127.0.0.1:${smtpPort}`, hookUrl: `http://127.0.0.1:${httpPort}` };
}

function configOf({ smtpUrl, hookUrl }, targetUrl) {
  const rows = { records: 'all', columns: { run_id: '$run', id: 'id' } };
  const actions = {
    mail: { type: 'email', to: 'team@example.com' },
    hook: { type: 'webhook', url: hookUrl },
    results_file: { type: 'file', path: 'results.jsonl' },
    results_table: { type: 'table', source: 'target', table: 'results' },
    rows_file: { type: 'file', path: 'copied.jsonl', ...rows },
    rows_table: { type: 'table', source: 'target', table: 'copied', ...rows },
  };
  const rules = [{ name: 'positive', kind: 'range', field: 'n', min: 0 }];
  return {
    smtp: { url: smtpUrl, from: 'assay@example.com' },
    sources: { data: { type: 'files', path: '.' }, target: { type: 'postgres', url: targetUrl } },
    actions,
    tasks: { a: { source: 'data', table: 'a.csv', rules, events: Object.keys(actions) } },
  };
}

function writeData(folder, isBad) {
  const lines = Array.from({ length: ROWS }, (_, id) => `${id},${isBad && !id ? -1 : 1}\n`);
  writeSettled(join(folder, 'next'), `id,n\n${lines.join('')}`);
  renameSync(join(folder, 'next'), join(folder, 'a.csv'));
}

/** Returns at once, so that a kill can come while it starts. */
function startDaemon(folder, databaseUrl) {
  const child = spawn(ASSAY[0], [ASSAY[1], 'serve', '--port', '0'], {
    cwd: folder,
    env: { ...process.env, ASSAY_API_TOKEN: TOKEN, ASSAY_LEASE: '2s', ASSAY_DATABASE_URL: databaseUrl },
  });
  const kill = () => child.kill('SIGKILL');
  process.on('exit', kill);
  let [stdout, stderr] = ['', ''];
  child.stderr.on('data', (chunk) => (stderr = (stderr + chunk).slice(-4000)));
  const ended = once(child, 'close').then(([status]) => {
    process.off('exit', kill);
    if (!child.killed) throw new Error(`The daemon ended by itself with status ${status}:\n${stderr}`);
  });
  const serving = new Promise((resolve) =>
    child.stdout.on('data', (chunk) => /is serving.*\n/.test((stdout += chunk)) && resolve(/http:\S+/.exec(stdout)[0])),
  );
  const ask = async (path, method) =>
    (await fetch((await serving) + path, { method, headers: { authorization: `Bearer ${TOKEN}` } })).text();
  return { child, ended, ask, ready: Promise.race([serving, ended]) };
}

/** Runs the task over and over, on data that keeps breaking and mending. Returns the runs that were answered for. */
async function killRepeatedly(folder, databaseUrl) {
  const random = seededRandom(seed);
  const answered = [];
  let startUp = 0;
  for (let kill = 0; kill < kills; kill++) {
    const began = performance.now();
    const daemon = startDaemon(folder, databaseUrl);
    // One kill in six comes during start-up.
    const isEarly = kill % 6 === 4;
    if (!isEarly) startUp = await daemon.ready.then(() => performance.now() - began);
    const moment = setTimeout(random() * (isEarly ? startUp : 5000)).then(() => daemon.child.kill('SIGKILL'));
    while (!isEarly && !daemon.child.killed) {
      writeData(folder, answered.length % 3 !== 2);
      const answer = await Promise.race([daemon.ask('/api/tasks/a/run', 'POST').catch(() => undefined), daemon.ended]);
      if (answer) answered.push(JSON.parse(answer).runs[0].id);
    }
    await Promise.all([moment, daemon.ended]);
    if (process.stderr.isTTY) process.stderr.write(`${kill + 1} of ${kills}\r`);
  }
  return answered;
}

async function drain(folder, databaseUrl) {
  const daemon = startDaemon(folder, databaseUrl);
  await daemon.ready;
  const isIdle = (metrics) => /assay_runs_unfinished 0/.test(metrics) && !/state="(queued|running)"/.test(metrics);
  for (const deadline = Date.now() + PATIENCE; !isIdle(await daemon.ask('/metrics')); await setTimeout(200))
    if (Date.now() > deadline) throw new Error('Runs or deliveries are still waiting');
  daemon.child.kill('SIGTERM');
  await daemon.ended;
}

async function readStore(folder, databaseUrl) {
  const store = await Store.open({ dataDir: join(folder, '.assay'), databaseUrl });
  try {
    return {
      runs: await select(store.db, 'select id, attempts - retries > 1 as was_cut_off from runs'),
      results: await select(store.db, 'select run_id, status from results order by id'),
    };
  } finally {
    await store.close();
  }
}

function expectEachOnce(found, expected, what) {
  const surplus = new Map(expected.map((key) => [key, -1]));
  for (const key of found) surplus.set(key, (surplus.get(key) ?? 0) + 1);
  expectEqual([...surplus].filter(([, count]) => count).slice(0, 10), [], `${what} missing (-) or repeated (+)`);
}

async function trial(kind) {
  const folder = mkdtempSync(join(workFolder(), `${kind}-`));
  const receivers = await startReceivers();
  const targetUrl = await newDatabase(`bench_kills_target_${kind}`);
  const databaseUrl = kind === 'server' ? await newDatabase('bench_kills_store') : undefined;
  writeConfig(folder, configOf(receivers, targetUrl));
  const answered = await killRepeatedly(folder, databaseUrl);
  await drain(folder, databaseUrl);
  receivers.close();

  const { runs, results } = await readStore(folder, databaseUrl);
  if (!results.length) throw new Error('No run was made before its kill. Ask for more kills.');
  const ids = runs.map(({ id }) => id);
  expectEqual(
    answered.filter((id) => !ids.includes(id)),
    [],
    'Runs that were answered for and lost',
  );
  expectEachOnce(
    results.map(({ runId }) => runId),
    ids,
    'Results',
  );

  const rows = ids.flatMap((run) => Array.from({ length: ROWS }, (_, id) => `${run} ${id}`));
  const readers = {
    file: (name) =>
      readFileSync(join(folder, `${name}.jsonl`), 'utf8')
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line)),
    table: (name) => postgres(targetUrl, `select * from ${name}`),
  };
  for (const [place, read] of Object.entries(readers)) {
    expectEachOnce(
      (await read('results')).map((row) => row.run_id),
      ids,
      `Result rows in the ${place}`,
    );
    expectEachOnce(
      (await read('copied')).map((row) => `${row.run_id} ${row.id}`),
      rows,
      `Data rows in the ${place}`,
    );
  }

  // What should have been told follows from the results alone.
  const alerts = results
    .filter(({ status }, index) => status !== (results[index - 1]?.status ?? 'pass'))
    .map(({ runId, status }) => [runId, status === 'fail' ? 'failed' : 'resolved']);
  expectEqual(
    [...receivers.posts.values()].map(({ run, fired }) => [run, ...fired]),
    alerts,
    'Webhooks',
  );
  expectEqual(
    [...receivers.mails.values()],
    alerts.map(([, event]) => `[Assay] a: positive ${event}`),
    'Mails',
  );
  const cutOff = runs.filter(({ wasCutOff }) => wasCutOff).length;
  console.log(
    `${kind}: ${kills} kills, ${ids.length} runs (${cutOff} cut off), ${alerts.length} alerts, ${rows.length} data rows. None lost or appended twice.`,
  );
}

for (const kind of options.store) await trial(kind);
