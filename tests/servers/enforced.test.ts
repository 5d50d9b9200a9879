import { OpenSources } from '../../src/sources/open-sources.js';
import { byRule, named, Project, verdicts } from '../helpers/project.js';
import { mysqlDatabase, postgresDatabase } from '../helpers/servers.js';

afterEach(() => vi.restoreAllMocks());

/** Runs rules on the table `t`. `reads` are the statements that have named it. */
async function checked(open, setUp: string[], rules, more = {}) {
  const { sql, ...db } = await open();
  for (const statement of setUp) await sql(statement);
  const reads: string[] = [];
  const { get } = OpenSources.prototype;
  vi.spyOn(OpenSources.prototype, 'get').mockImplementation(async function (name) {
    const source = await get.call(this, name);
    const { query } = Object.getPrototypeOf(source);
    source.query = (text, ...rest) => {
      if (/\b_t\b/.test(text) && !text.endsWith('limit 0')) reads.push(text);
      return query.call(source, text, ...rest);
    };
    return source;
  });
  const tasks = { t: { source: 'db', table: 't', rules: named(rules) } };
  const evaluation = await new Project({ 'assay.yaml': { sources: { db }, tasks, ...more } }).evaluate({
    causes: false,
  });
  return { ...verdicts(evaluation), reads, results: byRule(evaluation) };
}

const unique = (...fields) => ({ kind: 'unique', fields });
const required = (field) => ({ kind: 'required', field });
const known = (more = {}) => ({ kind: 'reference', field: 'c', in: { table: 'list', column: 'id', ...more } });
const LIST = ['create table list (id integer primary key)', 'insert into list values (1), (2)'];

describe.each([postgresDatabase, mysqlDatabase])('%p', (open) => {
  test('a primary key and NOT NULL leave only the rows to count', async () => {
    const table = [
      'create table t (a integer, b integer, c integer, primary key (a, b))',
      'insert into t values (1, 1, null), (1, 2, 3)',
    ];
    const found = await checked(open, table, { a: required('a'), key: unique('b', 'a'), wider: unique('a', 'b', 'c') });
    expect(found).toMatchObject({ a: 'pass 0/2', key: 'pass 0/2', wider: 'pass 0/2' });
    expect(found.reads).toEqual([expect.not.stringMatching(/group by|limit/)]);
  });

  test('they prove nothing of a part of the key, of blanks and spellings, or of converted and bound values', async () => {
    const table = [
      'create table t (a varchar(9), b integer, n integer not null, primary key (a, b))',
      "insert into t values ('1', 1, -1), ('01', 1, 2), ('', 2, 3), ('\t', 2, 4)",
    ];
    const rules = {
      part: unique('b'),
      blank: required('a'),
      spelled: required('n'),
      blanks: unique('a', 'b'),
      converted: { ...unique('number', 'b'), bind: { number: 'a' }, where: '{b} = 1' },
      bound: { ...required('b'), bind: { b: { sql: 'nullif(b, 2)' } } },
    };
    const fields = { n: { missing: ['-1'] }, number: { type: 'integer' } };
    expect(await checked(open, table, rules, { fields })).toMatchObject({
      ...{ part: 'fail 4/4', blank: 'fail 2/4', spelled: 'fail 1/4' },
      ...{ blanks: 'fail 2/4', converted: 'fail 2/2', bound: 'fail 2/4' },
    });
  });
});

test("MariaDB's foreign keys are not trusted", async () => {
  const table = [
    'create table t (c integer, foreign key (c) references list (id))',
    'set statement foreign_key_checks = 0 for insert into t values (3)',
  ];
  expect(await checked(mysqlDatabase, [...LIST, ...table], { r: known() })).toMatchObject({ r: 'fail 1/1' });
});

describe('on PostgreSQL', () => {
  const WITH_KEY = [...LIST, 'create table t (c bigint references list)', 'insert into t values (1), (2), (null)'];

  const SPARE = "create function spare() returns trigger language plpgsql as 'begin return null; end'";
  const withAction = (action) => [
    ...LIST,
    SPARE,
    `create table t (c integer references list ${action})`,
    'insert into t values (1), (2)',
  ];
  const sparing = (event, table = 't') =>
    `create trigger s before ${event} on ${table} for each row execute function spare()`;
  const DELETE = 'delete from list where id = 2';

  test('a cascade is trusted beside a trigger that cannot stop it', async () => {
    const found = await checked(postgresDatabase, [...withAction('on delete cascade'), sparing('update')], {
      r: known(),
    });
    expect(found).toMatchObject({ r: 'pass 0/2', reads: [expect.not.stringMatching(/join/)] });
  });

  test('a foreign key and a unique index leave only the rows to count', async () => {
    const found = await checked(postgresDatabase, [...WITH_KEY, 'create unique index on t (c)'], {
      r: known(),
      u: unique('c'),
    });
    expect(found).toMatchObject({ r: 'pass 0/2', u: 'pass 0/2' });
    expect(found.reads).toEqual([expect.not.stringMatching(/group by|limit|join/)]);
  });

  test.each([
    ['a filter on the list', WITH_KEY, known({ where: 'id = 1' }), 'fail 1/2'],
    ['another list', [...WITH_KEY, 'create table few as select 1 as id'], known({ table: 'few' }), 'fail 1/2'],
    [
      'another column of the list',
      [...WITH_KEY, 'alter table list add n integer default 1'],
      known({ column: 'n' }),
      'fail 1/2',
    ],
    [
      'a key whose triggers are off',
      [...WITH_KEY, 'alter table t disable trigger all', 'insert into t values (3)'],
      known(),
      'fail 1/3',
    ],
    [
      'one that is not validated',
      [...LIST, 'create table t as select 3 as c', 'alter table t add foreign key (c) references list not valid'],
      known(),
      'fail 1/1',
    ],
    [
      'a trigger that stops a cascade',
      [...withAction('on delete cascade'), sparing('delete'), DELETE],
      known(),
      'fail 1/2',
    ],
    ['one that stops SET NULL', [...withAction('on delete set null'), sparing('update'), DELETE], known(), 'fail 1/2'],
    [
      'one that stops a change of the key',
      [...withAction('on update cascade'), sparing('update'), 'update list set id = 3 where id = 2'],
      known(),
      'fail 1/2',
    ],
    [
      'one on a partition',
      [
        ...LIST,
        SPARE,
        'create table t (c integer references list on delete cascade) partition by list (c)',
        'create table part partition of t default',
        'insert into t values (1), (2)',
        sparing('delete', 'part'),
        DELETE,
      ],
      known(),
      'fail 1/2',
    ],
    [
      'a rewrite rule that stops a cascade',
      [
        ...withAction('on delete cascade'),
        'create rule s as on delete to t where old.c = 2 do instead nothing',
        DELETE,
      ],
      known(),
      'fail 1/2',
    ],
    [
      'a deferrable key, which only a trigger checks',
      [
        'create table t (c integer primary key deferrable)',
        'set session_replication_role = replica',
        'insert into t values (1), (1)',
      ],
      unique('c'),
      'fail 2/2',
    ],
    [
      'a table that inherits',
      [...WITH_KEY, 'create table heir () inherits (t)', 'insert into heir values (3)'],
      known(),
      'fail 1/3',
    ],
    [
      'a key that ignores case',
      [
        'create extension citext',
        'create table list (id citext primary key)',
        "insert into list values ('a')",
        'create table t (c citext references list)',
        "insert into t values ('A')",
      ],
      known(),
      'fail 1/1',
    ],
    [
      'a partial index',
      ['create table t as values (1), (1)', 'create unique index on t (column1) where column1 > 1'],
      unique('column1'),
      'fail 2/2',
    ],
    [
      'a column that an index only includes',
      ['create table t as values (1, 5), (2, 5)', 'create unique index on t (column1) include (column2)'],
      unique('column2'),
      'fail 2/2',
    ],
    [
      'NULL in a part of an index',
      ['create table t as values (1, null::int), (1, null)', 'create unique index on t (column1, column2)'],
      unique('column1', 'column2'),
      'fail 2/2',
    ],
  ])('nothing is taken on trust with %s', async (_, setUp, r, expected) => {
    expect((await checked(postgresDatabase, setUp, { r })).r).toBe(expected);
  });

  test.each(['date', 'timestamp', 'timestamptz'])(
    'freshness of a %s says the same with an index as without',
    async (type) => {
      const rules = { r: { kind: 'freshness', field: 'at', maxAge: '1d', where: '{n} > 0' } };
      const rows =
        "('2027-03-01', 1), ('2027-03-07', 1), ('2027-03-09', 0), ('2030-01-01', 1), ('infinity', 1), ('-infinity', 1), (null, 1)";
      const table = [`create table t (at ${type}, n integer)`, `insert into t values ${rows}`];
      const scanned = (await checked(postgresDatabase, table, rules)).results.r;
      vi.restoreAllMocks();
      const { results, reads } = await checked(postgresDatabase, [...table, 'create index on t (at)'], rules);
      expect(scanned.message).toMatch(/3 days.*1 value in the future.*2 values that did not convert/);
      expect([results.r.message, results.r.value]).toEqual([scanned.message, scanned.value]);
      expect(reads.join()).toContain('max(_t."at")');
    },
  );
});
