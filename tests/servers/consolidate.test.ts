import { inTurn } from '../../src/support/collections.js';
import { FILES, named, Project } from '../helpers/project.js';
import { DATABASES, mysqlDatabase } from '../helpers/servers.js';

const TWINS = { twins: { kind: 'duplicates', match: [{ field: 'name', as: 'name' }] } };

describe.each(DATABASES)('on $name', ({ create }) => {
  async function setUp(statements, rules = TWINS) {
    const db = await create();
    for (const statement of statements) await db.sql(statement);
    const source = { type: db.type, url: db.url };
    const alias = { ...source, url: db.url.replace('127.0.0.1', 'localhost') };
    const project = new Project();
    async function consolidate(to = {}, { task = {}, options = {}, ...more } = {}) {
      const settings = { rule: Object.keys(rules)[0], to: { source: 'db', table: 'best', ...to }, ...options };
      const t = { source: 'db', table: 'people', key: 'id', rules: named(rules), consolidate: settings, ...task };
      project.write({ 'assay.yaml': { sources: { ...FILES, db: source, alias }, tasks: { t }, ...more } });
      const { stdout, stderr } = await project.cli(['consolidate', 't']);
      return (stdout + stderr).trim();
    }
    const cells = async (columns, table = 'best') =>
      (await db.sql(`select ${columns} from ${table} order by 1`)).map((row) => Object.values(row).join('|'));
    return { db, project, consolidate, cells };
  }
  const PEOPLE = [
    'create table people (id int, name varchar(30), mail varchar(30), paid boolean, seen timestamp(6) null, rate float)',
    `insert into people values (1, 'Jon Smith', 'jon@example.com', true, '2027-07-01 10:00:00.000001', 0.1),
      (2, 'John Smith', null, null, null, null), (3, 'Eva Novak', null, false, null, null), (4, 'Ida Berg', 'ida@example.com', null, null, null)`,
  ];

  test('records are merged by key, and a second run changes nothing', async () => {
    const { db, consolidate, cells } = await setUp(PEOPLE);
    const inPrague = () => consolidate({}, { timezone: 'Europe/Prague' });
    expect(await inPrague()).toBe('Merged 3 records into best in db: 3 new, 0 changed, 0 as before.');
    expect(await inPrague()).toBe('Merged 3 records into best in db: 0 new, 0 changed, 3 as before.');

    await db.sql('alter table best add column note text');
    await db.sql("update best set note = 'mine'");
    await db.sql("update people set mail = 'JON@example.com' where id = 1");
    await db.sql("update people set name = 'Eva Novak' where id = 4");
    await db.sql(
      "insert into people (id, name) values (5, 'Max Moor'), (null, 'No Key'), (6, 'Twice Over'), (6, 'Someone Else')",
    );
    await db.sql("insert into best (id, name) values (9, 'Long Gone')");
    expect((await inPrague()).split('\n')).toEqual([
      'Merged 3 records into best in db: 1 new, 2 changed, 0 as before.',
      'Removed 1 row whose record is now part of another.',
      'Left out 3 records with a missing or repeated key.',
    ]);
    expect(await cells('id, name, mail, _origin_mail, note')).toEqual([
      '1|Jon Smith|JON@example.com|1|mine',
      '3|Eva Novak|ida@example.com|4|mine',
      '5|Max Moor|||',
      '9|Long Gone|||',
    ]);
  });

  test('a row stays if the record that it has gone into is left out', async () => {
    const { db, consolidate, cells } = await setUp(PEOPLE);
    await consolidate();
    await db.sql("insert into people (id, name, mail, paid) values (4, 'Eva Novak', 'eva@example.com', true)");
    expect(await consolidate()).toContain('Left out 2 records');
    expect(await cells('id, name')).toEqual(['1|Jon Smith', '3|Eva Novak', '4|Ida Berg']);
  });

  test('keys that differ only in case are two, and a column gets a type that holds every value', async () => {
    const rules = { same: { kind: 'reconcile', with: [{ name: 'feed', source: 'data', table: 'feed.csv' }] } };
    const { project, consolidate, cells } = await setUp(
      [
        'create table people (id varchar(9), part int, n int, stock int, day date)',
        "insert into people values ('a', 1, 1, 1, '2027-03-01')",
      ],
      rules,
    );
    const feed = (day) => project.write({ 'feed.csv': `id,part,n,stock,day\na,1,1,2,\nA,1,n/a,4,${day}\n` });
    const run = () =>
      consolidate({ table: 'best_{task}' }, { task: { key: ['id', 'part'] }, options: { fields: { stock: 'mean' } } });
    feed('2027-03-02');
    expect([await run(), await run()]).toEqual([
      expect.stringContaining('2 new'),
      expect.stringContaining('2 as before'),
    ]);
    const merged = ['1|a|15', 'n/a|A|40'];
    expect(await cells('n, id, round(stock * 10)', 'best_t')).toEqual(merged);
    feed('02.03.2027');
    expect(await run()).toContain('Some values of "day" do not fit');
  });

  test('a number that is too large or too small for a decimal is kept', async () => {
    const { db, consolidate } = await setUp([
      'create table people (id int, name varchar(9), big double precision, small double precision)',
      "insert into people values (1, 'Jon Smith', 1e300, 1e-40)",
    ]);
    expect(await consolidate()).toContain('1 new');
    expect(Object.values((await db.sql('select big, small from best'))[0]).map(Number)).toEqual([1e300, 1e-40]);
  });

  test.each([TWINS, { same: { kind: 'reconcile', with: [{ name: 'feed', source: 'data', table: 'feed.csv' }] } }])(
    'a single float keeps its digits, and char(n) loses its padding, under %j',
    async (rules) => {
      const { project, consolidate, cells } = await setUp(
        [
          'create table people (id char(4), name char(12), lat float(24), n float(24))',
          "insert into people values ('a', 'Jon Smith', 48.856613, 1234567)",
        ],
        rules,
      );
      project.write({ 'feed.csv': 'id,name\na,Jon Smith\n' });
      expect(await consolidate()).toContain('1 new');
      const [id, name, ...numbers] = (await cells('id, name, lat, n'))[0]!.split('|');
      expect([id, name, ...numbers.map(Number)]).toEqual(['a', 'Jon Smith', 48.856613, 1234567]);
    },
  );

  test('it is all or nothing, in a table of your own too', async () => {
    const { db, consolidate, cells } = await setUp([
      'create table people (id int, name varchar(30))',
      "insert into people values (1, 'Ann'), (2, 'Bob')",
      "create table best (id int primary key, name varchar(30) check (name <> 'Zed'), _origin_id text, _origin_name text)",
    ]);
    expect(await consolidate()).toContain('2 new');
    await db.sql("update people set name = 'Eve' where id = 1");
    await db.sql("insert into people values (3, 'Zed')");
    expect(await consolidate()).not.toMatch(/Merged|Zed|\n +at /);
    expect(await cells('id, name')).toEqual(['1|Ann', '2|Bob']);
  });

  test('two runs at once leave each record once', async () => {
    const { consolidate, project, cells } = await setUp(PEOPLE);
    await consolidate({ table: 'first' });
    project.write({ 'assay.yaml': project.read('assay.yaml').replace('table: first', 'table: best') });
    const runs = await Promise.all([1, 2].map(() => project.cli(['consolidate', 't'])));
    expect(runs.map(({ stdout, stderr }) => stderr || /\d new/.exec(stdout)![0]).sort()).toEqual(['0 new', '3 new']);
    expect(await cells('id')).toEqual(['1', '3', '4']);
  });

  test('source data is never written, by any name', async () => {
    const { db, consolidate, cells } = await setUp([
      ...PEOPLE,
      'create table other as select * from people',
      'create view same as select * from people',
    ]);
    await consolidate();
    await db.sql('create view over_best as select id, name from best');
    const before = await inTurn(['people', 'other', 'best'], (table) => cells('*', table));
    for (const [to, task] of [
      [{ table: 'people' }],
      [{ table: 'people', source: 'alias' }],
      [{ table: 'same' }],
      [{ table: 'other' }],
      [{ source: 'alias' }, { table: 'best' }],
      [{}, { table: 'over_best' }],
      [{}, { table: undefined, query: 'select id, name from best' }],
    ])
      expect(await consolidate(to, { task })).toMatch(/is source data|will not write over it/);
    expect(await inTurn(['people', 'other', 'best'], (table) => cells('*', table))).toEqual(before);
  });

  test('a masked value is the same each time, and cannot be the key', async () => {
    const { consolidate, cells } = await setUp(PEOPLE);
    const masking = (field) =>
      consolidate({}, { fields: { [field]: { sensitive: true } }, options: { sensitive: 'mask' } });
    expect([await masking('mail'), await masking('mail')][1]).toContain('3 as before');
    expect(await cells('id, mail')).toEqual(['1|•••', '3|', '4|•••']);
    expect(await masking('id')).toContain('needs "sensitive: reveal"');
  });
});

test('a MariaDB with odd modes, which refuses tables without a primary key, takes the records too', async () => {
  const { sql, ...db } = await mysqlDatabase('TEST_ODD_MYSQL_URL');
  const consolidate = { rule: 'twins', to: { source: 'db', table: 'best' } };
  const project = new Project({
    'assay.yaml': {
      sources: { ...FILES, db },
      tasks: { t: { source: 'data', table: 'a.csv', key: 'id', rules: named(TWINS), consolidate } },
    },
    'a.csv': 'id,name\n1,Ann\n2,Ann\n',
  });
  for (const told of ['1 new', '1 as before'])
    expect(await project.cli(['consolidate', 't'])).toMatchObject({
      stderr: '',
      stdout: expect.stringContaining(told),
    });
  expect(await sql('select id, name from best')).toEqual([{ id: '1', name: 'Ann' }]);
});
