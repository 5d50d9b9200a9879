import { renameSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { select } from '../../src/store/sql.js';
import { Store } from '../../src/store/store.js';
import { seededRandom } from '../../src/support/random.js';
import { cleanUp } from '../helpers/cleanup.js';
import { MailServer } from '../helpers/mail-server.js';
import { FILES, named, Project, until } from '../helpers/project.js';
import { recorder, startReceiver } from '../helpers/receiver.js';
import { BAD, GOOD, POSITIVE } from '../helpers/scenario.js';
import { postgresDatabase } from '../helpers/servers.js';

// bench/kills.js does 200 on each store.
const KILLS = Number(process.env.FAULT_KILLS ?? 6);
const firstOfEach = (ids) => [...new Set(ids)];

test.each(['embedded', 'server'])(
  `nothing is lost or started twice through ${KILLS} kills (%s store)`,
  async (kind) => {
    const random = seededRandom(kind.length);
    const pick = (...choices) => choices[Math.floor(random() * choices.length)];
    const [mail, hook] = [await MailServer.start(), await startReceiver()];
    const { sql: inTarget, ...target } = await postgresDatabase();
    const rows = { records: 'all', columns: { run: '$run', id: 'id' } };
    const configOf = (schedule) => ({
      smtp: mail.smtp,
      sources: { ...FILES, target },
      actions: {
        mail: { type: 'email', to: 'team@example.com' },
        hook: { type: 'webhook', url: hook.url, timeout: '1s' },
        job: { type: 'command', run: recorder('starts', 'setTimeout(() => {}, 300)') },
        audit: { type: 'file', path: 'audit.jsonl' },
        toFile: { type: 'file', path: 'rows.jsonl', ...rows },
        toTable: { type: 'table', source: 'target', table: 'copied', ...rows },
      },
      tasks: {
        a: {
          source: 'data',
          table: 'a.csv',
          schedule,
          rules: named(POSITIVE),
          events: ['mail', 'hook', 'job', 'audit', 'toFile', 'toTable'],
        },
      },
    });
    const project = new Project({ 'a.csv': BAD, 'assay.yaml': configOf('* * * * * *') }).withStore();
    const databaseUrl = kind === 'server' ? (await postgresDatabase()).url : undefined;
    const env = { ASSAY_LEASE: '2s', ...(databaseUrl && { ASSAY_DATABASE_URL: databaseUrl }) };
    const acknowledged = [];
    const inStore = async (use) => {
      const store = await Store.open({ dataDir: project.path('.assay'), databaseUrl });
      return use((sql) => select(store.db, sql)).finally(() => store.close());
    };

    for (let kill = 0; kill < KILLS; kill++) {
      // One kill in six comes while the daemon is still starting.
      const daemon = kill % 6 === 4 ? project.start(['serve', '--port', '0'], env) : await project.serve(env);
      mail.mode = pick('up', 'up', 'up', 'fail', 'hang', 'swallow');
      hook.answer = pick(200, 200, 200, 500, 'hang');
      if (kill % 2) acknowledged.push((await daemon.post('/api/tasks/a/run')).runs[0].id);
      let isAlive = true;
      const moment = setTimeout(300 + random() * 2000).then(() => ((isAlive = false), daemon.child.kill('SIGKILL')));
      for (let round = kill; isAlive; round++) {
        renameSync(project.write({ next: round % 3 ? BAD : GOOD }).path('next'), project.path('a.csv'));
        await (daemon.post?.('/api/tasks/a/run').then(
          ({ runs }) => acknowledged.push(runs[0].id),
          () => undefined,
        ) ?? moment);
        await setTimeout(100);
      }
      await daemon.ended;
    }

    [mail.mode, hook.answer] = ['up', 200];
    project.write({ 'assay.yaml': configOf(undefined) });
    await inStore((sql) => sql("update deliveries set due_at = now() where state = 'queued'"));
    const last = await project.serve(env);
    await until(
      async () => /^(?![^]*state="(queued|running)")[^]*assay_runs_unfinished 0/.test(await last.page('/metrics')),
      200_000,
    );
    last.child.kill('SIGTERM');
    await last.ended;

    await inStore(async (sql) => {
      const results = await sql('select run_id, status from results order by id');
      const recorded = results.map(({ runId }) => runId);
      expect(acknowledged.length).toBeGreaterThanOrEqual(Math.floor(KILLS / 2));
      expect(recorded).toEqual(expect.arrayContaining(acknowledged));
      expect((await sql("select id from runs where state = 'done'")).map(({ id }) => id).sort()).toEqual(
        recorded.toSorted(),
      );
      expect(project.lines('audit.jsonl').map((line) => JSON.parse(line).run_id)).toEqual(recorded);
      for (const written of [
        project.lines('rows.jsonl').map((line) => JSON.parse(line)),
        await inTarget('select * from copied'),
      ])
        expect(written.map(({ run, id }) => `${run} ${id}`).sort()).toEqual(
          recorded.flatMap((run) => [`${run} 1`, `${run} 2`]).sort(),
        );
      expect(
        await sql(
          "select count(*) - extract(epoch from max(slot) - min(slot))::int as surplus from runs where trigger = 'schedule'",
        ),
      ).toEqual([{ surplus: 1 }]);

      // What should have been told follows from the results alone.
      const turns = results.filter(({ status }, index) => status !== (results[index - 1]?.status ?? 'pass'));
      const expected = turns.map(({ status }) => (status === 'fail' ? 'failed' : 'resolved'));
      expect(expected.length).toBeGreaterThan(0);
      const mails = firstOfEach(mail.mails.map(({ messageId, text }) => `${messageId} ${text}`));
      expect(mails.map((text) => /positive (\w+)/.exec(text)[1])).toEqual(expected);
      const posts = firstOfEach(hook.requests.map(({ headers, body }) => `${headers['idempotency-key']} ${body}`));
      expect(posts.map((post) => JSON.parse(post.slice(37)).run)).toEqual(turns.map(({ runId }) => runId));

      const starts = project.lines('starts').map((line) => JSON.parse(line).id);
      const jobs = await sql("select id, state from deliveries where action = 'job'");
      expect(starts).toEqual(firstOfEach(starts));
      expect(jobs).toHaveLength(expected.filter((event) => event === 'failed').length);
      expect(jobs.filter(({ id, state }) => state !== 'unknown' && !(state === 'sent' && starts.includes(id)))).toEqual(
        [],
      );
      const repeats = mail.mails.length - mails.length + hook.requests.length - posts.length;
      process.stdout.write(
        `${kind}: ${recorded.length} runs, ${expected.length} alerts, ${repeats} repeats, ${jobs.filter(({ state }) => state === 'unknown').length} unknown\n`,
      );
    });
  },
  60_000 + KILLS * 15_000,
);

describe('replicas on one store', () => {
  const ranIds = (daemons) =>
    daemons.flatMap(({ stderr }) => [...stderr.matchAll(/"run":"([^"]+)".*"Ran"/g)].map(([, id]) => id));

  test('three of them run 200 slots exactly once each', async () => {
    const [source, store] = [await postgresDatabase(), await postgresDatabase()];
    await source.sql('create table items as select 1 as n');
    const tasks = Object.fromEntries(
      Array.from({ length: 20 }, (_, index) => [
        `t${index}`,
        { source: 'db', table: 'items', schedule: '*/2 * * * * *', rules: named(POSITIVE) },
      ]),
    );
    const project = new Project({ 'assay.yaml': { sources: { db: { type: 'postgres', url: source.url } }, tasks } });
    const daemons = await Promise.all([1, 2, 3].map(() => project.serve({ ASSAY_DATABASE_URL: store.url })));
    await until(() => ranIds(daemons).length >= 200);
    for (const { child } of daemons) child.kill('SIGTERM');
    await Promise.all(daemons.map(({ ended }) => ended));

    const done = await store.sql(
      "select r.id, count(x.id)::int as results from assay.runs r left join assay.results x on x.run_id = r.id where state = 'done' group by 1",
    );
    expect(ranIds(daemons).sort()).toEqual(done.map(({ id }) => id).sort());
    expect(done.filter(({ results }) => results !== 1)).toEqual([]);
    expect(
      await store.sql(
        'select task_id from assay.runs group by 1 having count(*) <> 1 + extract(epoch from max(slot) - min(slot)) / 2',
      ),
    ).toEqual([]);
    expect(daemons.filter((daemon) => ranIds([daemon]).length).length).toBeGreaterThan(1);
  });

  test('one that froze past its lease cannot commit', async () => {
    const [source, store] = [await postgresDatabase(), await postgresDatabase()];
    await source.sql('create table items as select -1 as n');
    const tasks = { a: { source: 'db', query: 'select n from items, pg_sleep(1)', rules: named(POSITIVE) } };
    const project = new Project({ 'assay.yaml': { sources: { db: { type: 'postgres', url: source.url } }, tasks } });
    const env = { ASSAY_DATABASE_URL: store.url, ASSAY_LEASE: '2s' };
    const frozen = await project.serve(env);
    const answer = frozen.post('/api/tasks/a/run');
    await until(async () => (await store.sql("select 1 from assay.runs where state = 'running'")).length);
    frozen.child.kill('SIGSTOP');
    cleanUp(() => frozen.child.kill('SIGCONT'));
    const other = await project.serve(env);
    await until(() => ranIds([other]).length);
    frozen.child.kill('SIGCONT');
    await until(() => frozen.stderr.includes('lease ran out'));
    expect((await answer).runs[0].status).toBe('fail');
    expect(await store.sql('select count(*)::int from assay.results')).toEqual([{ count: 1 }]);
  });
});
