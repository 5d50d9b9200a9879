import { DefaultNamingStrategy, type EntityManager } from 'typeorm';

/** The store, or a transaction on it. */
export type Db = EntityManager;

/** Those of the repositories that this process has loaded. */
export const ENTITIES: (new () => object)[] = [];

export const snake = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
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

export async function selectOne<T>(db: Db, sql: string): Promise<T | undefined> {
  return (await select<T>(db, sql))[0];
}

/** Makes other transactions that ask for the same name wait until this one ends. */
export async function lock(db: Db, name: string): Promise<void> {
  await db.query('select pg_advisory_xact_lock(hashtext($1))', [name]);
}

/** JSON that PostgreSQL takes: it refuses NUL and half of a surrogate pair. */
export function storable(value: unknown): string {
  return JSON.stringify(value, (_, item: unknown) =>
    typeof item === 'string' ? item.toWellFormed().replaceAll('\0', '␀') : item,
  );
}

/** A pattern for `~` that finds the text in any case. `lower` and `~*` know only the letters of the store's locale. */
export function inAnyCase(text: string): string {
  const patternOf = (letter: string): string => {
    const cases = new Set([letter, letter.toLowerCase(), letter.toUpperCase()].filter((one) => [...one].length === 1));
    return cases.size > 1 ? `[${[...cases].join('')}]` : letter.replace(/[\\^$.*+?()[\]{}|]/, '\\$&');
  };
  // Nothing that is searched is longer, and the store refuses a huge pattern.
  return [...text].slice(0, 500).map(patternOf).join('');
}
