import { parse } from 'csv-parse/sync';
import { LedgerChanges } from '../../src/monitor/violations/ledger-changes.js';
import { ViolationsService } from '../../src/monitor/violations/violations.service.js';
import { WHOLE_STORE } from '../../src/store/scope.js';
import { seededRandom } from '../../src/support/random.js';
import { byRule } from '../helpers/project.js';
import { scenario } from '../helpers/scenario.js';

const KEYED = (task = {}, more = {}) => scenario(() => ({ task: { key: 'id', ...task }, ...more }));
const failing = (...ids) => `id,n\n0,1\n${ids.map((id) => `${id},-1\n`).join('')}`;
const statesOf = async (daemon) =>
  Object.fromEntries(
    (await daemon.app.get(ViolationsService).find({ state: 'all', within: WHOLE_STORE }, 10_000)).map(
      ({ key, state }) => [key.id, state],
    ),
  );

test.each([1, 2])('the ledger always equals a plain model of it (seed %i)', async (seed) => {
  const random = seededRandom(seed);
  const LIMIT = 7;
  const { daemon, runOn } = await KEYED({ ledgerLimit: LIMIT, events: [] });
  const table = new Map([[0, 1]]);
  const model = new Map();

  for (let run = 0; run < 30; run++) {
    for (let edit = 0; edit < 4; edit++) {
      const id = 1 + Math.floor(random() * LIMIT);
      if (random() < 0.2) table.delete(id);
      else table.set(id, Math.floor(random() * 6) - 3);
    }
    const body = [...table].map((row) => `${row}\n`).join('');
    const bad = [...table].filter(([, n]) => n < 0);
    const mishap = ['lost column', 'empty', 'unread row'][Math.floor(random() * 10)];
    const { results } = await runOn(
      mishap === 'lost column'
        ? `id,m\n${body}`
        : `id,n\n${mishap === 'empty' ? '' : body}${mishap === 'unread row' ? '9,1,1\n' : ''}`,
    );
    const now = daemon.clock.time;

    const expected = { new: 0, open: 0, fixed: 0 };
    if (mishap !== 'lost column') for (const entry of model.values()) if (entry.state === 'new') entry.state = 'open';
    if (!mishap || mishap === 'unread row') {
      for (const [id, n] of bad) {
        const entry = model.get(id) ?? { state: 'new', firstSeen: now };
        expected[model.has(id) && entry.state !== 'fixed' ? 'open' : 'new']++;
        model.set(id, {
          ...entry,
          state: entry.state === 'fixed' ? 'returned' : entry.state,
          lastSeen: now,
          n: String(n),
        });
      }
      for (const [id, entry] of mishap ? [] : model) {
        if (entry.state === 'fixed' || bad.some(([other]) => other === id)) continue;
        expected.fixed++;
        Object.assign(entry, { state: 'fixed', n: undefined });
      }
      // An open row is taken to have been there whenever the rule last saw rows.
      for (const entry of model.values()) if (entry.state !== 'fixed') entry.lastSeen = now;
      expect(results[0].violations).toEqual(expected);
    }
    const stored = await daemon.app.get(ViolationsService).find({ state: 'all', within: WHOLE_STORE }, 100);
    expect(
      new Map(
        stored.map(({ key, state, firstSeen, lastSeen, fields }) => [
          Number(key.id),
          { state, firstSeen, lastSeen, n: fields.n },
        ]),
      ),
    ).toEqual(model);
  }
  expect([...model.values()].some(({ state }) => state === 'returned' || state === 'fixed')).toBe(true);
});

test('a row that breaks while another is mended is told, by its key', async () => {
  const { mail, runOn, told } = await KEYED();
  await runOn(failing(1, 2));
  await runOn(failing(1, 2));
  expect(byRule(await runOn(failing(1, 37))).positive).toMatchObject({
    failed: 2,
    violations: { new: 1, open: 1, fixed: 1 },
  });
  expect(told()).toEqual(['positive failed', 'positive failed on new rows']);
  expect(mail.mails[1].text).toMatch(/First new rows: id 37\n.*1 new and 1 fixed/);
});

test('an unchanged violation costs no write', async () => {
  const { daemon, runOn } = await KEYED();
  const versions = () => daemon.sql('select ctid::text from violations order by id');
  await runOn(failing(1, 2));
  const before = await versions();
  await runOn(failing(1, 2));
  expect(await versions()).toEqual(before);
});

test('accepted rows stop counting, are shown beside the verdict, and come back on expiry', async () => {
  const { daemon, runOn, told } = await KEYED();
  await runOn(failing(1, 2, 30));
  const accept = (body) =>
    daemon.send('POST', '/api/violations/accept', { reason: 'Known', until: '2027-03-11', ...body });
  expect((await accept({ all: true, until: '2027-03-01' })).status).toBe(400);
  await accept({ all: true, task: 'a', search: '30' });
  expect(byRule(await runOn(failing(1, 2, 30))).positive).toMatchObject({ status: 'fail', failed: 3, accepted: 1 });
  await accept({ ids: (await daemon.sql('select id from violations')).map(({ id }) => id) });
  await daemon.send('POST', '/api/violations/assign', { all: true, to: '=finance' });
  expect(byRule(await runOn(failing(1, 2, 30))).positive).toMatchObject({
    status: 'pass',
    failed: 3,
    accepted: 3,
    message: '3 of 4 rows have n below 0; 3 accepted',
  });
  expect(await daemon.sql('select score, raw_score from check_days')).toEqual([{ score: 100, rawScore: 25 }]);
  expect(parse(await daemon.page('/violations/export.csv?state=accepted'), { columns: true })[0]).toMatchObject({
    key_id: '30',
    fields: 'n: -1',
    reason: 'Known',
    assignee: "'=finance",
  });

  await daemon.pass('2d');
  expect((await runOn(failing(1, 2, 30))).status).toBe('fail');
  expect(told()).toEqual(['positive failed', 'positive accepted', 'positive failed']);
});

test('past the limit the counts stay exact, nothing is marked fixed, no alert repeats, and the page says so', async () => {
  const { daemon, runOn, told } = await KEYED({ ledgerLimit: 3 });
  await runOn(failing(1));
  await runOn(failing(2, 3, 4, 5, 6));
  expect(byRule(await runOn(failing(6, 5, 4, 3, 2))).positive).toMatchObject({
    failed: 5,
    violations: { new: 0, fixed: 0 },
  });
  expect(await statesOf(daemon)).toEqual({ 1: 'open', 2: 'open', 3: 'open' });
  expect(await daemon.page('/violations')).toContain('the ledger follows only 3 keys');
  expect(told()).toHaveLength(2);
});

test('a key that is NULL or not unique is reported, and a sensitive one is known by its hash', async () => {
  const { mail, daemon, runOn } = await KEYED({}, { fields: { id: { sensitive: true } } });
  const data = failing('', 'ann@secret', 'ann@secret');
  expect(byRule(await runOn(data)).positive.message).toMatch(
    /the key is NULL in 1 of them; 1 of them has the same key as another/,
  );
  expect(byRule(await runOn(data)).positive.violations).toEqual({ new: 0, open: 1, fixed: 0 });
  expect((await daemon.everything()) + JSON.stringify(mail.mails) + (await daemon.page('/violations'))).not.toContain(
    'secret',
  );
});

test('a change of key starts the ledger afresh, and calls nothing fixed', async () => {
  const { project, daemon, runOn, configWith } = await KEYED();
  await runOn(failing(1, 2));
  project.write({ 'assay.yaml': configWith({ task: { key: ['id', 'n'] } }) });
  await daemon.reload();
  expect(byRule(await runOn(failing(1, 2))).positive.violations).toEqual({ new: 2, open: 0, fixed: 0 });
  expect(await daemon.sql('select 1 from violations')).toHaveLength(2);
});

test('a row outside the window stays open until a run covers it', async () => {
  const { daemon, runOn } = await KEYED({ window: { field: 'day', size: 'day', lookback: 0 } });
  const rows = '1,-1,2027-03-09\n2,-1,2027-03-09\n3,1,2027-03-10\n';
  await runOn(`id,n,day\n${rows}`);
  await daemon.pass('1d');
  await runOn(`id,n,day\n${rows}`);
  expect(await statesOf(daemon)).toEqual({ 1: 'open', 2: 'open' });

  await daemon.pass('1d');
  await runOn('id,n,day\n1,1,2027-03-11\n2,1,2027-03-09\n');
  expect(await statesOf(daemon)).toEqual({ 1: 'fixed', 2: 'open' });
  await daemon.run('a', { from: '2027-03-08', to: '2027-03-09' });
  expect(await statesOf(daemon)).toEqual({ 1: 'fixed', 2: 'fixed' });
});

test('many changes go in batches, and those of a run that died count for nothing', async () => {
  const { daemon, runOn } = await KEYED();
  const ids = Array.from({ length: 4500 }, (_, index) => index + 1);
  await runOn(failing(...ids));
  await daemon.sql(`insert into ledger_changes (task_id, check_id, run_id, lease, at, kind, changes)
    select 1, check_id, last_run_id, gen_random_uuid(), now(), 'void', '' from ledgers`);
  await daemon.app.get(LedgerChanges).catchUp();
  expect(byRule(await runOn(failing(...ids.slice(2500)))).positive.violations).toEqual({
    new: 0,
    open: 2000,
    fixed: 2500,
  });
  const counts = await daemon.app.get(ViolationsService).counts({ within: WHOLE_STORE });
  expect(Object.fromEntries(counts.map(({ state, count }) => [state, count]))).toMatchObject({
    open: 2000,
    fixed: 2500,
  });
  expect(await daemon.sql('select 1 from ledger_changes')).toEqual([]);
});
