import { symlinkSync } from 'node:fs';
import { daemonOn } from '../helpers/daemon.js';
import { Project, verdicts } from '../helpers/project.js';
import { tokenClient } from '../helpers/teams.js';

const rows = (cell: string) => `id,grade\n1,fine\n2,${cell}\n3,${cell}\n`;
const KNOWN = { kind: 'values', field: 'grade', allowed: ['fine'] };
const on = (table: string, more = {}) => ({ source: 'shop', table, key: ['id'], rules: [KNOWN], ...more });
const FENCED = /kept to another team/;

let daemon, project, hr, sales;
const config = {
  sources: { shop: { type: 'files', path: '.' }, inner: { type: 'files', path: 'hr' } },
  actions: { pay_again: { type: 'task', task: 'pay' }, close_books: { type: 'task', task: 'books' } },
  owners: { hr: { groups: ['hr'], private: true }, finance: { groups: ['finance'] }, sales: { groups: ['sales'] } },
  tasks: {
    pay: on('hr/pay.csv', { owner: 'hr' }),
    books: on('books.csv', { owner: 'finance' }),
    orders: on('orders.csv'),
    sweep: { source: 'shop', tables: ['b*.csv', 'hr/*.csv'], key: ['id'], rules: [KNOWN] },
  },
};

async function reload() {
  project.write({ 'assay.yaml': config });
  await daemon.reload();
}
const run = async (task) => Object.values(verdicts(await daemon.run(task))).join();
const tryTask = (who, body) => who.answer('POST', '/api/definitions/tasks/draft/try', { body });

beforeAll(async () => {
  const secret = Object.fromEntries(
    ['hr/pay', 'books', 'leave', 'later', 'reviews'].map((name) => [`${name}.csv`, rows('secret')]),
  );
  project = new Project({ 'assay.yaml': config, ...secret, 'orders.csv': rows('odd'), 'free.csv': rows('odd') });
  symlinkSync(project.path('hr/pay.csv'), project.path('alias.csv'));
  daemon = await daemonOn(project);
  [hr, sales] = [
    await tokenClient(daemon, 'hr', 'steward', ['hr']),
    await tokenClient(daemon, 'sales', 'steward', ['sales']),
  ];
  await daemon.run('pay');
});

test("another team's file is not read under any name, by a task, a rule, a profile or Coverage", async () => {
  const drafts = [
    ...['hr/pay.csv', './hr/../hr/pay.csv', 'hr/*.csv', 'hr', 'alias.csv', 'books.csv'].map((table) => on(table)),
    on('pay.csv', { source: 'inner', owner: 'sales' }),
    on('orders.csv', { rules: [{ kind: 'reference', field: 'grade', in: { table: 'alias.csv', column: 'grade' } }] }),
    on('orders.csv', {
      rules: [{ kind: 'reconcile', fields: ['grade'], with: [{ source: 'inner', table: 'pay.csv' }] }],
    }),
  ];
  for (const body of drafts) {
    const answer = await tryTask(sales, body);
    expect(answer).toMatch(FENCED);
    expect(answer).not.toContain('secret');
  }
  expect(await tryTask(sales, on('orders.csv'))).toContain('odd');
  expect(await tryTask(hr, on('alias.csv', { owner: 'hr' }))).toContain('secret');

  expect(await sales.answer('POST', '/api/tasks/sweep.books.csv/profiles')).toMatch(/^403/);
  expect(
    await sales.answer('POST', '/api/definitions/rules/draft/try', { body: KNOWN, on: 'sweep.books.csv' }),
  ).not.toContain('secret');
  expect(await sales.answer('POST', '/api/definitions/rules/draft/try', { body: KNOWN, on: 'books' })).toMatch(/^403/);
  expect(await sales.answer('GET', '/coverage/table?source=shop&table=alias.csv')).toMatch(FENCED);
  expect(await sales.answer('GET', '/coverage/table?source=inner&table=pay.csv')).toMatch(/^404/);
  for (const table of ['shop\nalias.csv', 'inner\npay.csv'])
    expect(await sales.answer('POST', '/definitions/tables/pick', { table })).toMatch(FENCED);
  expect(await sales.answer('GET', '/coverage/table?source=shop&table=free.csv')).toMatch(/^200/);
});

test("an open pattern of the files still checks a team's table, and keeps what it finds to the team", async () => {
  expect([await run('sweep.books.csv'), await run('sweep.hr/pay.csv')]).toEqual(['fail 2/3', 'fail 2/3']);
  const shownTo = async (who, path) => [...new Set((await who.get(path)).items.map(({ task }) => task))].sort();
  expect(await sales.page('/tasks/sweep.books.csv')).toMatch(/members of its table.*s team/);
  expect(await sales.answer('POST', '/api/tasks/orders/profiles')).toMatch(/^20/);
  for (const enabled of [false, true]) {
    Object.assign(config.tasks.sweep, { enabled });
    await reload();
    expect(await shownTo(sales, '/api/runs')).toEqual(['sweep.books.csv']);
    expect(await shownTo(sales, '/api/violations?state=all')).toEqual([]);
  }
  expect(await shownTo(hr, '/api/violations?state=all')).toEqual(['pay', 'sweep.hr/pay.csv']);
});

test('a saved task is refused its table when it runs, also one that a team has been given since', async () => {
  expect(await sales.save('tasks', 'mine', on('hr/pay.csv'))).toMatch(/^403/);
  expect(await sales.save('tasks', 'aliased', on('alias.csv', { owner: 'sales' }))).toMatch(/^200/);
  expect(await run('aliased')).toMatch(FENCED);
  expect(await run('pay')).toBe('fail 2/3');

  await sales.save('tasks', 'early', on('later.csv', { schedule: '0 * * * *' }));
  await sales.save('tasks', 'wide', { source: 'shop', tables: ['{later,free}*.csv'] });
  expect(await run('early')).toBe('fail 2/3');
  config.tasks.late = on('later.csv', { owner: 'hr', enabled: false });
  await reload();
  await daemon.pass('1h');
  expect((await sales.get('/api/tasks/early/rules/values_grade/results')).items[0].message).toMatch(FENCED);
  expect((await sales.get('/api/tasks?task=wide')).items.map(({ name }) => name)).toEqual(['wide.free.csv']);
  expect(await sales.save('tasks', 'early', on('later.csv', { enabled: false }))).toMatch(/^200/);
});

test('a table stays with the team that had it first, also when its task is deleted, until an admin gives it away', async () => {
  await sales.save('tasks', 'older', on('leave.csv'));
  await hr.save('tasks', 'leave', on('leave.csv', { owner: 'hr' }));
  await sales.save('tasks', 'older', on('leave.csv', { owner: 'sales' }));
  expect(await run('older')).toMatch(FENCED);
  await sales.save('tasks', 'grab', on('lea*.csv', { owner: 'sales' }));
  expect([await run('leave'), await run('grab')]).toEqual(['fail 2/3', expect.stringMatching(FENCED)]);
  expect(await hr.save('tasks', 'open', on('leave.csv'))).toMatch(FENCED);
  await hr.send('DELETE', '/api/definitions/tasks/leave?basedOn=1');
  expect(await run('grab')).toMatch(FENCED);

  const taken = /^409 .*(already exists|is taken)/;
  expect(await sales.save('tasks', 'leave', on('free.csv'))).toMatch(taken);
  expect(await sales.save('tasks', 'heir', on('free.csv', { was: 'leave' }))).toMatch(taken);
  expect(
    await sales.answer('PUT', '/api/definitions/tasks/leave', { body: on('free.csv'), was: 'grab', basedOn: 1 }),
  ).toMatch(taken);

  await daemon.put('/api/definitions/tasks/leave', { body: on('leave.csv', { owner: 'sales' }) });
  expect((await sales.get('/api/violations?task=leave')).items).toHaveLength(2);
});

test('what a team uses is not changed, and nothing is given to it or started for it', async () => {
  await sales.save('rules', 'shared', KNOWN);
  await sales.save('ruleSets', 'bundle', ['shared']);
  await sales.save('tasks', 'base', on('orders.csv', { rules: ['bundle'] }));
  await hr.save('rules', 'inside', KNOWN);
  await hr.save(
    'tasks',
    'reviews',
    on('reviews.csv', { owner: 'hr', rules: ['bundle', 'inside'], dependsOn: ['base'] }),
  );
  const refusals = [
    await sales.save('rules', 'shared', { ...KNOWN, allowed: ['other'] }),
    await sales.save('ruleSets', 'bundle', []),
    await sales.answer('POST', '/api/definitions/rules', { names: ['shared'], edit: 'disable' }),
    await sales.save('fields', 'Grade', { missing: ['secret'] }),
    await sales.answer('DELETE', '/api/definitions/tasks/base?basedOn=1'),
    await sales.answer('PUT', '/api/definitions/tasks/renamed', { body: on('orders.csv'), was: 'base', basedOn: 1 }),
    await sales.save('tasks', 'gift', on('orders.csv', { owner: 'finance' })),
    await sales.save('tasks', 'gift', on('orders.csv', { rules: [{ ...KNOWN, owner: 'hr' }] })),
    await sales.save('rules', 'gift', { ...KNOWN, owner: 'finance' }),
    await sales.save('tasks', 'starter', on('orders.csv', { events: ['close_books'] })),
  ];
  expect(refusals.map((answer) => answer.slice(0, 3))).toEqual(refusals.map(() => '403'));
  expect(refusals.join()).not.toMatch(/reviews|hr/);

  for (const [name, more] of [
    ['pay', { dependsOn: ['pay'] }],
    ['inside', { rules: ['inside'] }],
    ['pay_again', { events: ['pay_again'] }],
  ])
    expect(await sales.save('tasks', 'follower', on('orders.csv', more))).toMatch(
      new RegExp(`^400 .*names the unknown [a-z ]+\\\\"${name}`),
    );
  for (const more of [{ dependsOn: ['reviewz'] }, { rules: ['insidr'] }, { events: ['pay_agaim'] }])
    expect(await sales.save('tasks', 'follower', on('orders.csv', more))).not.toMatch(/^200|reviews|inside|pay_again/);
  expect(await sales.save('tasks', 'follower', on('orders.csv', { dependsOn: ['books'] }))).toMatch(/^200/);
});

test('an edit keeps the dependency that its author cannot see, and a circle through it names nothing', async () => {
  await daemon.put('/api/definitions/tasks/summary', { body: on('orders.csv', { dependsOn: ['orders', 'reviews'] }) });
  const { body } = await sales.get('/api/definitions/tasks/summary');
  expect(body.dependsOn).toEqual(['orders']);
  expect(await sales.save('tasks', 'summary', { ...body, tags: ['edited'] })).not.toContain('reviews');
  expect((await daemon.get('/api/definitions/tasks/summary')).body).toMatchObject({
    tags: ['edited'],
    dependsOn: ['orders', 'reviews'],
  });
  const circle = await sales.save('tasks', 'base', on('orders.csv', { dependsOn: ['summary'] }));
  expect(circle).toMatch(/^400/);
  expect(circle).not.toContain('reviews');
});

test("a rule's own owner guards that rule in an open task, also once it has gone", async () => {
  const audited = { name: 'audited', ...KNOWN, owner: 'finance' };
  await daemon.put('/api/definitions/tasks/mixed', { body: on('orders.csv', { rules: [KNOWN, audited] }) });
  await daemon.run('mixed');
  const rulesOf = async (who) =>
    [...new Set((await who.get('/api/violations?task=mixed&state=all')).items.map(({ rule }) => rule))].sort();
  expect([await rulesOf(sales), await rulesOf(daemon)]).toEqual([['values_grade'], ['audited', 'values_grade']]);
  expect(await sales.page('/tasks/mixed/rules/audited')).not.toContain('Failing rows</h2>');
  expect(await sales.save('tasks', 'mixed', on('orders.csv'))).toMatch(/^403/);
  expect(await sales.answer('POST', '/api/silences', { task: 'mixed', for: '1d', reason: 'quiet' })).toMatch(/^403/);

  await daemon.put('/api/definitions/tasks/mixed', { body: on('orders.csv'), basedOn: 1 });
  for (const heir of [{ name: 'audited' }, { name: 'mine', was: 'audited' }])
    expect(await sales.save('tasks', 'mixed', on('orders.csv', { rules: [{ ...KNOWN, ...heir }] }))).toMatch(/^409/);
});

test('a task goes with its history to a new owner, as by `defaults`, and an entry without groups opens it', async () => {
  await daemon.run('orders');
  const isSeen = async () => (await sales.get('/api/runs?task=orders')).items.length > 0;
  expect(await isSeen()).toBe(true);
  Object.assign(config, { defaults: { owner: 'hr' } }).tasks.orders.enabled = false;
  await reload();
  expect(await isSeen()).toBe(false);
  expect((await sales.get('/api/export')).yaml).not.toMatch(/\bhr\b/);
  expect(await sales.save('tasks', 'unowned', on('free.csv'))).toMatch(/^403/);

  delete config.tasks.orders;
  delete config.owners.hr;
  await reload();
  await daemon.stop();
  daemon = await daemonOn(project);
  sales = await tokenClient(daemon, 'again', 'steward', ['sales']);
  expect(await isSeen()).toBe(false);
  config.owners.hr = {};
  await reload();
  expect(await isSeen()).toBe(true);
});
