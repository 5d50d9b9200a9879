import type { Socket } from 'node:net';
import { DateTime } from 'luxon';
import type { Connection } from 'mysql2';
import { nameParts, qualifiedName } from '../../sql/dialect.js';
import { joined, sql, statement, type Sql, type Statement } from '../../sql/sql.js';
import { Exact, NUMBER } from '../../support/exact.js';
import { faultSince } from '../server/statement.js';
import type { Row, SourceSettings, Writer } from '../source.js';
import { connect, rowsOf, sessionSettings, statementFault, traitsOf } from './connection.js';
import { mysqlDialect } from './dialect.js';

/** From a server that is set to refuse tables without one. */
const NEEDS_PRIMARY_KEY = [1173, 3750];
/** A key may have 3,072 bytes, and a character takes four. */
const KEY_CHARACTERS = 760;
const [PRECISION, SCALE] = [65, 25];

/** A mean may lose its last digits, but no number may lose those that a binary fraction has. */
function keepsNumber(value: string): boolean {
  if (!NUMBER.test(value)) return true;
  const number = new Exact(value);
  return number.e < PRECISION - SCALE && (number.decimalPlaces() <= SCALE || number.e >= 15 - SCALE);
}

export async function openMysqlWriter(url: string, settings: SourceSettings): Promise<Writer> {
  const connection = await connect(url, settings);
  const { signal } = settings;
  // The driver's own destroy() only half closes, and leaves a statement in progress waiting for good.
  const hangUp = (): void => void (connection as Connection & { stream: Socket }).stream.destroy();
  const close = async (): Promise<void> => {
    signal.removeEventListener('abort', hangUp);
    hangUp();
  };
  signal.addEventListener('abort', hangUp);
  try {
    signal.throwIfAborted();
    return { ...(await writerOn(connection, settings)), close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function writerOn(connection: Connection, settings: SourceSettings): Promise<Omit<Writer, 'close'>> {
  const traits = await traitsOf(connection, settings);
  const dialect = mysqlDialect(traits, settings.timezone);

  // The driver's own quoting ignores NO_BACKSLASH_ESCAPES, and takes a ? in a column's name for a parameter.
  const execute: Writer['execute'] = async (own, values = []) => {
    let position = 0;
    const literal = (value: string | null = null): string => (value === null ? 'null' : dialect.text(value));
    const text = values.length
      ? own.replace(/`[^`]*`|\?/g, (token) => (token === '?' ? literal(values[position++]) : token))
      : own;
    const start = performance.now();
    return rowsOf(connection, text).catch((error: unknown) =>
      Promise.reject(faultSince(start, statementFault(error, settings))),
    );
  };
  // Strict, so that a value which does not fit is refused and not cut.
  await execute(sessionSettings({ ...traits, modes: [...traits.modes, 'STRICT_ALL_TABLES'] }, settings));

  return {
    dialect,
    types: {
      text: sql`longtext`,
      integer: sql`bigint`,
      number: sql`decimal(${PRECISION}, ${SCALE})`,
      boolean: sql`boolean`,
      date: sql`date`,
      timestamp: sql`datetime(6)`,
    },
    merging: {
      keepsNumber,
      keyText: (parts) =>
        sql`varchar(${Math.floor(KEY_CHARACTERS / parts)}) collate ${traits.isMariaDb ? sql`utf8mb4_nopad_bin` : sql`utf8mb4_0900_bin`}`,
      // Two can lock the rows of an empty table at once, and would then wait for each other to insert.
      lock: (table) => [
        statement`select get_lock(sha2(concat_ws('.', database(), ${dialect.text(table)}), 224), ${Math.ceil(settings.timeout / 1000)})`,
        statement`select count(*) from ${table} for update`,
      ],
      // Some servers refuse any table without a primary key.
      temporary: (name, shape) =>
        statement`create temporary table ${name} (_assay_place bigint auto_increment primary key) as ${shape}`,
      updateFrom: (table, rows, columns, where) =>
        statement`update ${rows} _s join ${table} _t set ${joined(columns.map((name) => sql`_t.${name} = _s.${name}`))} where ${where}`,
      deleteUsing: (table, rows, where) => statement`delete _t from ${rows} _s join ${table} _t where ${where}`,
    },
    parameter(value, type) {
      if (value === null || (type !== 'boolean' && type !== 'timestamp')) return value;
      if (type === 'boolean') return value === 'true' ? '1' : '0';
      const time = DateTime.fromISO(value, { zone: settings.timezone });
      return time.isValid ? time.toFormat('yyyy-MM-dd HH:mm:ss') + (/\.\d+/.exec(value)?.[0] ?? '') : value;
    },
    execute,
    async describe(table) {
      const [name = '', schema = null] = nameParts(table).reverse();
      const isIt = sql`table_schema = coalesce(?, database()) and table_name = ?`;
      const ask = (select: Statement): Promise<Row[]> => execute(select, [schema, name]);
      const columns = await ask(
        statement`select column_name from information_schema.columns where ${isIt} order by ordinal_position`,
      );
      const [[comment] = []] = await ask(statement`select table_comment from information_schema.tables where ${isIt}`);
      return columns.length ? { columns: columns.flat().map(String), comment: comment ?? '' } : undefined;
    },
    async create(table, columnDefinitions, comment) {
      const create = (columns: Sql): Promise<unknown> =>
        execute(
          statement`create table ${qualifiedName(dialect, table)} (${columns}) engine InnoDB character set utf8mb4 comment ${dialect.text(comment)}`,
        );
      await create(columnDefinitions).catch((error: Error) => {
        if (!NEEDS_PRIMARY_KEY.includes((error.cause as { errno?: number } | undefined)?.errno ?? 0)) throw error;
        return create(sql`${columnDefinitions}, _assay_row bigint invisible auto_increment primary key`);
      });
    },
    index: (table, column) =>
      execute(statement`alter table ${qualifiedName(dialect, table)} add index (${dialect.name(column)}(36))`),
  };
}
