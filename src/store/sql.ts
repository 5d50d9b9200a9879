import { DefaultNamingStrategy, type EntityManager } from 'typeorm';
import { chunks } from '../support/collections.js';

/** The store, or a transaction on it. */
export type Db = EntityManager;

const snake = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const camel = (name: string): string => name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());

export class SnakeCase extends DefaultNamingStrategy {
  override columnName(property: string): string {
    return snake(property);
  }
}

/** The rows of any statement, with their keys in camel case. */
export async function select<T>(db: Db, sql: string, parameters: unknown[] = []): Promise<T[]> {
  const result = await db.query<object[]>(sql, parameters);
  // TypeORM wraps the rows of an UPDATE or DELETE together with their count.
  const rows = Array.isArray(result[0]) ? (result[0] as object[]) : result;
  const keys = Object.keys(rows[0] ?? {}).map((key) => [key, camel(key)] as const);
  return rows.map((row) => {
    const renamed: Record<string, unknown> = {};
    for (const [key, name] of keys) renamed[name] = (row as Record<string, unknown>)[key];
    return renamed as T;
  });
}

export async function selectOne<T>(db: Db, sql: string, parameters: unknown[] = []): Promise<T | undefined> {
  return (await select<T>(db, sql, parameters))[0];
}

const columnsOf = (rows: object[]): string[] => Object.keys(rows[0] ?? {}).map(snake);

/** Sends the rows in a few batches, each as the JSON in `$1`. */
async function sendAll(db: Db, sql: string, rows: object[]): Promise<void> {
  for (const chunk of chunks(rows, 2000)) {
    const records = chunk.map((row) =>
      Object.fromEntries(Object.entries(row).map(([key, value]) => [snake(key), value as unknown])),
    );
    await db.query(sql, [storable(records)]);
  }
}

/** Inserts many rows with few statements. Every row has the keys of the first. */
export function insertAll(db: Db, table: string, rows: object[], onConflict = ''): Promise<void> {
  const columns = columnsOf(rows).join(', ');
  const given = `json_populate_recordset(null::${table}, $1)`;
  return sendAll(db, `insert into ${table} (${columns}) select ${columns} from ${given} ${onConflict}`, rows);
}

/** Updates many rows by their ids. Every row has the keys of the first. */
export function updateAll(db: Db, table: string, rows: { id: number }[]): Promise<void> {
  const changes = columnsOf(rows).flatMap((column) => (column === 'id' ? [] : `${column} = given.${column}`));
  const given = `json_populate_recordset(null::${table}, $1) given`;
  return sendAll(db, `update ${table} t set ${changes.join(', ')} from ${given} where t.id = given.id`, rows);
}

/** JSON that PostgreSQL takes: it refuses NUL and half of a surrogate pair. */
export function storable(value: unknown): string {
  return JSON.stringify(value, (_, item: unknown) =>
    typeof item === 'string' ? item.toWellFormed().replaceAll('\0', '␀') : item,
  );
}
