import { writeParquet } from './backends.js';
import { odbcMariadb, odbcPostgres, odbcSqlite } from './odbc.js';
import { mysqlDatabase, postgresDatabase, trinoSchema } from './servers.js';

/** A type, two values of it as SQL, and a condition on `$` that the first meets and the second does not. */
type Example = [type: string, first: string, second: string, condition?: string];

const numbers = (...types): Example[] => types.map((type) => [type, '9', '10', '$ < 10']);
const texts = (...types): Example[] => types.map((type) => [type, "'a'", "'b'", "$ < 'b'"]);
const times = (...types): Example[] =>
  types.map((type) => [type, "'2027-03-09 23:00:00'", "'2027-03-10 01:00:00'", "$ < date '2027-03-10'"]);
const [UUID_A, UUID_B] = ["'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'", "'b0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'"];
const DATE: Example = ['date', "'2027-03-09'", "'2027-03-10'", "$ < date '2027-03-10'"];

const ranges = (range, multirange, low, high): Example[] => [
  [range, `'[${low},${high})'`, `'[${high},)'`, 'not upper_inf($)'],
  [multirange, `'{[${low},${high})}'`, `'{[${high},)}'`, 'not upper_inf($)'],
];
const references = (type, first, second): Example => [type, `'${first}'`, `'${second}'`, `$ = '${first}'::${type}`];

const POSTGRES: Example[] = [
  ...numbers('smallint', 'integer', 'bigint', 'numeric', 'numeric(12, 2)', 'real', 'double precision', 'oid'),
  ...texts('text', 'varchar(9)', 'char(3)', 'name', '"char"'),
  ...times('timestamp', 'timestamptz'),
  DATE,
  ['date', "'infinity'", "'2027-03-10'", "$ > date '2030-01-01'"],
  ['boolean', 'true', 'false', '$'],
  ['money', '9', '10', "$ < '10' and $ < 10::money and $ = c"],
  ['time', "'08:00'", "'10:00'", "$ < '9:00'"],
  ['timetz', "'10:00+03'", "'09:00+00'", "$ < '08:00+00'"],
  ['interval', "'1 day'", "'10 days'", "$ < '2 days'"],
  ['uuid', UUID_A, UUID_B, `$ = ${UUID_A.toUpperCase()}`],
  ['bytea', "'\\x00ff'", "'\\x01'", 'length($) = 2'],
  ['bit(3)', "b'101'", "b'010'", "$ & b'100' = b'100'"],
  ['varbit', "b'101'", "b'01'", 'get_bit($, 0) = 1'],
  ['inet', "'10.0.0.9'", "'10.0.1.10'", "$ << '10.0.0.0/24'"],
  ['cidr', "'10.0.0.0/8'", "'11.0.0.0/8'", "$ >> '10.1.1.1'"],
  ['macaddr', "'08:00:2b:01:02:03'", "'09:00:2b:01:02:03'", "$ = '0800.2B01.0203'"],
  ['macaddr8', "'08:00:2b:01:02:03:04:05'", "'09:00:2b:01:02:03:04:05'", "$ = '08-00-2B-01-02-03-04-05'"],
  ['json', `'{"a": 1}'`, `'{"a": 2}'`, "$->>'a' = '1'"],
  ['jsonb', `'{"a": 1}'`, `'{"a": 2}'`, `$ @> '{"a": 1.0}' and $['a'] = '1'`],
  ['jsonpath', "'$.a'", "'$.b'", `'{"a": 1}'::jsonb @? $`],
  ['xml', "'<a/>'", "'<b/>'", "xpath_exists('/a', $)"],
  ['point', "'(1,1)'", "'(9,9)'", "$ <@ circle '<(0,0),2>'"],
  ['line', "'{0,-1,1}'", "'{1,-1,0}'", 'ishorizontal($)'],
  ['lseg', "'[(0,0),(1,0)]'", "'[(0,0),(9,0)]'", 'length($) < 2'],
  ['box', "'((0,0),(1,1))'", "'((0,0),(9,9))'", 'area($) < 2'],
  ['path', "'[(0,0),(1,1)]'", "'((0,0),(1,1),(1,0))'", 'isopen($)'],
  ['polygon', "'((0,0),(1,1),(1,0))'", "'((0,0),(0,1),(1,1),(1,0))'", 'npoints($) = 3'],
  ['circle', "'<(0,0),1>'", "'<(0,0),9>'", 'radius($) < 2'],
  ['tsvector', "'cat'", "'dog'", "$ @@ 'cat'::tsquery"],
  ['tsquery', "'cat'", "'cat & dog'", 'numnode($) = 1'],
  ...ranges('int4range', 'int4multirange', 1, 5),
  ...ranges('int8range', 'int8multirange', 1, 5),
  ...ranges('numrange', 'nummultirange', 1, 5),
  ...ranges('daterange', 'datemultirange', '2027-01-01', '2027-02-01'),
  ...ranges('tsrange', 'tsmultirange', '2027-01-01', '2027-02-01'),
  ...ranges('tstzrange', 'tstzmultirange', '2027-01-01', '2027-02-01'),
  ['pg_lsn', "'9/0'", "'10/0'", "$ < '10/0'"],
  ['pg_snapshot', "'9:20:'", "'10:20:'", "pg_snapshot_xmin($) = '9'"],
  ['txid_snapshot', "'9:20:'", "'10:20:'", 'txid_snapshot_xmin($) = 9'],
  ['tid', "'(9,1)'", "'(10,1)'", "$ < '(10,0)'"],
  ...['xid', 'xid8', 'cid'].map((type) => references(type, 9, 10)),
  references('regclass', 'pg_class', 'pg_type'),
  references('regtype', 'int4', 'text'),
  references('regproc', 'now', 'pi'),
  references('regprocedure', 'now()', 'pi()'),
  references('regoper', '||/', '|/'),
  references('regoperator', '+(int,int)', '-(int,int)'),
  references('regconfig', 'english', 'simple'),
  references('regdictionary', 'english_stem', 'simple'),
  references('regnamespace', 'public', 'pg_catalog'),
  references('regrole', 'pg_monitor', 'pg_signal_backend'),
  references('regcollation', '"C"', '"POSIX"'),
  ['refcursor', "'a'", "'b'", "$::text = 'a'"],
  ['aclitem', "'pg_monitor=r/pg_monitor'", "'pg_monitor=w/pg_monitor'", "$ = 'pg_monitor=r/pg_monitor'"],
  ['integer[]', "'{1,2}'", "'{1}'", 'cardinality($) = 2 and $[2] = 2'],
  ['json[]', `array['1'::json]`, `array['1'::json, '2']`, 'cardinality($) = 1'],
  ['numeric[]', "'{1.5}'", "'{2}'", '1.50 = any($)'],
  ['level', "'high'", "'low'", "$ >= 'medium'"],
  ['pair', 'row(9, null)', 'row(10, 1)', '($).x < 10'],
  ['brief', "'1 day'", "'10 days'", "$ < '2 days'"],
];

/** Types that only the server's own catalogue holds. */
export const INTERNAL_TO_POSTGRES = /^(pg_(node_tree|ndistinct|dependencies|mcv_list|brin_\w+)|gtsvector)$/;

const shapes = (...pairs): Example[] =>
  pairs.map(([type, text]) => [
    type,
    `st_geomfromtext('${text}')`,
    `st_geomfromtext('${text.replaceAll('1', '9')}')`,
    "mbrwithin($, st_geomfromtext('polygon((-1 -1, 2 -1, 2 2, -1 2, -1 -1))'))",
  ]);

const MARIADB: Example[] = [
  ...numbers(
    'tinyint',
    'smallint',
    'mediumint',
    'int',
    'bigint unsigned',
    'decimal(12, 2)',
    'float',
    'double',
    'bit(4)',
  ),
  ...texts('char(3)', 'varchar(9)', 'tinytext', 'text', 'mediumtext', 'longtext'),
  ...texts('binary(1)', 'varbinary(9)', 'tinyblob', 'blob', 'mediumblob', 'longblob'),
  ...times('datetime(6)', 'timestamp null'),
  DATE,
  ['boolean', 'true', 'false', '$'],
  ['year', '1999', '2027', '$ < 2000'],
  ['time(3)', "'-02:00'", "'100:00'", "$ < time '9:00'"],
  ["enum('low', 'medium', 'high')", "'high'", "'low'", "$ + 0 = 3 and $ = 'high'"],
  ["set('a', 'b')", "'a,b'", "'a'", "$ & 2 and find_in_set('b', $)"],
  ['json', `'{"a": 1}'`, `'{"a": 2}'`, "json_value($, '$.a') = 1"],
  ['uuid', UUID_A, UUID_B, `$ = ${UUID_A.toUpperCase()}`],
  ['inet4', "'10.0.0.9'", "'10.0.0.10'", "$ < '10.0.0.10'"],
  ['inet6', "'::9'", "'::10'", "$ < '0::10'"],
  ...shapes(
    ['geometry', 'point(1 1)'],
    ['point', 'point(1 1)'],
    ['linestring', 'linestring(0 0, 1 1)'],
    ['polygon', 'polygon((0 0, 1 0, 1 1, 0 0))'],
    ['multipoint', 'multipoint(1 1)'],
    ['multilinestring', 'multilinestring((0 0, 1 1))'],
    ['multipolygon', 'multipolygon(((0 0, 1 0, 1 1, 0 0)))'],
    ['geometrycollection', 'geometrycollection(point(1 1))'],
  ),
];

const PARQUET: Example[] = [
  ...numbers('tinyint', 'smallint', 'integer', 'bigint', 'utinyint', 'usmallint', 'uinteger', 'ubigint'),
  ...numbers('float', 'double', 'decimal(4, 1)', 'decimal(18, 2)', 'decimal(38, 9)'),
  ...texts('varchar', "enum('a', 'b')"),
  ...times('timestamp', 'timestamp_ms', 'timestamptz'),
  DATE,
  ...['timestamp_ns', 'timestamptz_ns'].map((type): Example => [
    type,
    "'2027-03-09 23:59:59.999999998'",
    "'2027-03-09 23:59:59.999999999'",
    "$ < '2027-03-09 23:59:59.999999999' and $ = c",
  ]),
  ['boolean', 'true', 'false', '$'],
  ...['time', 'time_ns'].map((type): Example => [type, "'08:00:00'", "'10:00:00'", "$ < '9:00:00'"]),
  ['timetz', "'08:00:00+00'", "'10:00:00+00'", "$ < '9:00:00+00'"],
  ['interval', "'1 day'", "'10 days'", "$ < '2 days'"],
  ['uuid', UUID_A, UUID_B, `$ = ${UUID_A.toUpperCase()}`],
  ['blob', "'\\x00\\xFF'", "'a'", 'octet_length($) = 2'],
  ['json', `'{"a": 1}'`, `'{"a": 2}'`, "($->>'a') = '1'"],
  ['varchar[]', "['a', 'b']", "['a, b']", "len($) = 2 and $[2] = 'b'"],
  ['map(varchar, integer)', "map {'a': 9}", "map {'a': 10}", "$['a'] < 10"],
  ['struct(x integer)', '{x: 9}', '{x: 10}', '($).x < 10'],
  ['variant', "'a'", '9', "nullif(variant_typeof($), 'VARIANT_NULL') = 'VARCHAR'"],
  ['geometry', "'point(1 1)'", "'point(9 9)'", "st_astext($) = 'POINT (1 1)'"],
];

const TRINO: Example[] = [
  ...numbers('tinyint', 'smallint', 'integer', 'bigint', 'decimal(12, 2)', 'real', 'double'),
  ...texts('varchar', 'char(3)'),
  ...times('timestamp(9)', 'timestamp(3) with time zone'),
  DATE,
  ['boolean', 'true', 'false', '$'],
  ['time(0)', "'08:00:00'", "'10:00:00'", "$ < time '09:00:00'"],
  ['time(0) with time zone', "'10:00:00+03:00'", "'09:00:00+00:00'", "$ < time '08:00:00+00:00'"],
  ['interval day to second', "interval '1' day", "interval '10' day", "$ < interval '2' day"],
  ['interval year to month', "interval '1' year", "interval '10' year", "$ < interval '2' year"],
  ['uuid', UUID_A, UUID_B, `$ = uuid ${UUID_A}`],
  ['ipaddress', "'10.0.0.9'", "'10.0.0.10'", "$ < ipaddress '10.0.0.10'"],
  ['varbinary', "x'00ff'", "x'01'", 'length($) = 2'],
  ['json', `json '{"a": 1}'`, `json '{"a": 2}'`, "json_extract_scalar($, '$.a') = '1'"],
  ['array(varchar)', "array['a', 'b']", "array['a']", 'cardinality($) = 2'],
  ['array(date)', "array[date '2027-01-01']", 'array[]', 'cardinality($) = 1'],
  ['array(uuid)', `array[uuid ${UUID_A}]`, 'array[]', 'cardinality($) = 1'],
  ['map(varchar, integer)', "map(array['a'], array[9])", "map(array['a'], array[10])", "$['a'] < 10"],
  ['row(x integer)', 'row(9)', 'row(10)', '($).x < 10'],
];

let count = 0;

function onServer(name, examples, connect, { setUp = '', isCast = false } = {}) {
  async function open() {
    const { sql, ...source } = await connect();
    if (setUp) await sql(setUp);
    async function create(type, values) {
      const table = `typed${++count}`;
      await sql(`create table ${table} (c ${type})`);
      await sql(
        `insert into ${table} values ${values.map((one) => `(${isCast ? `row(cast(${one} as ${type}))` : one})`)}`,
      );
      return table;
    }
    return { source, sql, create };
  }
  return { name, examples, open };
}

const USER_TYPES = `create type level as enum ('low', 'medium', 'high'); create type pair as (x int, y int);
  create domain brief as interval`;

/** Through ODBC a condition is in DuckDB's SQL, so that of a type which it lacks is left out. */
function throughOdbc(examples: Example[]): Example[] {
  const isCommon = (condition) => /^\$( < (10|'b'|date '[-\d]+'))?$/.test(condition);
  return examples.map(([type, first, second, condition]) => [
    type,
    first,
    second,
    isCommon(condition) && !type.startsWith('bit') ? condition : undefined,
  ]);
}

const SQLITE: Example[] = [
  ...numbers('integer', 'bigint', 'numeric', 'decimal(12, 2)', 'real', 'double'),
  ...texts('text', 'varchar(9)', 'char(3)', ''),
  ...times('timestamp', 'datetime'),
  ['timestamp(9)', "'2027-03-09 23:00:00'", "'2027-03-10 01:00:00'", "$ < '2027-03-10'"],
  DATE,
  ['boolean', 'true', 'false', '$'],
  ['blob', "x'00ff'", "x'01'", 'octet_length($) = 2'],
];

export const TYPED = {
  odbc: [
    onServer('PostgreSQL through ODBC', throughOdbc(POSTGRES), odbcPostgres, { setUp: USER_TYPES }),
    onServer('MariaDB through ODBC', throughOdbc(MARIADB), odbcMariadb),
    onServer('SQLite through ODBC', SQLITE, odbcSqlite),
  ],
  postgres: onServer('PostgreSQL', POSTGRES, postgresDatabase, { setUp: USER_TYPES }),
  mariadb: onServer('MariaDB', MARIADB, mysqlDatabase),
  trino: onServer('Trino', TRINO, trinoSchema, { isCast: true }),
  parquet: {
    name: 'Parquet',
    examples: PARQUET,
    open: async () => ({
      source: { type: 'files', path: '.' },
      async create(type, values, project) {
        const name = `typed${++count}.parquet`;
        const rows = values.map((one) => `select cast(${one} as ${type}) as c`);
        await writeParquet(project.path(name), rows.join(' union all '));
        return name;
      },
    }),
  },
};
