import { symlinkSync } from 'node:fs';
import { basename } from 'node:path';
import { Project } from '../helpers/project.js';
import { FENCED, HERE, on, rows, twoTeams } from '../helpers/two-teams.js';

const [HR, SALES] = [{ owner: 'hr' }, { owner: 'sales' }];
const NESTED = { shop: HERE, inner: { type: 'files', path: 'hr' } };
const namesSeenBy = async (who) => (await who.get('/api/tasks')).items.map(({ name }) => name).sort();
const outsideFile = () => new Project({ 'x.csv': rows('x') }).path('x.csv');

test("SQL does not read a team's file, however it names that", async () => {
  const queries = [
    `select * from read_csv('pay.csv')`,
    `select * from 'o''pay.csv'`,
    'select * from "pay_{date:yyyy}.csv"',
    'select id, value as grade from (unpivot hr on grade)',
  ];
  const rules = Object.fromEntries(queries.map((query, index) => [`peek${index}`, { kind: 'sql', query }]));
  const files = Object.fromEntries(["o'pay.csv", 'pay_2027.csv', 'hr/a.csv'].map((name) => [name, rows('secret')]));
  const tasks = { pay: on(['*pay*.csv', 'hr'], HR) };
  const { daemon, sales, run, triedBySales } = await twoTeams({ rules, tasks }, files);
  for (const [index, query] of queries.entries()) {
    const answer = await triedBySales(on('free.csv', { key: ['grade'], rules: [`peek${index}`] }));
    expect(answer, query).toMatch(FENCED);
    expect(answer).not.toContain('secret');
    await daemon.put(`/api/definitions/tasks/query${index}`, { body: on(undefined, { query, ...SALES }) });
    expect(await run(`query${index}`), query).toMatch(FENCED);
  }
  expect((await sales.get('/api/violations')).items).toEqual([]);
});

test('nor once a rule of the same task has been refused it', async () => {
  const rules = { peek: { kind: 'sql', query: 'select * from "link.csv"' } };
  const { project, triedBySales } = await twoTeams({ rules, tasks: { pay: on('pay.csv', HR) } });
  symlinkSync(project.path('pay.csv'), project.path('link.csv'));
  const reference = { kind: 'reference', field: 'grade', in: { table: 'link.csv', column: 'grade' } };
  const answer = await triedBySales(on('free.csv', { key: ['grade'], rules: [reference, 'peek'] }));
  expect(answer.match(new RegExp(FENCED, 'g'))).toHaveLength(2);
  expect(answer).not.toContain('secret');
});

test('nor is it quoted by the error of a glob that takes it in', async () => {
  const files = { 'in/a.csv': rows('odd'), 'in/b.csv': 'secret,other\n1,2\n' };
  const { triedBySales } = await twoTeams({ tasks: { pay: on('in/b.csv', HR) } }, files);
  expect(await triedBySales(on('in/*.csv', { headerRow: 9 }))).toMatch(FENCED);
});

describe("a team's query in the files", () => {
  const ofHr = (query) => ({ tasks: { pay: on(undefined, { query, ...HR }) } });
  const QUERY = 'select * from "pay.csv"';

  test('keeps only the files that it reads', async () => {
    const query = `with orders as (select * from "pay.csv") select id, replace(grade, './', '') as grade from orders`;
    const { run, triedBySales } = await twoTeams(ofHr(query), { 'orders/a.csv': rows('odd') });
    expect(await run('pay')).toBe('fail 2/3');
    expect(await triedBySales(on('pay.csv'))).toMatch(FENCED);
    for (const table of ['orders', 'free.csv']) expect(await triedBySales(on(table))).toContain('odd');
  });

  test('takes nothing from a team that has the file, and opens none of it to its own', async () => {
    const { hr, sales, reload, run } = await twoTeams();
    await sales.save('tasks', 'mine', on('pay.csv', SALES));
    await reload(ofHr(QUERY));
    expect([await run('mine'), await run('pay')]).toEqual(['fail 2/3', 'fail 2/3']);
    expect(await hr.save('tasks', 'whole', on('pay.csv', HR))).toMatch(FENCED);
    const rule = { kind: 'reconcile', with: { table: 'pay.csv' }, fields: ['grade'] };
    expect(await hr.answer('POST', '/api/definitions/rules/draft/try', { body: rule, on: 'pay' })).toMatch(FENCED);
  });

  test('keeps its file from a later pattern, also when it has moved to the dashboard and is edited', async () => {
    const { daemon, hr, sales, reload, run, triedBySales } = await twoTeams(ofHr(QUERY));
    await sales.save('tasks', 'all', on(['*.csv'], SALES));
    await reload({ tasks: {} });
    await daemon.put('/api/definitions/tasks/pay', { body: ofHr('select id, grade from "pay.csv"').tasks.pay });
    await hr.save('tasks', 'whole', on('pay.csv', HR));
    expect([await run('pay'), await run('whole')]).toEqual(['fail 2/3', 'fail 2/3']);
    expect(await triedBySales(on('pay.csv', SALES))).toMatch(FENCED);
  });
});

test.each([[['hr/lay*']], ['hr/*.csv'], ['hr']])('a file with brackets in its name is kept by %j', async (table) => {
  const file = 'hr/layoffs [final].csv';
  const tasks = { pay: on(table, HR), sweep: on(['hr/**']) };
  const { hr, sales, run } = await twoTeams({ tasks }, { [file]: rows('secret') });
  await sales.save('tasks', 'all', on(['hr/**', 'free.csv'], SALES));
  expect(await run(`sweep.${file}`)).toBe('fail 2/3');
  expect(await namesSeenBy(sales)).toEqual(['all.free.csv']);
  expect((await sales.get('/api/violations')).items).toEqual([]);
  expect((await hr.get('/api/violations')).items).toHaveLength(2);
});

test.each([[{}], [SALES]])('a dated name in the files stands for no other file, with %j', async (owned) => {
  const { hr, reload, run, triedBySales } = await twoTeams({}, { '2026_salaries.csv': rows('secret') });
  await hr.save('tasks', 'pay', on('2026_salaries.csv', HR));
  await reload({ tasks: { daily: on('{date}.csv', owned) } });
  expect(await triedBySales(on('2026_salaries.csv', SALES))).toMatch(FENCED);
  expect(await run('pay')).toBe('fail 2/3');
});

describe('with one source inside another', () => {
  test('a team reaches its file through both, and others see its name in neither', async () => {
    const { hr, sales, run } = await twoTeams({ sources: NESTED }, { 'hr/layoffs.csv': rows('secret') });
    await hr.save('tasks', 'one', on('layoffs.csv', { source: 'inner', ...HR }));
    await sales.save('tasks', 'all', on(['**'], SALES));
    expect(await namesSeenBy(sales)).toEqual(['all.bonus.csv', 'all.free.csv', 'all.pay.csv']);
    expect(await hr.save('tasks', 'one', on('hr/layoffs.csv', HR))).toMatch(/^200/);
    expect(await run('one')).toBe('fail 2/3');
  });

  test('a bad file among those of a team opens none of them, also where the inner folder is a link', async () => {
    const files = { 'hr/a.csv': rows('secret'), 'hr/notes.json': '[{"a":1}]' };
    const { project, reload, triedBySales } = await twoTeams({}, files);
    symlinkSync(project.path('hr'), project.path('linked'));
    symlinkSync(outsideFile(), project.path('hr/z.csv'));
    const sources = { ...NESTED, linked: { type: 'files', path: 'linked' } };
    for (const table of ['hr', 'hr/*.csv']) {
      await reload({ sources, tasks: { pay: on(table, HR) } });
      for (const source of ['inner', 'linked']) expect(await triedBySales(on('a.csv', { source }))).toMatch(FENCED);
    }
  });
});

test('a task that picks the latest file is judged by that one alone', async () => {
  const files = { 'd/2026-01-01.csv': rows('secret'), 'd/2026-01-02.csv': rows('odd') };
  const { triedBySales } = await twoTeams({ tasks: { old: on('d/2026-01-01.csv', HR) } }, files);
  expect(await triedBySales(on('d/*.csv', { pick: 'latest' }))).toContain('odd');
  expect(await triedBySales(on('d/*.csv'))).toMatch(FENCED);
});

test('a deleted pattern keeps the files that it has matched, and none that come later', async () => {
  const { project, daemon, hr, sales, reload } = await twoTeams();
  await sales.save('tasks', 'all', on(['*.csv'], SALES));
  await daemon.send('DELETE', '/api/definitions/tasks/all?basedOn=1');
  project.write({ 'new.csv': rows('secret') });
  await reload();
  expect(await hr.save('tasks', 'late', on('new.csv', HR))).toMatch(/^200/);
  expect(await hr.save('tasks', 'pay', on('pay.csv', HR))).toMatch(FENCED);
});

describe('what tasks once read elsewhere takes no file from its team', () => {
  const sources = { shop: HERE, trial: { type: 'files', path: 'sample' } };

  test('when their source is pointed at its folder', async () => {
    const { hr, sales, reload, run, triedBySales } = await twoTeams({ sources }, { 'sample/pay.csv': rows('odd') });
    await sales.save('tasks', 'demo', on('pay.csv', { source: 'trial', ...SALES }));
    await hr.save('tasks', 'pay', on('pay.csv', HR));
    await sales.save('tasks', 'all', on(['*.csv'], SALES));
    await sales.save('tasks', 'demo', on('free.csv', SALES));
    await reload({ sources: { shop: HERE, trial: HERE } });
    expect(await triedBySales(on('pay.csv', SALES))).toMatch(FENCED);
    expect(await run('pay')).toBe('fail 2/3');
  });

  test('when a link to it comes to lie there', async () => {
    const { project, daemon, hr, reload, triedBySales } = await twoTeams({}, { 'in/x.csv': rows('odd') });
    await hr.save('tasks', 'pay', on('pay.csv', HR));
    await daemon.send('DELETE', '/api/definitions/tasks/pay?basedOn=1');
    for (const tasks of [{ demo: on('in/*.csv') }, {}]) await reload({ tasks });
    symlinkSync(project.path('pay.csv'), project.path('in/latest.csv'));
    expect(await triedBySales(on('in/latest.csv'))).toMatch(FENCED);
  });
});

test('a hand-over that is undone gives the file back, though patterns of both other teams wait for it', async () => {
  const owners = { hr: { groups: ['hr'] }, sales: { groups: ['sales'] }, it: { groups: ['it'] } };
  const { daemon, triedBySales } = await twoTeams({ owners });
  const save = (name, body, basedOn?) => daemon.put(`/api/definitions/tasks/${name}`, { body, basedOn });
  await save('pay', on('pay.csv', HR));
  for (const owner of ['it', 'sales']) await save(owner, on(['*.csv'], { owner }));
  await save('pay', on('pay.csv', SALES), 1);
  expect(await triedBySales(on('pay.csv', SALES))).toContain('secret');
  await save('pay', on('pay.csv', HR), 2);
  expect(await triedBySales(on('pay.csv', SALES))).toMatch(FENCED);
});

test('a file is kept also by its full path, or by way of the folder above', async () => {
  const { project, reload, run, triedBySales } = await twoTeams();
  for (const place of [
    on(project.path('pa*.csv')),
    on(`../${basename(project.path('.'))}/pay.csv`),
    on(undefined, { query: `select * from read_csv('${project.path('pay.csv')}')` }),
  ]) {
    await reload({ tasks: { pay: { ...place, ...HR } } });
    expect(await run('pay')).toBe('fail 2/3');
    expect(await triedBySales(on('pay.csv'))).toMatch(FENCED);
    expect(await triedBySales(on('free.csv'))).toContain('odd');
  }
});

test('a dated name keeps its files whatever signs it has', async () => {
  const names = { 'a [EU] {date}.csv': 'a [EU] 2025-03-09.csv', 'b_{date:DD}.csv': 'b_Mar 9, 2025.csv' };
  const files = Object.fromEntries(Object.values(names).map((name) => [name, rows('secret')]));
  const { triedBySales } = await twoTeams({ tasks: { pay: on(Object.keys(names), HR) } }, files);
  for (const name of Object.keys(files)) expect(await triedBySales(on(name))).toMatch(FENCED);
});

test.each([['pay_{date}.csv'], ['hr/*.csv'], ['hr']])('one of two tasks on %s is not handed over', async (table) => {
  const { daemon, hr } = await twoTeams();
  for (const name of ['first', 'second']) await hr.save('tasks', name, on(table, HR));
  const answer = await daemon.send('PUT', '/api/definitions/tasks/first', { body: on(table, SALES), basedOn: 1 });
  expect(await answer.text()).toMatch(FENCED);
});

describe("a team's files stay its own", () => {
  const inFolders = (...folders) =>
    Object.fromEntries(
      folders.flatMap((folder) => ['pay', 'gone'].map((name) => [`${folder}/${name}.csv`, rows('secret')])),
    );
  const at = (path) => ({ type: 'files', path });

  test('when its source moves to where a second one leads already', async () => {
    const { daemon, hr, sales, reload, run, triedBySales } = await twoTeams(
      { sources: { shop: at('old') } },
      inFolders('old', 'new'),
    );
    for (const name of ['pay', 'gone']) await hr.save('tasks', name, on([`${name}.csv`], HR));
    await daemon.send('DELETE', '/api/definitions/tasks/gone?basedOn=1');
    await sales.save('tasks', 'all', on(['*.csv'], SALES));
    await hr.save('tasks', 'pay', on('pay.csv', HR));
    for (const path of ['old', 'new']) await reload({ sources: { shop: at(path), next: at('new') } });
    for (const table of ['pay.csv', 'gone.csv']) expect(await triedBySales(on(table, SALES))).toMatch(FENCED);
    expect(await run('pay')).toBe('fail 2/3');
  });

  test("when the source of another's older task is pointed at them", async () => {
    const { hr, sales, reload, run } = await twoTeams(
      { sources: { shop: HERE, trial: at('sample') } },
      inFolders('sample'),
    );
    await sales.save('tasks', 'demo', on('pay.csv', { source: 'trial', ...SALES }));
    await hr.save('tasks', 'pay', on('pay.csv', HR));
    await reload({ sources: { shop: HERE, trial: HERE } });
    expect([await run('pay'), await run('demo')]).toEqual(['fail 2/3', expect.stringMatching(FENCED)]);
  });

  test("when the source of another's older task is widened to the folder above them", async () => {
    const others = { shop: at('hr'), beside: at('sample') };
    const sources = { ...others, trial: at('sample') };
    const { hr, sales, reload, run } = await twoTeams({ sources }, { ...inFolders('sample'), ...inFolders('hr') });
    await sales.save('tasks', 'demo', on('*/pay.csv', { source: 'trial', ...SALES }));
    await hr.save('tasks', 'pay', on('pay.csv', HR));
    await reload({ sources: { ...sources, trial: HERE } });
    expect([await run('pay'), await run('demo')]).toEqual(['fail 2/3', expect.stringMatching(FENCED)]);
    await reload({ sources: { shop: at('hr') } });
    expect(await run('pay')).toBe('fail 2/3');
  });

  test('when a source comes back to them with a task that it has got elsewhere', async () => {
    const { hr, sales, reload, run } = await twoTeams({ sources: { shop: HERE, trial: HERE } }, inFolders('sample'));
    await reload({ sources: { shop: HERE, trial: at('sample') } });
    await sales.save('tasks', 'demo', on('pay.csv', { source: 'trial', ...SALES }));
    await hr.save('tasks', 'pay', on('pay.csv', HR));
    await reload({ sources: { shop: HERE, trial: HERE } });
    expect([await run('pay'), await run('demo')]).toEqual(['fail 2/3', expect.stringMatching(FENCED)]);
  });

  test('when their source is removed, and another leads to the folder above', async () => {
    const { hr, reload, triedBySales } = await twoTeams({ sources: NESTED }, inFolders('hr'));
    await hr.save('tasks', 'pay', on('pay.csv', { source: 'inner', ...HR }));
    await reload({ sources: { shop: HERE } });
    expect(await triedBySales(on('hr/pay.csv'))).toMatch(FENCED);
  });

  test.each([
    ['the inner one is pointed elsewhere', { shop: at('old'), inner: at('other') }],
    ['the outer one is moved', { shop: at('new'), inner: at('old/hr') }],
    ['the outer one is moved, and the inner one removed', { shop: at('new') }],
  ])('when its task has gone to a source on the folder above, and %s', async (_, sources) => {
    const { hr, sales, reload, triedBySales, run } = await twoTeams(
      { sources: { shop: at('old'), inner: at('old/hr') } },
      inFolders('old/hr', 'new/hr', 'other'),
    );
    await hr.save('tasks', 'pay', on('pay.csv', { source: 'inner', ...HR }));
    await sales.save('tasks', 'all', on(['hr/*.csv'], SALES));
    await hr.save('tasks', 'pay', on('hr/pay.csv', HR), { basedOn: 1 });
    await reload({ sources });
    expect([await run('pay'), await triedBySales(on('hr/pay.csv', SALES))]).toEqual([
      'fail 2/3',
      expect.stringMatching(FENCED),
    ]);
  });

  test('in a pattern of the files, on a source that is a link to their folder', async () => {
    const { project, sales, reload, run } = await twoTeams({}, inFolders('hr'));
    symlinkSync(project.path('hr'), project.path('linked'));
    const tasks = { pay: on('hr/pay.csv', HR), sweep: on(['*.csv'], { source: 'linked' }) };
    await reload({ sources: { shop: HERE, linked: at('linked') }, tasks });
    expect(await run('sweep.pay.csv')).toBe('fail 2/3');
    expect(await namesSeenBy(sales)).toEqual(['sweep.gone.csv']);
  });
});

test("a team is not refused its own folder because another's task has that name too", async () => {
  const { hr, sales, run } = await twoTeams({}, { 'hr/a.csv': rows('secret') });
  await hr.save('tasks', 'files', on('hr/*.csv', HR));
  await sales.save('tasks', 'mistaken', on('hr', SALES));
  expect(await hr.save('tasks', 'folder', on('hr', HR))).toMatch(/^200/);
  expect([await run('folder'), await run('mistaken')]).toEqual(['fail 2/3', expect.stringMatching(FENCED)]);
});
