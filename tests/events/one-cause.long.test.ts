import { rmSync } from 'node:fs';
import { until } from '../helpers/project.js';
import { EMPTY, FOLLOWERS, pipeline } from '../helpers/pipeline.js';
import { nightly } from '../helpers/nights.js';
import { BAD, GOOD, POSITIVE, scenario } from '../helpers/scenario.js';

const ownersOf = (mails) => mails.map((mail) => mail.split(' ')[0]);
const EVERYONE = ['exec', 'finance', 'growth', 'shop'];

describe('a fault upstream', () => {
  test('an emptied table with five followers is one incident, and one mail to each owner, and so is its mend', async () => {
    const { load, night, mails, textFor, incidents, daemon } = await pipeline();
    await night();
    load(EMPTY);
    await night();
    expect(mails()).toEqual([
      'exec board: affected by orders: orders.csv has no rows',
      expect.stringMatching(/^finance re\w+, re\w+: affected by orders: orders.csv has no rows$/),
      'growth churn: affected by orders: orders.csv has no rows',
      'shop orders: orders.csv has no rows (5 tasks downstream too)',
    ]);
    expect(/Affected downstream: (.*)\./.exec(textFor('shop'))[1].split(', ').sort()).toEqual(FOLLOWERS.toSorted());
    expect(textFor('finance')).toContain('Likely cause, upstream in orders: orders.csv has no rows');
    const [{ id, affected }] = (await daemon.get('/api/incidents')).items;
    expect([await incidents(), affected]).toEqual([['orders has_rows'], FOLLOWERS.toSorted()]);
    expect(/http\S+/.exec(textFor('exec'))[0]).toMatch(new RegExp(`/incidents/${id}$`));
    expect(await incidents('owner=growth')).toEqual(['churn has_rows']);
    expect(await daemon.page('/metrics')).toMatch(/incidents\S*\{status="fail"\} 1$/m);

    await night();
    expect(mails()).toEqual([]);
    load(GOOD);
    await night();
    expect(ownersOf(mails())).toEqual(EVERYONE);
    expect([await incidents(), await incidents('state=all')]).toEqual([[], ['orders has_rows']]);
  });

  test('followers that run one by one, later, make no further mail for an owner who has heard', async () => {
    const { load, mails, textFor, incidents, daemon } = await pipeline();
    load(EMPTY);
    for (const task of ['orders', ...FOLLOWERS]) await daemon.run(task);
    expect([ownersOf(mails()), await incidents()]).toEqual([EVERYONE, ['orders has_rows']]);
    expect(/Downstream: (.*)\./.exec(textFor('shop'))[1].split(', ').sort()).toEqual(FOLLOWERS.toSorted());
  });

  test.each(['the daemon', 'a command'])('"assay run" makes them one mail each, through %s', async (way) => {
    const { load, mail, mails, daemon, project, textFor } = await pipeline();
    load(EMPTY);
    await daemon.stop();
    if (way === 'the daemon') await project.serve();
    const { stdout, status } = await project.cli(['run', '--json']);
    const order = JSON.parse(stdout).runs.map(({ task }) => task);
    expect([status, order[0], order.indexOf('revenue') < order.indexOf('board')]).toEqual([1, 'orders', true]);
    await until(() => mail.mails.length >= EVERYONE.length);
    expect(ownersOf(mails())).toEqual(EVERYONE);
    expect(textFor('finance')).toMatch(/revenue[^]*refunds|refunds[^]*revenue/);
  });

  test('what still fails after the mend is told in its own right, and is listed even before that', async () => {
    const { load, night, mails, incidents, daemon, textFor } = await pipeline();
    await night();
    load(BAD, ['orders', 'stock', 'churn']);
    await night();
    expect(ownersOf(mails())).toEqual(['growth', 'shop']);
    expect(textFor('shop')).toMatch(/stock: positive: failed\n.*1 of 2 rows/);
    load(GOOD, ['orders', 'churn']);
    await daemon.run('orders');
    expect([mails(), await incidents()]).toEqual([
      ['shop orders: positive resolved'],
      ['churn positive', 'stock positive'],
    ]);
    await night();
    expect(mails()).toEqual([
      'growth churn: positive resolved',
      expect.stringMatching(/^shop stock: 1 of 2 rows .*\(positive failed\)$/),
    ]);
    await night();
    expect([mails(), await incidents()]).toEqual([[], ['stock positive']]);
  });

  test('a fault that a follower had before stays its own', async () => {
    const { load, night, mails, incidents } = await pipeline();
    load(BAD, ['stock']);
    await night();
    load(BAD, ['orders']);
    await night();
    expect([ownersOf(mails()), await incidents()]).toEqual([
      ['shop', 'shop'],
      ['orders positive', 'stock positive'],
    ]);
  });

  test('one that the upstream has had for a while explains nothing new, and nor does a warning explain a failure', async () => {
    const warning = { rules: [{ name: 'positive', ...POSITIVE.positive, severity: 'warn' }] };
    const { load, night, mails, incidents } = await pipeline({ orders: warning });
    await night();
    load(BAD, ['orders', 'stock', 'revenue']);
    await night();
    expect(await incidents()).toEqual(['orders positive', 'revenue positive', 'stock positive']);
    mails();
    load(BAD, ['board']);
    await night();
    expect(mails()).toEqual([expect.stringMatching(/^exec board: 1 of 2 rows/)]);
  });

  test('a first run, which cannot tell what is new, keeps the failing rows of each task apart', async () => {
    const { load, night, incidents } = await pipeline();
    load(BAD, ['orders', 'stock']);
    await night();
    expect(await incidents()).toEqual(['orders positive', 'stock positive']);
  });

  test('new rows that fail in a follower are told, while the cause is only some rows upstream', async () => {
    const { load, night, mails, daemon } = await pipeline({ stock: { key: 'id' } });
    await night();
    load(BAD, ['orders', 'stock']);
    await night();
    mails();
    load(`${BAD}3,-1\n`, ['stock']);
    await daemon.run('stock');
    expect(ownersOf(mails())).toEqual(['shop']);
  });

  test('a silence upstream does not silence the other owners, and jobs and audit rows know no joining', async () => {
    const actions = { log: { type: 'file', path: 'log.jsonl' } };
    const events = [{ do: 'log', when: 'failed' }];
    const { load, night, mails, daemon, project } = await pipeline(
      { revenue: { events }, refunds: { events } },
      { actions },
    );
    await daemon.post('/api/silences', { task: 'orders', for: '3d', reason: 'A reload' });
    load(EMPTY, ['orders', 'revenue', 'refunds']);
    await night();
    expect([ownersOf(mails()), project.lines('log.jsonl').length]).toEqual([['finance'], 2]);
  });

  test('a message about the cause that a silence holds spares nobody the one about a follower', async () => {
    const { load, night, mails, mail, daemon } = await pipeline({ churn: { owner: 'shop' } });
    await night();
    load(EMPTY, ['orders', 'stock', 'churn']);
    mail.mode = 'fail';
    await daemon.run('orders');
    mail.mode = 'up';
    await daemon.post('/api/silences', { task: 'orders', for: '7d', reason: 'Moving' });
    await daemon.pass('1m');
    for (const task of ['stock', 'churn']) await daemon.run(task);
    expect(mails()).toEqual(['shop stock: affected by orders: orders.csv has no rows']);
  });

  test('a renamed task keeps what has joined it, and one that is removed lets its followers speak', async () => {
    const { load, night, mails, incidents, daemon, project, config } = await pipeline();
    load(EMPTY, ['orders', 'churn']);
    await night();
    mails();
    const { orders, churn } = config.tasks;
    const reconfigure = (tasks) => (project.write({ 'assay.yaml': { ...config, tasks } }), daemon.reload());
    await reconfigure({ sales: { ...orders, was: 'orders' }, churn: { ...churn, dependsOn: 'sales' } });
    await night();
    expect([mails(), await incidents()]).toEqual([[], ['sales has_rows']]);
    await reconfigure({ churn: { ...churn, dependsOn: [] } });
    await night();
    expect([mails(), await incidents()]).toEqual([['growth churn: churn.csv has no rows'], ['churn has_rows']]);
  });

  test('a follower waits while the upstream waits for its file, and a mail waits five minutes at most for a follower', async () => {
    const { load, mails, daemon, project } = await pipeline({ revenue: { table: 'late.csv', waitFor: '3h' } });
    load(BAD, ['orders']);
    await daemon.pass('23h');
    const done = async () => (await daemon.get('/api/runs?state=done')).items.map(({ task }) => task).sort();
    expect([await done(), mails()]).toEqual([['churn', 'orders', 'refunds', 'stock'], []]);
    await daemon.pass('5m');
    expect(ownersOf(mails())).toEqual(['shop']);
    expect((await daemon.run('board')).status).toBe('pass');
    project.write({ 'late.csv': GOOD });
    await daemon.pass('30m');
    expect((await done()).filter((task) => task === 'board')).toHaveLength(2);
  });
});

describe("a follower's own fault", () => {
  const daily = { window: 'day', allowEmpty: false };
  const days = (...numbers) => `id,n,day\n${numbers.map((day) => `${day},5,2027-03-${day}\n`).join('')}`;

  test('in a window that the upstream has filled is told, while one that both lack is not', async () => {
    const { load, night, mails, incidents } = await pipeline({ orders: daily, churn: daily });
    load(days(10), ['orders', 'churn']);
    await night();
    await night();
    expect(ownersOf(mails())).toEqual(['growth', 'shop']);
    await night();
    expect([ownersOf(mails()), await incidents()]).toEqual([['shop'], ['orders has_rows']]);
    load(days(10, 13), ['orders']);
    await night();
    expect([mails(), await incidents()]).toEqual([
      [expect.stringMatching(/^growth churn: The window of/)],
      ['churn has_rows', 'orders has_rows'],
    ]);
  });

  test('is no result of bad rows upstream if it is a lost column or an empty table', async () => {
    const { load, night, mails, daemon } = await pipeline();
    await night();
    load(BAD, ['orders']);
    load('id,m\n1,1\n', ['stock']);
    load(EMPTY, ['churn']);
    for (const task of ['orders', 'stock', 'churn']) await daemon.run(task);
    expect(mails()).toEqual([
      'growth churn: churn.csv has no rows',
      expect.stringContaining('shop orders'),
      'shop stock: There is no column "n"',
    ]);
  });

  test("is no result of one rule's error upstream, and is told even where it may follow from bad rows", async () => {
    const rules = [
      { name: 'positive', ...POSITIVE.positive },
      { name: 'id_filled', kind: 'required', field: 'id' },
    ];
    const { load, night, mails, daemon, incidents } = await pipeline({ orders: { rules } });
    await night();
    load('n\n-1\n', ['orders']);
    await daemon.run('orders');
    mails();
    load(EMPTY, ['churn']);
    load(BAD, ['stock']);
    for (const task of ['stock', 'churn']) await daemon.run(task);
    expect(mails()).toEqual([
      'growth churn: churn.csv has no rows',
      expect.stringMatching(/^shop stock: affected by orders: 1 of 1 row/),
    ]);
    expect(await incidents()).toEqual(['churn has_rows', 'orders id_filled', 'orders positive']);
  });

  test('that comes after it has joined is told, and not put down to the upstream', async () => {
    const { load, night, mails, project } = await pipeline();
    load(EMPTY, ['orders', 'churn']);
    await night();
    mails();
    rmSync(project.path('churn.csv'));
    await night();
    expect(mails()).toEqual([expect.stringMatching(/^growth churn: (?!affected).*churn.csv/)]);
  });

  test('starts its job once, though people hear of it twice, and then explains its own followers', async () => {
    const events = [{ do: 'log', when: 'failed' }];
    const { load, night, mails, project, incidents } = await pipeline(
      { revenue: { events } },
      { actions: { log: { type: 'file', path: 'log.jsonl' } } },
    );
    await night();
    load(BAD, ['orders', 'revenue', 'board']);
    await night();
    mails();
    load(GOOD, ['orders']);
    await night();
    expect([project.lines('log.jsonl').length, await incidents()]).toEqual([1, ['revenue positive']]);
    expect(mails().slice(0, 2)).toEqual([
      expect.stringContaining('exec board: affected by revenue'),
      expect.stringContaining('finance revenue: 1 of 2'),
    ]);
  });
});

describe('an older fault upstream', () => {
  const daily = { window: 'day', allowEmpty: false };
  const days = (n, ...numbers) => `id,n,day\n${numbers.map((day) => `${day},${n},2027-03-${day}\n`).join('')}`;

  test('explains a follower once its warning has become a failure', async () => {
    const rules = [{ name: 'positive', ...POSITIVE.positive, warnAbove: 0, failAbove: 1 }];
    const { load, night, mails, incidents } = await pipeline({ orders: { rules } });
    load(BAD, ['orders']);
    await night();
    mails();
    load(`${BAD}3,-1\n`, ['orders', 'churn']);
    await night();
    expect([mails()[0], await incidents()]).toEqual([
      expect.stringContaining('growth churn: affected by orders'),
      ['orders positive'],
    ]);
  });

  test('explains a follower once its table has gone', async () => {
    const { load, night, incidents, project } = await pipeline();
    load(BAD, ['orders']);
    await night();
    for (const name of ['orders', 'churn']) rmSync(project.path(`${name}.csv`));
    await night();
    expect(await incidents()).toEqual(['orders positive']);
  });

  test('explains a follower that lacks its next window, which is told all the same, and no other window', async () => {
    const { load, night, mails, incidents } = await pipeline({ orders: daily, stock: daily, churn: daily });
    load(days(5, 10), ['orders']);
    load(days(5, 10, 11), ['stock']);
    load(days(5, 10, 11, 12), ['churn']);
    await night();
    await night();
    mails();
    load(days(5, 11, 12), ['churn']);
    await night();
    expect([await incidents(), mails()]).toEqual([
      ['churn has_rows', 'orders has_rows'],
      [expect.stringMatching(/^growth churn: (?!affected)/), expect.stringMatching(/^shop .*1 task downstream too/)],
    ]);
  });

  test.each([1, 2])(
    'that a further rule joins spares nobody the mail about a follower, with openAfter %i',
    async (openAfter) => {
      const { load, night, mails, incidents, daemon, project, config } = await pipeline({ stock: { openAfter } });
      load(EMPTY, ['orders']);
      await night();
      config.tasks.orders.rules.push({ name: 'enough', kind: 'metric', metric: 'row_count', min: 2 });
      project.write({ 'assay.yaml': config });
      await daemon.reload();
      await daemon.run('orders');
      mails();
      load(BAD, ['stock']);
      for (let run = 0; run < 3; run++) await daemon.run('stock');
      expect([await incidents(), mails()]).toEqual([['orders has_rows'], [expect.stringContaining('shop stock')]]);
    },
  );

  test('explains a follower through a group that newly fails', async () => {
    const rules = [{ name: 'positive', ...POSITIVE.positive, groupBy: 'id' }];
    const { load, night, mails } = await pipeline({ orders: { rules } });
    load(BAD, ['orders']);
    await night();
    mails();
    load(`${BAD}3,-1\n`, ['orders', 'churn']);
    await night();
    expect(mails()[0]).toContain('growth churn: affected by orders');
  });

  test('explains nothing by having bad rows in every window', async () => {
    const { load, night, incidents } = await pipeline({ orders: daily });
    load(days(-1, 10, 11), ['orders']);
    await night();
    load(BAD, ['churn']);
    await night();
    expect(await incidents()).toEqual(['churn positive', 'orders positive']);
  });
});

test('incidents that open only on the second night are joined all the same', async () => {
  const { load, night, mails, incidents } = await pipeline({}, { defaults: { openAfter: 2 } });
  await night();
  load(EMPTY);
  await night();
  await night();
  expect([ownersOf(mails()), await incidents()]).toEqual([EVERYONE, ['orders has_rows']]);
});

test("a follower's rules that lack one column are one incident for its owner, to acknowledge at once", async () => {
  const rules = ['a', 'b', 'c'].map((name) => ({ name, ...POSITIVE.positive }));
  const { load, night, mails, daemon } = await pipeline({ orders: { rules }, churn: { rules } });
  load('id,m\n1,1\n', ['orders', 'churn']);
  await night();
  const open = async (query = '') => (await daemon.get(`/api/incidents?${query}`)).items;
  expect([ownersOf(mails()), await open(), await open('owner=growth')]).toMatchObject([
    ['growth', 'shop'],
    [{ affected: ['churn'] }],
    [{ joinedRules: 2 }],
  ]);
  for (const { id } of [...(await open()), ...(await open('owner=growth'))])
    await daemon.post(`/api/incidents/${id}/acknowledge`);
  await daemon.pass('8d');
  expect(mails()).toEqual([]);
});

describe('one fault that many rules meet', () => {
  const RULES = {
    ...POSITIVE,
    small: { kind: 'range', field: 'n', max: 100, owner: 'tax' },
    filled: { kind: 'required', field: 'n' },
    enough: { kind: 'metric', metric: 'row_count', min: 2 },
  };
  async function setUp(more = {}) {
    const all = await scenario(() => ({ task: { rules: RULES }, ...more }));
    const open = async (query = '') => (await all.daemon.get(`/api/incidents?${query}`)).items;
    return { ...all, open, subjects: () => all.mail.mails.splice(0).map(({ subject }) => subject.slice(11)) };
  }

  test('a renamed column is one incident, whose subject is the finding', async () => {
    const { runOn, open, subjects, mail } = await setUp();
    await runOn(GOOD.replace(',n', ',amount'));
    expect(mail.mails[0].text).toContain('The same for: small, filled.');
    expect(await open()).toMatchObject([{ rule: 'positive', status: 'error', joinedRules: 2 }]);
    expect(subjects()).toEqual([expect.stringMatching(/^[^(]*no column "n"[^(]*$/)]);
    await runOn(GOOD);
    expect([subjects(), (await open('state=all')).length]).toEqual([['3 rules resolved'], 1]);
  });

  test('so is a missing table, and a rule that then fails is told', async () => {
    const { runOn, open, subjects, project, daemon } = await setUp();
    rmSync(project.path('a.csv'));
    await daemon.run('a');
    expect([subjects(), await open()]).toMatchObject([[expect.stringContaining('a.csv')], [{ joinedRules: 3 }]]);
    await runOn('id,n\n1,5\n2,500\n');
    expect([subjects(), await open()]).toMatchObject([
      [expect.stringMatching(/^1 of 2 rows .*\(small failed; 3 rules resolved\)$/)],
      [{ rule: 'small', joinedTo: null }],
    ]);
  });

  test('so is an empty table, and what a partial reload leaves wrong is told', async () => {
    const { runOn, open, subjects } = await setUp();
    await runOn('id,n\n');
    expect([subjects(), await open()]).toMatchObject([['a.csv has no rows'], [{ rule: 'has_rows', joinedRules: 1 }]]);
    await runOn('id,n\n1,5\n');
    expect(subjects()).toEqual([expect.stringMatching(/^row_count is 1.*\(enough failed; has_rows resolved\)$/)]);
  });

  test('an empty window does not take in a fault of the whole table, or of another window', async () => {
    const whole = { ...POSITIVE.positive, scope: 'table' };
    const { load, night, run, daemon } = await nightly({ rules: { enough: RULES.enough, whole } });
    const open = async () => (await daemon.get('/api/incidents')).items.map(({ rule }) => rule).sort();
    load(8, -1, 1);
    await run();
    expect(await open()).toEqual(['has_rows', 'whole']);
    load(10, 1);
    await night();
    expect(await open()).toEqual(['enough', 'has_rows', 'whole']);
  });

  test('rules that were failing are part of it too, and are not told again afterwards', async () => {
    const { runOn, open, subjects } = await setUp();
    await runOn('id,n\n1,-5\n2,500\n');
    await runOn(GOOD.replace(',n', ',amount'));
    expect(await open()).toMatchObject([{ joinedRules: 2 }]);
    subjects();
    await runOn('id,n\n1,-5\n2,500\n');
    expect([subjects(), (await open()).length]).toEqual([['filled resolved'], 2]);
  });

  test("a rule's own owner hears of it too, and finds it", async () => {
    const { runOn, mail, open } = await setUp({ owners: { tax: { email: 'tax@example.com' } } });
    await runOn(GOOD.replace(',n', ',amount'));
    expect(mail.mails.map(({ to }) => to[0]).sort()).toEqual(['tax@example.com', 'team@example.com']);
    expect(await open('owner=tax')).toMatchObject([{ rule: 'small' }]);
  });

  test.each([
    ['acknowledge', {}],
    ['silence', { for: '30d', reason: 'Known' }],
  ])('to %s it stops the reminders of all', async (what, body) => {
    const { runOn, open, subjects, daemon } = await setUp();
    await runOn(GOOD.replace(',n', ',amount'));
    await daemon.post(`/api/incidents/${(await open())[0].id}/${what}`, body);
    subjects();
    await daemon.pass('8d');
    await daemon.run('a');
    expect(subjects()).toEqual([]);
    await runOn('id,n\n1,5\n2,500\n');
    expect(subjects()).toEqual([expect.stringContaining('small failed')]);
  });

  test('a rule that was silenced for a fault of its own does not hide a missing column', async () => {
    const { runOn, open, subjects, daemon } = await setUp();
    await runOn(BAD);
    await daemon.post(`/api/incidents/${(await open())[0].id}/silence`, { for: '30d', reason: 'Known' });
    subjects();
    await runOn(GOOD.replace(',n', ',amount'));
    expect(subjects()).toEqual([expect.stringContaining('no column "n"')]);
  });
});
