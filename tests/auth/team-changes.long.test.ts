import { tokenClient } from '../helpers/teams.js';
import { FENCED, HERE, KNOWN, on, rows, twoTeams } from '../helpers/two-teams.js';

describe('a source', () => {
  test("that has gone, with a team's task on it, does not stop the tasks of others", async () => {
    const old = { type: 'postgres', url: 'postgres://assay@127.0.0.1:1/old' };
    const { daemon, hr, sales, reload, run } = await twoTeams({ sources: { shop: HERE, old } });
    expect(await hr.save('tasks', 'pay', on('pay', { source: 'old', owner: 'hr' }))).toMatch(/^200/);
    await sales.save('tasks', 'mine', on('free.csv'));
    await reload({ sources: { shop: HERE } });
    expect(await run('mine')).toBe('fail 2/3');
    await daemon.send('DELETE', '/api/definitions/tasks/pay?basedOn=1');
    expect(await run('mine')).toBe('fail 2/3');
  });

  test('that is renamed keeps its tables to their teams, also when it moves later', async () => {
    const { project, hr, sales, reload, run, triedBySales } = await twoTeams({
      tasks: { sweep: on(['b*.csv']), bonus: on('bonus.csv', { owner: 'hr' }) },
    });
    await hr.save('tasks', 'pay', on('pay.csv', { owner: 'hr' }));
    await run('sweep.bonus.csv');
    project.write({ 'moved/pay.csv': rows('secret'), 'moved/free.csv': rows('odd') });
    for (const path of ['.', 'moved']) {
      const tasks = { bonus: on('bonus.csv', { source: 'store', owner: 'hr' }) };
      await reload({ sources: { store: { type: 'files', path } }, tasks });
      expect(await triedBySales(on('pay.csv', { source: 'store' }))).toMatch(FENCED);
      expect(await triedBySales(on('free.csv', { source: 'store' }))).toContain('odd');
      expect((await sales.get('/api/runs')).items).toEqual([]);
    }
  });
});

test('a source that gets a new name and a new address at once keeps its tables to their teams', async () => {
  const files = { 'moved/pay.csv': rows('secret'), 'moved/free.csv': rows('odd'), 'later/pay.csv': rows('odd') };
  const { daemon, hr, sales, reload, run, triedBySales } = await twoTeams({}, { ...files, 'extra/x.csv': rows('x') });
  await hr.save('tasks', 'pay', on('pay.csv', { owner: 'hr' }));
  const sources = { extra: { type: 'files', path: 'extra' }, store: { type: 'files', path: 'moved' } };
  await reload({ sources });
  await reload({ sources: { ...sources, later: { type: 'files', path: 'later' } } });
  expect(await triedBySales(on('pay.csv', { source: 'store' }))).toMatch(FENCED);
  expect(await triedBySales(on('free.csv', { source: 'store' }))).toContain('odd');
  expect(await triedBySales(on('pay.csv', { source: 'later' }))).toContain('odd');

  await sales.save('tasks', 'all', on(['*.csv'], { source: 'store', owner: 'sales' }));
  await daemon.put('/api/definitions/tasks/pay', { body: on('pay.csv', { source: 'store', owner: 'hr' }), basedOn: 1 });
  expect(await run('pay')).toBe('fail 2/3');
  expect(await triedBySales(on('pay.csv', { source: 'store', owner: 'sales' }))).toMatch(FENCED);
});

describe('the team that had a table first', () => {
  const namesSeenBy = async (who) => (await who.get('/api/tasks')).items.map(({ name }) => name).sort();

  test('keeps it through edits of its task, until it lets go of it', async () => {
    const { daemon, hr, sales, reload, run, triedBySales } = await twoTeams({}, { 'empty.csv': 'id,grade\n' });
    await hr.save('tasks', 'staff', on(['pay.csv'], { owner: 'hr' }));
    await sales.save('tasks', 'all', on(['p*.csv', 'f*.csv'], { owner: 'sales' }));
    await reload({ sources: { shop: HERE, second: HERE } });
    const edits = [
      on(['pay.csv', 'bonus.csv']),
      on(['pa*.csv', 'bonus.csv']),
      on(['pa*.csv', '!past.csv']),
      on(['*ay.csv']),
      on(['p?y.csv']),
      on('{pay,empty}.csv'),
      on('[op]ay.csv'),
      on('pay.csv'),
      on('pay.csv', { source: 'second' }),
      on(undefined, { query: 'select * from "pay.csv"' }),
      on(undefined, { query: 'select id, grade from "pay.csv"' }),
    ];
    for (const body of edits) {
      const { version } = await daemon.get('/api/definitions/tasks/staff');
      await daemon.put('/api/definitions/tasks/staff', { body: { ...body, owner: 'hr' }, basedOn: version });
      expect(await triedBySales(on('pay.csv', { owner: 'sales' }))).toMatch(FENCED);
      expect(await run(body.tables ? 'staff.pay.csv' : 'staff')).toBe('fail 2/3');
    }

    await daemon.put('/api/definitions/tasks/staff', {
      body: on('bonus.csv', { owner: 'hr' }),
      basedOn: edits.length + 1,
    });
    expect(await namesSeenBy(sales)).toEqual(['all.free.csv', 'all.pay.csv']);
    expect(await hr.save('tasks', 'staff', on('pay.csv', { owner: 'hr' }))).toMatch(FENCED);
  });

  test('keeps only what its old and its new pattern share', async () => {
    const { daemon, hr, sales, run } = await twoTeams({}, { 'day.csv': rows('odd'), 'part.csv': rows('odd') });
    await hr.save('tasks', 'staff', on(['pa*.csv'], { owner: 'hr' }));
    await sales.save('tasks', 'all', on(['*a*.csv'], { owner: 'sales' }));
    expect(await hr.save('tasks', 'staff', on(['*ay.csv'], { owner: 'hr' }))).toMatch(/^200/);
    await daemon.reload();
    expect(await namesSeenBy(hr)).toEqual(['all.day.csv', 'all.part.csv', 'staff.pay.csv']);
    expect(await run('staff.pay.csv')).toBe('fail 2/3');
  });

  test('keeps it when it reaches the file through another source', async () => {
    const sources = { shop: HERE, inner: { type: 'files', path: 'hr' } };
    const { hr, sales, run, triedBySales } = await twoTeams({ sources }, { 'hr/pay.csv': rows('secret') });
    await hr.save('tasks', 'staff', on('hr/pay.csv', { owner: 'hr' }));
    await sales.save('tasks', 'all', on(['**/*.csv'], { owner: 'sales' }));
    await hr.save('tasks', 'staff', on('pay.csv', { source: 'inner', owner: 'hr' }));
    expect(await run('staff')).toBe('fail 2/3');
    expect(await triedBySales(on('hr/pay.csv', { owner: 'sales' }))).toMatch(FENCED);
  });

  test('keeps it when an older task of another team is widened to take it in', async () => {
    const { hr, sales, run } = await twoTeams();
    await sales.save('tasks', 'all', on(['*.csv', '!pay.csv'], { owner: 'sales' }));
    await sales.save('tasks', 'short', on(['p?.csv', 'free.csv'], { owner: 'sales' }));
    expect(await hr.save('tasks', 'pay', on('pay.csv', { owner: 'hr' }))).toMatch(/^200/);
    await sales.save('tasks', 'all', on(['*.csv'], { owner: 'sales' }));
    await sales.save('tasks', 'short', on(['p*.csv', 'free.csv'], { owner: 'sales' }));
    expect(await namesSeenBy(sales)).toEqual(['all.bonus.csv', 'all.free.csv', 'short.free.csv']);
    expect(await run('pay')).toBe('fail 2/3');
  });
});

test('what returns to the dashboard when its file is lost stays with the team that the file gave it to', async () => {
  const { project, daemon, hr, sales, reload, run } = await twoTeams();
  const definitions = (owned = {}) => ({
    rules: { named: { ...KNOWN, ...owned }, plain: KNOWN },
    ruleSets: { bundle: [{ name: 'in_set', ...KNOWN, ...owned }] },
    tasks: {
      pay: on('pay.csv', owned),
      mixed: on('free.csv', { rules: ['named', 'bundle', { ...KNOWN, ...owned }, { use: 'plain', name: 'open' }] }),
    },
  });
  for (const [section, bodies] of Object.entries(definitions()))
    for (const [name, body] of Object.entries(bodies))
      await daemon.put(`/api/definitions/${section}/${name}`, { body });
  project.write({ 'hr.yaml': definitions({ owner: 'hr' }) });
  const seenBy = async (who) =>
    [...new Set((await who.get('/api/violations')).items.map(({ task, rule }) => `${task} ${rule}`))].sort();
  for (const include of [['hr.yaml'], []]) {
    await reload({ include });
    for (const task of ['pay', 'mixed']) expect(await run(task)).toMatch(/^fail/);
    expect(await seenBy(sales)).toEqual(['mixed open']);
    expect(await seenBy(hr)).toHaveLength(5);
  }
});

test('so does a task that had its team from the defaults of that file', async () => {
  const { project, daemon, sales, hr, reload, run } = await twoTeams();
  await daemon.put('/api/definitions/tasks/pay', { body: on('pay.csv') });
  project.write({ 'hr.yaml': { defaults: { owner: 'hr' }, tasks: { pay: on('pay.csv') } } });
  for (const include of [['hr.yaml'], []]) {
    await reload({ include });
    expect(await run('pay')).toBe('fail 2/3');
    expect((await sales.get('/api/violations')).items).toEqual([]);
    expect((await hr.get('/api/violations')).items).toHaveLength(2);
  }
});

describe('a table stays with its team', () => {
  const SALES_ON_PAY = on('pay.csv', { owner: 'sales' });

  test.each([
    ['before any other', {}, [['hr', 'sales']]],
    ['together with another', { it: { groups: ['it'] } }, [['hr', 'sales']]],
    ['a reload before another', { it: { groups: ['it'] } }, [['hr'], ['hr', 'sales']]],
  ])('that gets its groups %s', async (_, others, steps) => {
    const { hr, sales, reload, run, triedBySales } = await twoTeams({ owners: others });
    await hr.save('tasks', 'pay', on('pay.csv', { owner: 'hr' }));
    await sales.save('tasks', 'all', on(['*.csv'], { owner: 'sales' }));
    await hr.save('tasks', 'pay', on('pay.csv', { owner: 'hr', description: 'What we pay' }));
    for (const teams of steps)
      await reload({ owners: { ...others, ...Object.fromEntries(teams.map((name) => [name, { groups: [name] }])) } });
    expect(await triedBySales(SALES_ON_PAY)).toMatch(FENCED);
    expect(await run('pay')).toBe('fail 2/3');
  });

  test.each([['pay.csv'], [['pay.csv', 'bonus.csv']], [['*y.csv', 'b*.csv']]])(
    "that the files have given it to, whatever another's deleted task on %j had",
    async (tables) => {
      const { hr, reload, run, triedBySales } = await twoTeams({ tasks: { old: on(tables, { owner: 'sales' }) } });
      await reload({ tasks: { pay: on('pay.csv', { owner: 'hr' }) } });
      await reload({ tasks: {} });
      expect(await triedBySales(SALES_ON_PAY)).toMatch(FENCED);
      expect(await hr.save('tasks', 'pay', on('pay.csv', { owner: 'hr' }))).toMatch(/^200/);
      expect(await run('pay')).toBe('fail 2/3');
      expect(await hr.save('tasks', 'bonus', on('bonus.csv', { owner: 'hr' }))).toMatch(
        Array.isArray(tables) ? FENCED : /^200/,
      );
    },
  );

  test('that moves it from one of its tasks to another', async () => {
    const { hr, sales, run, triedBySales } = await twoTeams();
    await hr.save('tasks', 'staff', on(['pay.csv', 'bonus.csv'], { owner: 'hr' }));
    await sales.save('tasks', 'all', on(['*.csv'], { owner: 'sales' }));
    await hr.save('tasks', 'pay', on('pay.csv', { owner: 'hr' }));
    await hr.save('tasks', 'staff', on(['bonus.csv'], { owner: 'hr' }));
    expect(await triedBySales(SALES_ON_PAY)).toMatch(FENCED);
    expect(await run('pay')).toBe('fail 2/3');

    // Not once it has let go of it.
    await hr.save('tasks', 'staff', on('pay.csv', { owner: 'hr' }));
    await hr.save('tasks', 'late', on(['b*.csv', 'pay.csv'], { owner: 'hr' }));
    expect((await hr.get('/api/tasks')).items.map(({ name }) => name).sort()).toEqual([
      'all.bonus.csv',
      'all.free.csv',
      'late.pay.csv',
      'pay',
      'staff',
    ]);
  });

  test('that hands over a task which no longer reads it', async () => {
    const { daemon, hr, sales, run, triedBySales } = await twoTeams();
    await hr.save('tasks', 'staff', on(['pay.csv', 'free.csv'], { owner: 'hr' }));
    await sales.save('tasks', 'all', on(['*.csv'], { owner: 'sales' }));
    await hr.save('tasks', 'pay', on('pay.csv', { owner: 'hr' }));
    await hr.save('tasks', 'staff', on(['free.csv'], { owner: 'hr' }));
    await daemon.put('/api/definitions/tasks/staff', { body: on(['free.csv'], { owner: 'sales' }), basedOn: 2 });
    expect(await triedBySales(SALES_ON_PAY)).toMatch(FENCED);
    expect([await run('pay'), await run('staff.free.csv')]).toEqual(['fail 2/3', 'fail 2/3']);
  });

  /** The table has been hr's through `first`, which is now free to go, since before a pattern of sales took it in. */
  async function sharedWithSecond() {
    const teams = await twoTeams();
    await teams.hr.save('tasks', 'first', on('pay.csv', { owner: 'hr' }));
    await teams.sales.save('tasks', 'all', on(['p*.csv'], { owner: 'sales' }));
    await teams.hr.save('tasks', 'second', on('pay.csv', { owner: 'hr' }));
    return teams;
  }

  test('when the task that had it first moves on, and is then opened to all', async () => {
    const { hr, reload, run, triedBySales } = await sharedWithSecond();
    await hr.save('tasks', 'first', on('free.csv', { owner: 'hr' }));
    expect(await hr.save('tasks', 'first', on('free.csv'))).toMatch(/^200/);
    await reload();
    expect(await triedBySales(SALES_ON_PAY)).toMatch(FENCED);
    expect(await run('second')).toBe('fail 2/3');
  });

  test('but not through a time in which that had no groups', async () => {
    const { reload, run } = await sharedWithSecond();
    const sales = { groups: ['sales'] };
    for (const hr of [{}, { groups: ['hr'] }]) await reload({ owners: { hr, sales } });
    expect(await run('all.pay.csv')).toBe('fail 2/3');
    expect(await run('second')).toMatch(FENCED);
  });

  test('that has moved it to another task, and then gets another name', async () => {
    const { hr, reload, run, triedBySales } = await sharedWithSecond();
    await hr.save('tasks', 'first', on('bonus.csv', { owner: 'hr' }));
    await reload({ owners: { people: { groups: ['hr'], private: true }, sales: { groups: ['sales'] } } });
    expect(await hr.save('tasks', 'second', on('pay.csv', { owner: 'people' }))).toMatch(/^200/);
    expect(await triedBySales(SALES_ON_PAY)).toMatch(FENCED);
    expect(await run('second')).toBe('fail 2/3');
  });

  test.each([
    [on('free.csv', { owner: 'sales' }), /^200/],
    [on(['f*.csv'], { owner: 'sales' }), /^200/],
    [on('free.csv'), /^200/],
    [on('pay.csv', { owner: 'sales' }), FENCED],
    [on(['free.csv', 'pay.csv']), FENCED],
  ])('when one save gives its first task another owner and other tables: %j', async (body, answer) => {
    const { daemon, run, triedBySales } = await sharedWithSecond();
    const both = await tokenClient(daemon, 'both', 'steward', ['hr', 'sales']);
    expect(await both.save('tasks', 'first', body)).toMatch(answer);
    expect(await triedBySales(SALES_ON_PAY)).toMatch(FENCED);
    expect(await run('second')).toBe('fail 2/3');
  });

  test("that a pattern in the files has given it to, whatever another's deleted pattern had", async () => {
    const { hr, reload, run, triedBySales } = await twoTeams({ tasks: { old: on(['*.csv'], { owner: 'sales' }) } });
    await reload({ tasks: { pay: on(['pa*.csv'], { owner: 'hr' }) } });
    await reload({ tasks: {} });
    expect(await triedBySales(SALES_ON_PAY)).toMatch(FENCED);
    await hr.save('tasks', 'pay', on('pay.csv', { owner: 'hr' }));
    expect(await run('pay')).toBe('fail 2/3');
    expect(await hr.save('tasks', 'bonus', on('bonus.csv', { owner: 'hr' }))).toMatch(FENCED);
  });

  test.each([
    ['*.csv', 'pay.csv'],
    ['*.csv', 'pa*.csv'],
    ['*.csv', ['pa*.csv']],
    ['{pay,bonus}.csv', 'pay.csv'],
    ['*.csv', './{pay,other}.csv'],
    [['*.csv'], 'p*y.csv'],
    ['[bp]*.csv', '*y.csv'],
  ])("that was a part of a deleted task's %j, once the files have given it to %j", async (whole, part) => {
    const { hr, reload, run, triedBySales } = await twoTeams({ tasks: { old: on(whole, { owner: 'sales' }) } });
    await reload({ tasks: { pay: on(part, { owner: 'hr' }) } });
    await hr.save('tasks', 'moved', on('pay.csv', { owner: 'hr' }));
    await reload({ tasks: { pay: on('other.csv', { owner: 'hr' }) } });
    expect(await triedBySales(SALES_ON_PAY)).toMatch(FENCED);
    expect(await triedBySales(on('*.csv', { owner: 'sales' }))).toMatch(FENCED);
    expect(await run('moved')).toBe('fail 2/3');
    expect(await hr.save('tasks', 'bonus', on('bonus.csv', { owner: 'hr' }))).toMatch(FENCED);
    expect(await triedBySales(on('bonus.csv', { owner: 'sales' }))).toMatch(/secret/);
  });
});
