import { daemonOn } from '../helpers/daemon.js';
import { inOwnClient } from '../helpers/own-client.js';
import { byRule, named, Project } from '../helpers/project.js';
import { DATABASES, mysqlDatabase, postgresDatabase } from '../helpers/servers.js';

const ALL = { kind: 'range', field: 'id', max: 0 };

const configOf = ({ type, url }, rules, task = {}) => ({
  timezone: 'Europe/Berlin',
  sources: { data: { type, url, timezone: 'Europe/Berlin' } },
  tasks: { t: { source: 'data', table: 't', rules: named(rules), ...task } },
});

/** The statement of each fault, once it is known to list as many rows as were counted. */
async function statements(database, rules, task?, client = database) {
  const evaluation = await new Project({ 'assay.yaml': configOf(database, rules, task) }).evaluate();
  const found: Record<string, { ids: number[]; rowsSql: string }> = {};
  for (const [name, { status, message, failed, rowsSql }] of Object.entries(byRule(evaluation))) {
    if (status === 'error') throw new Error(`${name}: ${message}`);
    if (status !== 'fail') continue;
    const ids = (await inOwnClient(client, rowsSql)).map(({ id }) => Number(id)).sort();
    expect([rowsSql, ids.length]).toEqual([rowsSql, failed]);
    found[name] = { ids, rowsSql };
  }
  return found;
}

describe.each(DATABASES)('on $name', ({ name, create }) => {
  const isPostgres = name === 'PostgreSQL';

  test('a column of instants is read in the zone of the source', async () => {
    const database = await create();
    await database.sql(`${isPostgres ? "set time zone 'UTC'" : "set time_zone = '+00:00'"};
      create table t (id int, at ${isPostgres ? 'timestamptz' : 'timestamp null'}, day date);
      insert into t values (1, '2027-03-08 22:59:59', '2027-03-09'), (2, '2027-03-08 23:00:00', '2027-03-09'),
        (3, '2027-03-09 22:59:59', '2027-03-09'), (4, '2027-03-09 23:00:00', '2027-03-09'),
        (5, '2027-07-01 22:00:00', '2027-07-01'), (6, null, null)`);
    const { all } = await statements(database, { all: ALL }, { window: 'at' });
    expect(all!.ids).toEqual([2, 3]);
    expect(all!.rowsSql).toMatch(
      isPostgres ? /^select[^]*timestamptz '2027-03-09 00:00:00\+01:00'/ : /^set statement[^]{0,200}$/,
    );
    expect(
      await statements(database, {
        required: { kind: 'required', field: 'at' },
        summer: { kind: 'range', field: 'at', below: '2027-07-02' },
        sameDay: { kind: 'expression', expect: 'cast({at} as date) = {day}' },
        bare: { ...ALL, where: "at < '2027-03-09'" },
        grouped: { ...ALL, groupBy: ['at'] },
      }),
    ).toMatchObject({ required: { ids: [6] }, summer: { ids: [5] }, sameDay: { ids: [1, 4, 5] } });
    for (const query of ['select id from t where at < day', "select id from t where at < '2027-03-09'"])
      expect(Object.keys(await statements(database, { all: ALL }, { table: undefined, query }))).toEqual(['all']);
  });

  test('conditions of any shape keep their meaning', async () => {
    const database = await create();
    await database.sql('create table t (id int, a int, b decimal(5, 1), c varchar(9))');
    const rows = ['1', '2', 'null'].flatMap((a) =>
      ['1', '2.5', 'null'].flatMap((b) => ["'x'", "'X'", "' '", 'null'].map((c) => `${a}, ${b}, ${c}`)),
    );
    await database.sql(`insert into t values ${rows.map((row, at) => `(${at + 1}, ${row})`)}`);
    const tests =
      `{a} = 1; {a} < {b}; {b} between 1 and 2; {a} not between 2 and 3; {c} = 'x'; {c} <> 'x'; {c} = ' '; c = 'x';
      {c} in ('x', ' '); {c} not like 'x%'; {a} is null; {c} is null; {b} is not null; {c} is not null; 1 in ({a}, {b});
      {a} not in (2, null); ({a}, {b}) <> (1, 1); coalesce({a}, 1) = 1; ({a} = 1) is not true; {a} = any (select a from t);
      case when {a} = 1 and {b} = 1 then 1 end = 1; case when {a} = 1 then true else {b} = 1 end; length({c}) > 0;
      exists (select 1 from t o where o.id = {a} + 35); {b} / 3 > 0.33333; true; null${isPostgres ? '' : '; {a} = 1 xor {b} = 1; {a} = 1 || {b} = 1; {a} <=> {b}'}`.split(
        /;\s+/,
      );
    let seed = 1;
    const pick = (items) => items[(seed = (seed * 48271) % 2147483647) % items.length];
    const condition = (depth) => {
      const inner = () => condition(depth - 1);
      const joined = () => `${inner()} ${pick(['and', 'or'])} ${inner()}`;
      return depth
        ? pick([joined, joined, () => `(${joined()})`, () => `not (${inner()})`, () => `not ${inner()}`])()
        : pick(tests);
    };
    // MariaDB never finds a comparison of rows to be NULL, which would spoil the count of an expression.
    const kinds = [
      () => ALL,
      () => ({ kind: 'length', field: 'c', min: 2 }),
      () => ({ kind: 'expression', expect: condition(pick([0, 1, 2])).replaceAll('({a}, {b}) <> (1, 1)', '{a} <> 1') }),
    ];
    const rules = Array.from({ length: 240 }, (_, at) => [`r${at}`, { ...pick(kinds)(), where: condition(at % 4) }]);
    expect(Object.keys(await statements(database, Object.fromEntries(rules))).length).toBeGreaterThan(120);
  });

  test('what was stored of a group goes when its field becomes sensitive', async () => {
    const database = await create();
    await database.sql("create table t (id int, ward text); insert into t values (1, 'qzward')");
    const daemon = await daemonOn(
      new Project({ 'assay.yaml': configOf(database, { r: { ...ALL, groupBy: 'ward' } }) }),
    );
    expect((await daemon.run('t')).results[0].rowsSql).toContain("'qzward'");
    await daemon.put('/api/definitions/fields/ward', { body: { sensitive: true } });
    await daemon.run('t');
    expect(await daemon.everything()).not.toContain('qzward');
  });
});

test("PostgreSQL's search path and own types", async () => {
  const database = await postgresDatabase();
  await database.sql(`create schema "Shop"; create type pair as (a int, b int);
    create table "Shop".t (id int, n numeric, u uuid, p pair, day date, b boolean, r real, j jsonb);
    insert into "Shop".t values (1, 'NaN', md5('a')::uuid, (1, null), 'infinity', true, 0.1, '{"a": 1.0}'),
      (2, 1.0, md5('a')::uuid, (null, null), '2027-03-09', false, 1e30, '{"a": 1}'), (3, 1, null, null, null, null, 'NaN', null)`);
  const rules = {
    ...Object.fromEntries(['n', 'u', 'p', 'day', 'b', 'r', 'j'].map((field) => [field, { ...ALL, groupBy: [field] }])),
    ...Object.fromEntries(['n', 'u', 'j'].map((field) => [`same_${field}`, { kind: 'unique', field }])),
    both: { kind: 'unique', fields: ['u', 'j'] },
    short: { kind: 'length', field: 'p', max: 1 },
    known: { kind: 'reference', field: 'u', in: { table: 't', where: 'id = 3' } },
    listed: { kind: 'reference', field: 'n', in: { table: 't' } },
    sum: { kind: 'expression', expect: '{n} > 0' },
  };
  const url = `${database.url}?options=${encodeURIComponent('-c search_path="Shop",public')}`;
  expect(await statements({ ...database, url }, rules, {}, database)).toMatchObject({
    same_n: { ids: [1, 2, 3] },
    listed: { ids: [1] },
    short: { ids: [1] },
    sum: { ids: [1] },
  });
});

test.each(['TEST_MYSQL_URL', 'TEST_ODD_MYSQL_URL'])(
  "MariaDB's modes, character sets and zero dates, on %s",
  async (server) => {
    const database = await mysqlDatabase(server);
    await database.sql(`set sql_mode = '';
    create table t (id int primary key, l varchar(9) charset latin1, c char(5), e enum('a', 'b'), day date, f float, bits bit(3), raw varbinary(4));
    insert into t values (1, 'é', 'a', 'a', '0000-00-00', 0.1, 5, x'00ff'), (2, 'É', 'a\\nb', 'b', '2027-05-00', 0.1, 0, ''),
      (3, '\u00a0', ' ', null, '2027-03-09', null, null, null), (4, 'é', 'a b', 'a', null, 3e30, 5, x'00ff')`);
    const fields = ['l', 'c', 'e', 'day', 'f', 'bits', 'raw'];
    const rules = fields.flatMap((field) => [
      [field, { ...ALL, groupBy: [field] }],
      [`has_${field}`, { kind: 'required', field }],
      [`same_${field}`, { kind: 'unique', field }],
      [`known_${field}`, { kind: 'reference', field, in: { table: 't', where: 'id > 2' } }],
    ]);
    const more = {
      line: { kind: 'pattern', field: 'c', match: '^b|a b' },
      accent: { kind: 'values', field: 'l', allowed: ['é'] },
    };
    expect(await statements(database, { ...Object.fromEntries(rules), ...more })).toMatchObject({
      has_l: { ids: [3] },
      has_day: { ids: [1, 4] },
      line: { ids: [1, 2] },
      accent: { ids: [2] },
    });
  },
);

test("a rule's page has the SQL that lists its rows", async () => {
  const database = await postgresDatabase();
  await database.sql('create table t (id int); insert into t values (0), (7)');
  const daemon = await daemonOn(new Project({ 'assay.yaml': configOf(database, { all: ALL }) }));
  await daemon.run('t');
  const [, sql] = /id="rows-sql"[^>]*>([^<]*)/.exec(await daemon.page('/tasks/t/rules/all'))!;
  expect(await inOwnClient(database, sql!.replaceAll('&quot;', '"').replaceAll('&gt;', '>'))).toHaveLength(1);
});
