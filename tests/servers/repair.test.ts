import { existsSync } from 'node:fs';
import { daemonOn } from '../helpers/daemon.js';
import { FILES, named, Project, verdicts } from '../helpers/project.js';
import { runInClient, scriptOf } from '../helpers/repair.js';
import { mysqlDatabase, postgresDatabase } from '../helpers/servers.js';
import { tokenClient } from '../helpers/teams.js';

const standard = (field, scheme, more = {}) => ({ kind: 'standard', field, scheme, ...more });
const dependency = (from, field) => ({ kind: 'dependency', from, field });
const required = (field, value) => ({ kind: 'required', field, default: value });
const SPELLING = standard('town', { Brno: ['Brnno', 'BRNO'] });

const projectOn = ({ type, url }, rules, task = {}, more = {}) =>
  new Project({
    'assay.yaml': {
      sources: { ...FILES, db: { type, url } },
      ...more,
      tasks: { t: { source: 'db', table: 't', key: 'id', rules: named(rules), ...task } },
    },
  });

async function apply(db, script, client?) {
  expect(await runInClient(db, script, client)).toMatchObject({ status: 0, stderr: '' });
}

const failing = async (project) =>
  Object.entries(verdicts(await project.evaluate())).filter(([, verdict]) => !/^pass/.test(verdict));
const cellsOf = async (db, columns, table = 't') =>
  (await db.sql(`select ${columns} from ${table} order by 1`)).map(Object.values);

async function insert(db, rows, table = 't') {
  for (const row of rows)
    await db.sql(
      `insert into ${table} values (${row.map((_, at) => (db.type === 'postgres' ? `$${at + 1}` : '?'))})`,
      row,
    );
}

const SERVERS = [
  {
    name: 'PostgreSQL',
    create: postgresDatabase,
    quoted: (name) => `"${name.replaceAll('"', '""')}"`,
    setUp: "create collation loose (provider = icu, locale = 'und-u-ks-level2-ka-shifted', deterministic = false)",
    loose: 'varchar(20) collate loose',
    clients: [
      {},
      { env: { PGCLIENTENCODING: 'SJIS', PGOPTIONS: '-c standard_conforming_strings=off -c backslash_quote=on' } },
      { env: { PGCLIENTENCODING: 'LATIN1', LC_ALL: 'C' }, args: ['-v', 'name=expanded'] },
    ],
    elsewhere: {
      env: {
        PGTZ: 'Pacific/Pago_Pago',
        PGDATESTYLE: 'SQL, DMY',
        PGOPTIONS: '-c extra_float_digits=-3 -c bytea_output=escape -c intervalstyle=iso_8601 -c search_path=nowhere',
      },
    },
    types: {
      bigint: ['9007199254740993', '9007199254740992'],
      numeric: ['1.5', '2.500'],
      'numeric(9, 2)': ['1.50', '2.25'],
      real: ['0.1', '0.3'],
      'double precision': ['0.30000000000000004', '1e300'],
      boolean: ['true', 'false'],
      date: ['2027-03-01', '2027-01-03'],
      timestamp: ['2027-03-28 02:30:00.123456', '2027-01-03 00:00:00'],
      timestamptz: ['2027-10-31 02:30:00.000001+01', '2027-10-31 02:30:00.000001+02'],
      interval: ['1 day 02:00', '3 mons'],
      uuid: ['00000000-0000-0000-0000-00000000000a', '00000000-0000-0000-0000-00000000000b'],
      bytea: ['\\x00ff', '\\x5c'],
      'char(5)': ['a', 'b'],
      inet: ['10.0.0.1', '10.0.0.0/8'],
      'text[]': ['{a,"b c"}', '{}'],
      jsonb: ['{"a": "\\\\"}', '[1]'],
      json: ['{"a":  1}', '[1]'],
    },
    zoned: 'timestamptz',
    epoch: 'extract(epoch from at)',
  },
  {
    name: 'MariaDB',
    create: mysqlDatabase,
    quoted: (name) => `\`${name.replaceAll('`', '``')}\``,
    setUp: 'alter database character set utf8mb4',
    loose: 'varchar(20) character set latin1 collate latin1_swedish_ci',
    clients: [
      {},
      { args: ["--init-command=set sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI_QUOTES'", '--default-character-set=sjis'] },
      {
        args: ["--init-command=set sql_mode = 'ORACLE,EMPTY_STRING_IS_NULL'", '--named-commands', '--comments'],
        env: { LC_ALL: 'C' },
      },
    ],
    elsewhere: { args: ["--init-command=set time_zone = '-11:00', sql_mode = 'PAD_CHAR_TO_FULL_LENGTH,TRADITIONAL'"] },
    types: {
      bigint: ['9007199254740993', '9007199254740992'],
      'decimal(30, 20)': ['1.00000000000000000001', '1'],
      float: ['0.1', '0.3'],
      double: ['0.30000000000000004', '1e300'],
      boolean: ['1', '0'],
      'bit(4)': [5, 2],
      year: ['2027', '1999'],
      date: ['2027-03-01', '2027-01-03'],
      'datetime(6)': ['2027-03-28 02:30:00.123456', '2027-01-03 00:00:00'],
      'timestamp(6) null': ['2027-07-01 00:30:00.000001', '2027-01-01 00:30:00'],
      time: ['-25:00:00', '01:00:00'],
      uuid: ['00000000-0000-0000-0000-00000000000a', '00000000-0000-0000-0000-00000000000b'],
      'varbinary(4)': [Buffer.from([0, 255]), Buffer.from([92])],
      'char(5)': ['a', 'b'],
      "enum('2', '1')": ['1', '2'],
      json: ['{"a": "\\\\"}', '[1]'],
    },
    zoned: 'timestamp null',
    epoch: 'unix_timestamp(at)',
  },
];

describe.each(SERVERS)('on $name', (server) => {
  async function database(columns, rows = [] as unknown[][]) {
    const db = await server.create();
    await db.sql(server.setUp);
    await db.sql(`create table t (${columns})`);
    await insert(db, rows);
    return db;
  }

  test('the script makes the next run pass, and running it again changes nothing', async () => {
    const db = await database('id int primary key, zip text, town text, land text', [
      [1, '602', 'Brnno', 'Czechia'],
      [2, '602', 'Brnno', null],
      [3, '602', 'Brno', ''],
      [4, '602', 'Bmo', ' '],
      [5, '760', 'Zlín', 'SK'],
    ]);
    const lands = standard('land', { source: 'data', table: 'lands.csv' });
    const project = projectOn(db, {
      usual: dependency('zip', 'town'),
      spelling: SPELLING,
      filled: required('land', 'CZ'),
      lands,
    });
    project.write({ 'lands.csv': 'variant,standard\nCzechia,CZ\n' });
    const before = await cellsOf(db, '*');
    const { status, stdout: script, stderr } = await project.cli(['repair', 't']);
    expect([status, await cellsOf(db, '*'), (await failing(project)).length]).toEqual([0, before, 4]);
    expect(stderr).toContain('filled changes land in 3 rows.');

    await apply(db, script);
    const after = [...[1, 2, 3, 4].map((id) => [id, '602', 'Brno', 'CZ']), before[4]];
    expect([await cellsOf(db, '*'), await failing(project)]).toEqual([after, []]);
    await apply(db, script);
    expect(await cellsOf(db, '*')).toEqual(after);
    await project.cli(['repair', 't', '--to', 'again.sql']);
    expect(project.read('again.sql')).toMatch(/^commit;$/m);
    expect(project.read('again.sql')).not.toMatch(/^update/m);
  });

  test('a single float is proposed with all of its digits', async () => {
    const usual = [1234567, 48.856613, 0.1, -1.2345678e-20, 3.4028234e38, 1000.00006, 0];
    const rows = usual.flatMap((value, k) => [value, value, 5].map((v, at) => [3 * k + at, k, v]));
    const db = await database('id int, k int, v float(24)', rows);
    const project = projectOn(db, { usual: dependency('k', 'v') });
    await apply(db, await scriptOf(project));
    expect(await db.sql('select k from t group by k having min(v) <> max(v)')).toEqual([]);
    expect(await failing(project)).toEqual([]);
  });

  test('a row that was edited since is left alone, whatever the collation takes for the same', async () => {
    const rows = Array.from({ length: 8 }, (_, id) => [id, '602', id < 6 ? 'Bmo' : 'Brno', id === 4 ? null : 'CZ']);
    const usual = Array.from({ length: 9 }, (_, id) => [10 + id, '602', 'Brno', 'CZ']);
    const db = await database(`id int, zip ${server.loose}, town ${server.loose}, land ${server.loose}`, [
      ...rows,
      ...usual,
    ]);
    const script = await scriptOf(projectOn(db, { usual: dependency('zip', 'town'), filled: required('land', 'CZ') }));
    for (const [id, edit] of ["town = 'Zlin'", "town = 'BMO'", "town = 'Bmo '", "zip = '760'", "land = ''"].entries())
      await db.sql(`update t set ${edit} where id = ${id}`);
    const edited = await cellsOf(db, '*');
    await apply(db, script);
    expect(await cellsOf(db, '*')).toEqual(edited.with(5, [5, '602', 'Brno', 'CZ']));
  });

  test.each(server.clients)('values and names stay text in a client with %j', async (client) => {
    const values = [
      "O'Brien''s",
      'ends in \\',
      "\\'; delete from t; --",
      'a\r\nb\rc\n\nd\te\x1a',
      '\n\\! touch marker\n\\q\n\\.\nsystem touch marker\ndelimiter $\nquit',
      ":name :'name' $$ $1 ? /* # -- \" ` \\g",
      "Žluťoučký 表' ソ\\ 🙂 \u00a0\u2028\u202e\ufeff",
      'NULL',
    ];
    const [table, key, column] = ['odd t`\n\\! touch marker\n; -- é', 'select', 'to\'wn" `\\g;\n:name'];
    const db = await database('id int');
    await db.sql(
      `create table ${server.quoted('x')} (${server.quoted(key)} varchar(200), ${server.quoted(column)} text)`,
    );
    await insert(
      db,
      values.map((value) => [value, `old ${value}`]),
      'x',
    );
    await db.sql(`alter table x rename to ${server.quoted(table)}`);
    const rule = standard('town', Object.fromEntries(values.map((value) => [value, [`old ${value}`]])));
    const project = projectOn(
      db,
      { 'odd \\! touch marker': rule },
      { table: `"${table}"`, bind: { id: key, town: column } },
    );
    const script = await scriptOf(project);
    await apply(db, script, client);
    expect((await cellsOf(db, '*', server.quoted(table))).sort()).toEqual(values.map((value) => [value, value]).sort());
    expect(existsSync('marker')).toBe(false);
  });

  test('a column of any type is mended, and may be the key, for a client with other settings', async () => {
    const db = await database('id int');
    for (const [index, [type, [usual, odd]]] of Object.entries(server.types).entries()) {
      const table = `t${index}`;
      await db.sql(`create table ${table} (id int, k int, v ${type}, w ${type})`);
      await insert(
        db,
        [
          [1, 1, usual, usual],
          [2, 1, usual, usual],
          [3, 1, odd, odd],
          [3, 2, odd, usual],
        ],
        table,
      );
      const project = projectOn(
        db,
        { usual: dependency('k', 'v') },
        { table, key: ['id', 'w'] },
        { timezone: 'Europe/Prague' },
      );
      const printed = async () =>
        (await db.sql(`select ${type.includes('binary') ? 'hex' : 'concat'}(v) as v from ${table} order by id, k`)).map(
          ({ v }) => v,
        );
      const before = await printed();
      await apply(db, await scriptOf(project), server.elsewhere);
      expect([type, await printed(), await failing(project)]).toEqual([type, before.with(2, before[0]), []]);
    }
  });

  test("a default is of its column's type, and a time is in the source's zone", async () => {
    const db = await database(`id int, n int, paid boolean, day date, at ${server.zoned}`, [
      [1, null, null, null, null],
    ]);
    if (db.type === 'mysql') await db.sql("update t set day = '0000-00-00'");
    const rules = {
      n: required('n', -5),
      paid: required('paid', false),
      day: required('day', '2027-03-01'),
      at: required('at', '2027-07-01 12:00'),
    };
    const project = projectOn(db, rules, {}, { timezone: 'Europe/Prague' });
    await apply(db, await scriptOf(project), server.elsewhere);
    const [[n, paid, day, at]] = await cellsOf(db, `n, paid, concat(day), ${server.epoch}`);
    expect([n, Number(paid), day, Number(at)]).toEqual([-5, 0, '2027-03-01', Date.UTC(2027, 6, 1, 10) / 1000]);
    expect(await failing(projectOn(db, { n: required('n', '1.5') }))).toEqual([
      ['n', expect.stringContaining('must be a valid integer')],
    ]);
  });

  test('a missing or repeated key is never used, even if its twin is outside the filter', async () => {
    const rows = [
      [1, 'a', 'BRNO', 1],
      [1, 'A', 'BRNO', 0],
      [2, null, 'BRNO', 1],
      [3, 'a', 'BRNO', 1],
      [3, 'a', 'BRNO', 2],
      [null, null, 'BRNO', 1],
      [4, 'a', 'BRNO', 1],
      [4, 'a ', 'Zlin', 1],
    ];
    const db = await database(
      `id int, part ${server.loose}, town text, n int, line int`,
      rows.map((row, line) => [...row, line]),
    );
    const script = await scriptOf(projectOn(db, { spelling: SPELLING }, { key: ['id', 'part'], where: 'n = 1' }));
    expect(script).toContain('leaves 2 failing: 2 with a missing or repeated key');
    await apply(db, script);
    expect((await cellsOf(db, 'line, town')).filter(([, town]) => town === 'Brno').map(([line]) => line)).toEqual([
      0, 2, 6,
    ]);
  });

  test('a value that is refused, or a script that is cut short, changes nothing', async () => {
    const db = await database('id int, town varchar(4), land varchar(2)', [
      [1, 'BRNO', 'CZ'],
      [2, 'Brno', null],
    ]);
    const before = await cellsOf(db, '*');
    const script = await scriptOf(projectOn(db, { spelling: SPELLING, filled: required('land', 'Czechia') }));
    expect((await runInClient(db, script)).stderr).toMatch(/too long/);
    await apply(db, script.slice(0, script.lastIndexOf('update ')));
    expect(await cellsOf(db, '*')).toEqual(before);
  });

  test('a view is updated as far as the server lets it, and a key must be there and be of columns', async () => {
    const db = await database('id int, city text', [[1, 'BRNO']]);
    await db.sql('create view v as select id, city as town from t');
    const on = (task) => scriptOf(projectOn(db, { spelling: SPELLING }, { table: 'v', ...task }));
    const script = await on({});
    await apply(db, script);
    expect([script, await cellsOf(db, 'city')]).toEqual([expect.stringContaining('v is a view'), [['Brno']]]);
    await expect(on({ key: [] })).rejects.toThrow('needs a "key"');
    await expect(on({ bind: { id: { sql: 'id + 1' } } })).rejects.toThrow('"id" of the key is not a whole column');
  });

  test('a part is never written over its whole, and guards the row that is mended by it', async () => {
    const db = await database('id int, mail text, firm text, attributes json', [
      [1, 'a@x.cz', 'X', '{"colour":"rd"}'],
      [2, 'b@x.cz', 'X', null],
      [3, 'c@x.cz', 'Y', null],
      [4, 'd@x.cz', 'Z', null],
      [5, 'nonsense', 'Y', null],
    ]);
    const bind = {
      domain: { part: 'domain', of: 'mail', as: 'email' },
      colour: { part: 'colour', of: 'attributes', as: 'json' },
    };
    const rules = { usual: dependency('domain', 'firm'), colours: standard('colour', { red: ['rd'] }) };
    const script = await scriptOf(projectOn(db, rules, { bind }));
    expect(script).toMatch(/firm in 2 rows, and leaves 1 failing[^]*colours is left out: colour is not a whole/);
    await db.sql("update t set mail = 'd@z.cz' where id = 4");
    const before = await cellsOf(db, '*');
    await apply(db, script);
    expect(await cellsOf(db, '*')).toEqual(before.with(2, [3, 'c@x.cz', 'X', null]));

    await expect(scriptOf(projectOn(db, rules, { bind, key: 'domain' }))).rejects.toThrow('is not a whole column');
    const mails = { mails: standard('mail', { 'c@y.cz': ['c@x.cz'] }) };
    const hiding = projectOn(db, mails, { bind }, { fields: { domain: { sensitive: true } } });
    await expect(scriptOf(hiding)).rejects.toThrow('mail is sensitive');
  });

  test('sensitive values are written only when asked for, also where a proposal only rests on them', async () => {
    const db = await database('id int, mail text, town text', [
      [71, 'secret', 'Brno'],
      [72, 'secret', 'Brno'],
      [73, 'secret', 'Bmo'],
    ]);
    const rules = { usual: dependency('mail', 'town'), mails: standard('mail', { private: ['secret'] }) };
    const hiding = (field) => projectOn(db, rules, {}, { fields: { [field]: { sensitive: true } } });
    const script = await scriptOf(hiding('mail'));
    expect(script).toMatch(/mails is left out: mail is sensitive[^]*'Brno'/);
    expect(script).not.toMatch(/secret|private/);
    expect(await scriptOf(hiding('mail'), { reveal: true })).toMatch(/'private'.*'secret'/);
    await expect(scriptOf(hiding('id'))).rejects.toThrow('"id", which is sensitive');
  });
});

test('NaN is never the usual value, and the rows that keep it are counted', async () => {
  const db = await postgresDatabase();
  await db.sql(`create table t (id int, k int, v numeric);
    insert into t values (1, 1, 'NaN'), (2, 1, 'NaN'), (3, 1, 7), (4, 2, 5), (5, 2, 5), (6, 2, 'NaN'), (7, 3, 'NaN')`);
  const script = await scriptOf(projectOn(db, { usual: dependency('k', 'v') }));
  await apply(db, script);
  expect((await cellsOf(db, 'id, v')).map(([, v]) => v).join(' ')).toBe('NaN NaN 7 5 5 5 NaN');
  expect(script).toContain('changes v in 1 row, and leaves');
});

test("PostgreSQL's types that have no equality may be in the key", async () => {
  const db = await postgresDatabase();
  await db.sql(`create type pair as (a int, b text); create table t (x xml, p point, c pair, town text);
    insert into t values ('<a/>', '(1,2)', '(1,)', 'BRNO')`);
  await apply(db, await scriptOf(projectOn(db, { spelling: SPELLING }, { key: ['x', 'p', 'c'] })));
  expect(await cellsOf(db, 'town')).toEqual([['Brno']]);
});

test('a MariaDB with odd modes gets the same repair', async () => {
  const db = await mysqlDatabase('TEST_ODD_MYSQL_URL');
  await db.sql(
    "set sql_mode = ''; create table t (id int primary key, town char(9)); insert into t values (1, ''), (2, 'a\\\\b'), (3, null)",
  );
  const project = projectOn(db, { filled: required('town', '\\'), spelling: standard('town', { "a'b": ['a\\b'] }) });
  await apply(db, await scriptOf(project));
  expect(await cellsOf(db, 'id, town')).toEqual([
    [1, '\\'],
    [2, "a'b"],
    [3, '\\'],
  ]);
});

test('the download is the same script, for those who may see the rows, and is in the audit log', async () => {
  const db = await postgresDatabase();
  await db.sql(
    "create table t (id int, town text, mail text, pay text); insert into t values (1, 'BRNO', 'secret', 'low'), (2, 'BRNO', 'x', 'x')",
  );
  const rules = {
    spelling: SPELLING,
    mails: standard('mail', { private: ['secret'] }),
    pays: standard('pay', { high: ['low'] }, { owner: 'hr' }),
  };
  const owners = { sales: { groups: ['sales'] }, hr: { groups: ['hr'] } };
  const project = projectOn(db, rules, { owner: 'sales' }, { owners, fields: { mail: { sensitive: true } } });
  const daemon = await daemonOn(project);
  await daemon.run('t');
  const { items } = await daemon.get('/api/violations?rule=spelling');
  await daemon.post('/api/violations/accept', {
    ids: [items.find(({ key }) => key.id === '2').id],
    reason: 'Known',
    until: '2099-01-01',
  });

  const { stdout: script } = await project.cli(['repair', 't']);
  expect(script.match(/^update .*/gm)).toEqual([expect.stringMatching(/'Brno', "pay" = 'high' where "id" = 1 /)]);
  const response = await daemon.request('/violations/export.sql?task=t');
  expect([await response.text(), response.headers.get('content-disposition')]).toEqual([
    script,
    'attachment; filename="t.repair.sql"',
  ]);
  expect(await daemon.page('/api/tasks/t/repair')).toBe(script);
  expect(await daemon.page('/api/tasks/t/repair?rule=mails&sensitive=reveal')).toContain("'secret'");
  expect(await daemon.page('/violations')).toContain('With sensitive values');

  const steward = await tokenClient(daemon, 'steward', 'steward', ['sales']);
  expect(await steward.page('/violations')).toMatch(/^(?![^]*With sensitive values)[^]*Download repair script/);
  expect(await steward.answer('GET', '/api/tasks/t/repair')).toMatch(/^200 (?![^]*(low|high|pays|secret))[^]*'Brno'/);
  const others = [
    await tokenClient(daemon, 'viewer', 'viewer', ['sales']),
    await tokenClient(daemon, 'stranger', 'steward', ['hr']),
  ];
  for (const path of ['/api/tasks/t/repair?', '/violations/export.sql?task=t&']) {
    expect(await steward.answer('GET', `${path}sensitive=reveal`)).toMatch(/^403 .*Only an admin/);
    expect(await steward.answer('GET', `${path}rule=pays`)).toMatch(/^404/);
    for (const other of others) expect(await other.answer('GET', path)).toMatch(/^403/);
  }

  const log = await daemon.page('/system/audit');
  for (const line of [
    'Downloaded the repair script for t',
    'Downloaded the repair script of mails for t, with sensitive values',
    'Tried to download the repair script for t, with sensitive values',
  ])
    expect(log).toContain(line);
});
