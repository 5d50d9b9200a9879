import { BEGIN } from '../../sql/changes.js';
import { qualifiedName, singleQuoted } from '../../sql/dialect.js';
import { joined, sql, statement } from '../../sql/sql.js';
import { faultSince } from '../server/statement.js';
import type { Row, SourceSettings, Writer } from '../source.js';
import { cancelAndHangUp, connect, localSettings, statementFault } from './connection.js';
import { postgresDialect as dialect } from './dialect.js';

export async function openPostgresWriter(url: string, settings: SourceSettings): Promise<Writer> {
  const client = await connect(url, settings);
  const { signal } = settings;
  const hangUp = (): void => void cancelAndHangUp(client);
  signal.addEventListener('abort', hangUp);

  const execute: Writer['execute'] = async (own, values = []) => {
    signal.throwIfAborted();
    let position = 0;
    // The server does not notice a client that has gone while it waits for a lock, so it needs a limit of its own.
    const limited = (): string => {
      if (own === BEGIN) return `${own}; ${localSettings(settings)}`;
      return /^(create|alter) /.test(own) ? `${localSettings(settings)}; ${own}` : own;
    };
    const text = values.length
      ? own.replace(/"[^"]*"|\?/g, (token) => (token === '?' ? `$${++position}` : token))
      : limited();
    const start = performance.now();
    try {
      return (await client.query<Row>({ text, values, rowMode: 'array' })).rows;
    } catch (error) {
      throw faultSince(start, statementFault(error, settings));
    }
  };

  return {
    dialect,
    types: {
      text: sql`text`,
      integer: sql`bigint`,
      number: sql`numeric`,
      boolean: sql`boolean`,
      date: sql`date`,
      timestamp: sql`timestamptz`,
    },
    merging: {
      keyText: () => sql`text`,
      lock: (table) => [statement`lock table ${table} in exclusive mode`],
      temporary: (name, shape) => statement`create temporary table ${name} on commit drop as ${shape}`,
      analyze: (name) => statement`analyze ${name}`,
      updateFrom: (table, rows, columns, where) =>
        statement`update ${table} _t set ${joined(columns.map((name) => sql`${name} = _s.${name}`))} from ${rows} _s where ${where}`,
      deleteUsing: (table, rows, where) => statement`delete from ${table} _t using ${rows} _s where ${where}`,
    },
    parameter: (value) => value && value.replaceAll('\0', '␀'),
    execute,
    async describe(table) {
      const rows = await execute(
        statement`select attname, obj_description(attrelid, 'pg_class') from pg_attribute
         where attrelid = to_regclass(?) and attnum > 0 and not attisdropped order by attnum`,
        [qualifiedName(dialect, table)],
      );
      return rows.length ? { columns: rows.map(([name]) => String(name)), comment: rows[0]?.[1] ?? '' } : undefined;
    },
    async create(table, columnDefinitions, comment) {
      const name = qualifiedName(dialect, table);
      // Where every table is published, rows cannot be deleted from one that has no identity.
      await execute(
        statement`create table ${name} (${columnDefinitions}); alter table ${name} replica identity full;
         comment on table ${name} is ${singleQuoted(comment)}`,
      );
    },
    index: (table, column) =>
      execute(statement`create index on ${qualifiedName(dialect, table)} (${dialect.name(column)})`),
    close: () => client.end().finally(() => signal.removeEventListener('abort', hangUp)),
  };
}
