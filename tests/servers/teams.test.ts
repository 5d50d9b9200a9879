import { daemonOn } from '../helpers/daemon.js';
import { Project } from '../helpers/project.js';
import { mysqlDatabase, postgresDatabase } from '../helpers/servers.js';
import { tokenClient } from '../helpers/teams.js';

const RULE = { kind: 'length', field: 'shown', max: 1 };
const FENCED = /kept to another team/;

describe.each([
  ['PostgreSQL', postgresDatabase],
  ['MariaDB', mysqlDatabase],
])("on %s, a team's table", (name, database) => {
  let daemon, outsider, member, schema;
  beforeAll(async () => {
    const { sql, ...source } = await database();
    schema = name === 'PostgreSQL' ? 'public' : new URL(source.url).pathname.slice(1);
    for (const table of ['salaries', 'hr_leave', 'bonuses', 'books'])
      await sql(`create table ${table} as select 1 as id, 'secret' as shown`);
    for (const table of ['shops', 'countries']) await sql(`create table ${table} as select 1 as id, 'public' as shown`);
    await sql('create view paid as select id, upper(shown) as shown from salaries');
    await sql('create view deeper as select * from paid');
    await sql('create view away as select * from hr_leave');
    await sql('create view listed as select * from shops');
    const tasks = {
      salaries: { source: 'db', table: 'salaries', owner: 'hr' },
      hr: { source: 'db', tables: ['hr_*'], owner: 'hr' },
      joined: { source: 'db', query: 'select b.* from bonuses b join countries c on c.id = b.id', owner: 'hr' },
      countries: { source: 'db', table: 'countries' },
      books: { source: 'db', table: 'books', owner: 'finance', rules: [{ ...RULE, name: 'short' }] },
    };
    const rules = { peek: { kind: 'sql', query: 'select shown from paid' } };
    const owners = { hr: { groups: ['hr'], private: true }, finance: { groups: ['hr'] } };
    daemon = await daemonOn(
      new Project({ 'assay.yaml': { sources: { db: source, again: source }, owners, rules, tasks } }),
    );
    [outsider, member] = [
      await tokenClient(daemon, 'outsider', 'steward'),
      await tokenClient(daemon, 'member', 'steward', ['hr']),
    ];
  });
  const tried = (who, table, more = {}) =>
    who.answer('POST', '/api/definitions/tasks/draft/try', { body: { source: 'db', table, rules: [RULE], ...more } });

  test('is closed under any spelling, through views, a second source and SQL that an admin has written', async () => {
    const answers = [
      await tried(outsider, 'salaries', { source: 'again' }),
      await tried(outsider, 'shops', { rules: ['peek'] }),
      await tried(outsider, 'shops', {
        rules: [{ kind: 'reference', field: 'shown', in: { table: 'paid', column: 'shown' } }],
      }),
      await outsider.answer('GET', '/coverage/table?source=db&table=deeper'),
    ];
    for (const table of ['salaries', `${schema}.salaries`, 'paid', 'deeper', 'hr_leave', 'away', 'bonuses'])
      answers.push(await tried(outsider, table));
    expect(answers.filter((answer) => !FENCED.test(answer) || /secret/i.test(answer))).toEqual([]);
    expect(await outsider.page('/coverage')).not.toMatch(/salaries|hr_leave/);
  });

  test('is open to its members, and other tables and views to all', async () => {
    expect(await tried(member, 'deeper', { owner: 'hr' })).toContain('SECRET');
    for (const table of ['shops', 'listed', 'countries']) expect(await tried(outsider, table)).toContain('["public"]');
  });

  test('gives the SQL of its failing rows to members alone', async () => {
    const { id } = await daemon.run('books');
    const [incident] = (await outsider.get('/api/incidents?task=books')).items;
    for (const path of [
      '/tasks/books/rules/short',
      '/api/tasks/books/rules/short/results',
      `/api/runs/${id}`,
      `/incidents/${incident.id}`,
    ]) {
      expect(await member.answer('GET', path)).toMatch(/^200 .*(id="rows-sql"|"rowsSql":"select)/is);
      expect(await outsider.answer('GET', path)).toMatch(/^200 (?!.*(id="rows-sql"|"rowsSql":"|secret))/s);
    }
  });

  test('is closed to the runs of a task that is saved on a view', async () => {
    await outsider.save('tasks', 'viewed', { source: 'db', table: 'deeper', rules: [RULE] });
    await member.save('tasks', 'ours', { source: 'db', table: 'deeper', owner: 'hr', rules: [RULE] });
    expect((await daemon.run('viewed')).results[0].message).toMatch(FENCED);
    expect((await daemon.run('ours')).status).toBe('fail');
  });
});

test('a team keeps its place while it spells its tables in other ways, and only for those that it had', async () => {
  const { sql, ...db } = await postgresDatabase();
  for (const table of ['pay', 'day']) await sql(`create table ${table} as select 1 as id, 'secret' as shown`);
  const owners = { hr: { groups: ['hr'] }, sales: { groups: ['sales'] } };
  const daemon = await daemonOn(new Project({ 'assay.yaml': { sources: { db }, owners } }));
  const save = async (owner, tables, basedOn?) => {
    await daemon.put(`/api/definitions/tasks/${owner}`, { body: { source: 'db', owner, tables }, basedOn });
    await daemon.reload();
    return (await daemon.get('/api/tasks')).items.map(({ name }) => name).sort();
  };
  await save('hr', ['pa*']);
  expect(await save('sales', ['public.*'])).toEqual(['hr.pay', 'sales.public.day']);
  expect(await save('hr', ['*ay'], 1)).toEqual(['hr.pay', 'sales.public.day']);
  expect(await save('hr', ['public.?ay'], 2)).toEqual(['hr.public.pay', 'sales.public.day']);
  expect(await save('sales', ['?ay'], 1)).toEqual(['hr.public.pay', 'sales.day']);
  expect(await save('hr', ['public.d*'], 3)).toEqual(['sales.day', 'sales.pay']);
});

test('nor does it gain a table of the same name in another schema', async () => {
  const { sql, ...db } = await postgresDatabase();
  await sql('create table pay (id int); create schema hr; create table hr.pay (id int); create table hr.free (id int)');
  const owners = { hr: { groups: ['hr'] }, sales: { groups: ['sales'] } };
  const daemon = await daemonOn(new Project({ 'assay.yaml': { sources: { db }, owners } }));
  for (const [owner, tables, basedOn] of [
    ['sales', ['public.*']],
    ['hr', ['hr.pay']],
    ['sales', ['hr.*'], 1],
  ])
    await daemon.put(`/api/definitions/tasks/${owner}`, { body: { source: 'db', owner, tables }, basedOn });
  await daemon.reload();
  expect((await daemon.get('/api/tasks')).items.map(({ name }) => name).sort()).toEqual(['hr.hr.pay', 'sales.hr.free']);
});

describe.each([
  ['PostgreSQL', postgresDatabase],
  ['MariaDB', mysqlDatabase],
])('on %s, a pattern keeps tables that it has not listed', (name, database) => {
  test.each([
    ['while its task is disabled', false],
    ['when they are new', true],
  ])('%s', async (_, enabled) => {
    const { sql, ...db } = await database();
    const schema = name === 'PostgreSQL' ? 'public' : new URL(db.url).pathname.slice(1);
    const tables = ['hr_*', `${schema}.pay_*`, '!hr_open'];
    const [owners, tasks] = [{ hr: { groups: ['hr'] } }, { hr: { source: 'db', owner: 'hr', tables, enabled } }];
    const daemon = await daemonOn(new Project({ 'assay.yaml': { sources: { db }, owners, tasks } }));
    const outsider = await tokenClient(daemon, 'outsider', 'steward');
    for (const table of ['hr_leave', 'pay_slips', 'hr_open', 'shops']) {
      await sql(`create table ${table} as select 1 as id, 'cell' as hr_note, 'cell' as shown`);
      await sql(`create view on_${table} as select * from ${table}`);
      for (const spelling of [table, `${schema}.${table}`, `on_${table}`]) {
        const body = { source: 'db', table: spelling, rules: [RULE] };
        expect(await outsider.answer('POST', '/api/definitions/tasks/draft/try', { body }), spelling).toMatch(
          ['hr_open', 'shops'].includes(table) ? /"cell"/ : FENCED,
        );
      }
    }
  });
});

test('a disabled pattern without a schema keeps what it would match in other schemas', async () => {
  const { sql, ...db } = await postgresDatabase();
  await sql("create schema hr; create table hr.notes as select 'cell' as shown; create view seen as table hr.notes");
  const tasks = { hr: { source: 'db', owner: 'hr', tables: ['hr*'], enabled: false } };
  const config = { sources: { db }, owners: { hr: { groups: ['hr'] } }, tasks };
  const outsider = await tokenClient(await daemonOn(new Project({ 'assay.yaml': config })), 'outsider', 'steward');
  for (const table of ['hr.notes', 'seen']) {
    const body = { source: 'db', table, rules: [RULE] };
    expect(await outsider.answer('POST', '/api/definitions/tasks/draft/try', { body })).toMatch(FENCED);
  }
});

test("a pattern with a schema goes on checking a table that has the name of a team's in another", async () => {
  const { sql, ...db } = await postgresDatabase();
  await sql("create table notes as select 'cell' as shown; create schema hr; create table hr.notes (id int)");
  const owners = { hr: { groups: ['hr'] }, sales: { groups: ['sales'] } };
  const tasks = { hr: { source: 'db', owner: 'hr', table: 'hr.notes' } };
  const daemon = await daemonOn(new Project({ 'assay.yaml': { sources: { db }, owners, tasks } }));
  await daemon.put('/api/definitions/tasks/all', {
    body: { source: 'db', owner: 'sales', tables: ['public.*'], rules: [RULE] },
  });
  expect((await daemon.run('all.public.notes')).status).toBe('fail');
});

test.each([[{ hr: ['hr.*'], sales: ['*'] }], [{ sales: ['no*'], hr: ['hr.*'] }]])(
  'patterns check tables of one name in two schemas, in the order of %j',
  async (patterns) => {
    const { sql, ...db } = await postgresDatabase();
    await sql(
      "create table notes as select 'ours' as shown; create schema hr; create table hr.notes as select 'secret' as shown",
    );
    const owners = { hr: { groups: ['hr'] }, sales: { groups: ['sales'] } };
    const daemon = await daemonOn(new Project({ 'assay.yaml': { sources: { db }, owners } }));
    for (const [owner, tables] of Object.entries(patterns))
      await daemon.put(`/api/definitions/tasks/${owner}`, {
        body: { source: 'db', owner, tables, rules: [RULE] },
      });
    for (const task of ['hr.hr.notes', 'sales.notes']) expect((await daemon.run(task)).status).toBe('fail');

    const sales = await tokenClient(daemon, 'sales', 'steward', ['sales']);
    const tried = (table) =>
      sales.answer('POST', '/api/definitions/tasks/draft/try', {
        body: { source: 'db', owner: 'sales', table, rules: [RULE] },
      });
    expect(await tried('hr.notes')).toMatch(FENCED);
    await sql(`drop table notes; alter database ${new URL(db.url).pathname.slice(1)} set search_path = public, hr`);
    expect(await tried('notes')).toMatch(FENCED);
    await daemon.reload();
    expect(await tried('notes')).toMatch(FENCED);
  },
);

test.each([
  [{ table: 'pay' }, 'public.pay', FENCED],
  [{ tables: ['p*'] }, 'public.pay', FENCED],
  [{ tables: ['p*'] }, 'old.pay', /"cell"/],
  [{ table: 'public.pay' }, 'pay', FENCED],
  [{ tables: ['public.*'] }, 'pay', FENCED],
  [{ table: 'old.pay' }, 'pay', /"cell"/],
])(
  'a deleted task does not get back what the files gave to %j, and keeps the rest: %s',
  async (place, table, answer) => {
    const { sql, ...db } = await postgresDatabase();
    await sql("create table pay as select 'cell' as shown; create schema old; create table old.pay as table pay");
    const owners = { hr: { groups: ['hr'] }, sales: { groups: ['sales'] } };
    const old = { source: 'db', owner: 'sales', table, rules: [RULE] };
    const project = new Project({ 'assay.yaml': { sources: { db }, owners, tasks: { old } } });
    const daemon = await daemonOn(project);
    for (const tasks of [{ pay: { source: 'db', owner: 'hr', ...place } }, {}]) {
      project.write({ 'assay.yaml': { sources: { db }, owners, tasks } });
      await daemon.reload();
    }
    const [sales, outsider] = [
      await tokenClient(daemon, 'sales', 'steward', ['sales']),
      await tokenClient(daemon, 'outsider', 'steward'),
    ];
    const path = '/api/definitions/tasks/draft/try';
    expect(await sales.answer('POST', path, { body: old })).toMatch(answer);
    expect(await outsider.answer('POST', path, { body: { ...old, owner: undefined } })).toMatch(FENCED);
  },
);
