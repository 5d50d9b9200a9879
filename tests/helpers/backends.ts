import { DuckDBInstance } from '@duckdb/node-api';
import { stringify } from 'csv-stringify/sync';
import { singleQuoted } from '../../src/sql/dialect.js';
import { chunks } from '../../src/support/collections.js';
import { odbcMariadb, odbcPostgres, odbcSqlite } from './odbc.js';
import { named, Project } from './project.js';
import { mysqlDatabase, postgresDatabase, trinoSchema } from './servers.js';
import { onS3, onSftp } from './storage-backends.js';

/** Columns are `name` for text, or `name:type`. Every value is given as text, or null. */
export interface TableData {
  columns: string[];
  rows: unknown[][];
}

const partsOf = (column) => ({ name: column.replace(/:\w+$/, ''), type: /:(\w+)$/.exec(column)?.[1] ?? 'text' });
const quoted = (name, quote = '"') => quote + name + quote;
const asJson = (rows) => JSON.stringify(rows.map((row) => row.map((cell) => cell?.toString() ?? null)));
let tableCount = 0;

const csv = {
  name: 'CSV',
  open: async () => ({
    source: { type: 'files', path: '.' },
    async create({ columns, rows }: TableData, project: Project) {
      const name = `t${++tableCount}.csv`;
      // A row number keeps a row of NULLs from being an empty line.
      const header = ['line', ...columns.map((column) => partsOf(column).name)];
      project.write({
        [name]: stringify([header, ...rows.map((row, index) => [index + 1, ...row.map((cell) => cell?.toString())])]),
      });
      return name;
    },
  }),
};

function server(name, connect, types, slot, quote = '"') {
  return {
    name,
    async open() {
      const { sql, ...source } = await connect();
      return {
        source,
        async create({ columns, rows }: TableData) {
          const table = `t${++tableCount}`;
          const definitions = columns
            .map(partsOf)
            .map((column) => `${quoted(column.name, quote)} ${types[column.type]}`);
          await sql(`create table ${table} (${definitions.join(', ')})`);
          for (let start = 0; start < rows.length; start += 2000) {
            const chunk = rows.slice(start, start + 2000);
            const slots = chunk.map(
              (row, line) => `(${row.map((_, index) => slot(line * row.length + index + 1)).join(', ')})`,
            );
            await sql(
              `insert into ${table} values ${slots.join(', ')}`,
              chunk.flat().map((cell) => cell?.toString() ?? null),
            );
          }
          return table;
        },
      };
    },
  };
}

const COMMON_TYPES = {
  text: 'text',
  integer: 'bigint',
  number: 'decimal(38, 9)',
  double: 'double precision',
  date: 'date',
};
const postgres = server(
  'PostgreSQL',
  postgresDatabase,
  { ...COMMON_TYPES, timestamp: 'timestamp' },
  (position) => `$${position}`,
);

const mariadb = server('MariaDB', mysqlDatabase, { ...COMMON_TYPES, timestamp: 'datetime(6)' }, () => '?', '`');

const TIMED_TYPES = { ...COMMON_TYPES, timestamp: 'timestamp' };
const odbc = [
  server('PostgreSQL through ODBC', odbcPostgres, TIMED_TYPES, (position) => `$${position}`),
  server('MariaDB through ODBC', odbcMariadb, { ...COMMON_TYPES, timestamp: 'datetime(6)' }, () => '?', '`'),
  // SQLite would make a binary fraction of a decimal, unless its type names text.
  server('SQLite through ODBC', odbcSqlite, { ...TIMED_TYPES, number: 'decimal text' }, () => '?'),
];

const TRINO_TYPES = { ...COMMON_TYPES, text: 'varchar', timestamp: 'timestamp(6)' };
const trino = {
  name: 'Trino',
  async open() {
    const { sql, ...source } = await trinoSchema();
    // Trino takes seconds to plan a long VALUES list, so the rows go as JSON.
    async function create({ columns, rows }: TableData) {
      const table = `t${++tableCount}`;
      const cells = columns
        .map(partsOf)
        .map(({ name, type }, index) => `cast(cells[${index + 1}] as ${TRINO_TYPES[type]}) as ${quoted(name)}`);
      const select = (some) =>
        `select ${cells} from unnest(cast(json_parse(${singleQuoted(asJson(some))}) as array(array(varchar)))) t(cells)`;
      await sql(`create table ${table} as ${select(rows.slice(0, 5000))}`);
      for (const some of chunks(rows.slice(5000), 5000)) await sql(`insert into ${table} ${select(some)}`);
      return table;
    }
    return { source, create };
  },
};

const DUCK_TYPES = { ...COMMON_TYPES, timestamp: 'timestamp' };

export async function writeParquet(path, select) {
  const instance = await DuckDBInstance.create();
  await (await instance.connect()).run(`copy (${select}) to '${path}' (format parquet)`);
  instance.closeSync();
}

const parquet = {
  name: 'Parquet',
  open: async () => ({
    source: { type: 'files', path: '.' },
    async create({ columns, rows }: TableData, project: Project) {
      const name = `t${++tableCount}.parquet`;
      project.write({ rows: asJson(rows) });
      const cells = columns
        .map(partsOf)
        .map(({ name, type }, index) => `cast(cells[${index + 1}] as ${DUCK_TYPES[type]}) as "${name}"`);
      await writeParquet(
        project.path(name),
        `select ${cells} from (select unnest(from_json(content, '[["varchar"]]')) as cells from read_text('${project.path('rows')}'))`,
      );
      return name;
    },
  }),
};

/** With Node alone the contract runs on files; the server suite runs it on the databases. */
export const BACKENDS = {
  core: [csv, parquet],
  servers: [postgres, mariadb],
  trino: [trino],
  odbc,
  storage: [onS3(parquet), onSftp(csv)],
}[SUITE];

/** Declares the tests of `body` once for each backend. It gets a function that checks rules against a table. */
export function onEveryBackend(body) {
  describe.each(BACKENDS)('on $name', (backend) => {
    let opened;
    beforeAll(async () => void (opened = await backend.open()));

    async function prepare(table: TableData, rules, { others = {}, task = {}, source = {}, ...rest } = {}) {
      const project = new Project();
      const names = {};
      for (const [alias, other] of Object.entries(others)) names[alias] = await opened.create(other, project);
      const own = await opened.create(table, project);
      return project.write({
        'assay.yaml': {
          ...rest,
          sources: { data: { ...opened.source, ...source }, ...(rest as { sources?: object }).sources },
          tasks: {
            t: {
              source: 'data',
              table: own,
              rules: named(typeof rules === 'function' ? rules(names) : rules),
              ...task,
            },
          },
        },
      });
    }
    body(async (table, rules, more?) => (await prepare(table, rules, more)).evaluate(), prepare);
  });
}

export const column = (name, ...values): TableData => ({ columns: [name], rows: values.map((value) => [value]) });
