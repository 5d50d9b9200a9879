import { readdir, readFile } from 'node:fs/promises';
import type { EntityManager } from 'typeorm';
import { UserError } from '../support/errors.js';
import { SCHEMA } from './schema.js';
import { lock, select, selectOne } from './sql.js';

const FOLDER = new URL('../../migrations/', import.meta.url);

export async function migrationNames(): Promise<string[]> {
  return (await readdir(FOLDER)).filter((name) => name.endsWith('.sql')).sort();
}

/** Undefined for a store that was never set up. */
export async function appliedMigrations(db: EntityManager): Promise<string[] | undefined> {
  const sql = "select 1 from pg_tables where schemaname = current_schema() and tablename = 'migrations'";
  if (!(await selectOne(db, sql))) return undefined;
  return (await select<{ name: string }>(db, 'select name from migrations')).map(({ name }) => name).sort();
}

/** Applies the SQL files that the store has not seen, within the caller's transaction. */
export async function migrate(db: EntityManager, upTo?: string[]): Promise<void> {
  // Replicas that start together take turns.
  await lock(db, 'assay migrations');
  // An account that has been given the schema may lack the right to create one. Reading the catalogue also makes
  // this session notice a schema that was created while it waited.
  if (!(await selectOne(db, 'select 1 from pg_namespace where nspname = current_schema()')))
    await db.query(`create schema ${SCHEMA}`);
  await db.query('create table if not exists migrations (name text primary key)');
  const applied = (await appliedMigrations(db)) ?? [];
  await requireKnown(applied);
  for (const name of (upTo ?? (await migrationNames())).filter((candidate) => !applied.includes(candidate))) {
    await db.query(await readFile(new URL(name, FOLDER), 'utf8'));
    await db.query('insert into migrations values ($1)', [name]);
  }
}

export async function requireKnown(applied: string[]): Promise<void> {
  const known = await migrationNames();
  if (applied.some((name) => !known.includes(name)))
    throw new UserError('The store was written by a newer version of Assay. Upgrade this one, or restore a backup.');
}

/** The store's tables. They go by the migrations, since a store in `public` stands among tables that are not Assay's. */
export async function tableNames(db: EntityManager): Promise<string[]> {
  const names = ['migrations'];
  for (const migration of (await appliedMigrations(db)) ?? []) {
    const text = await readFile(new URL(migration, FOLDER), 'utf8');
    names.push(...(text.match(/(?<=^create table |^alter table \w+ rename to )\w+/gm) ?? []));
  }
  const sql = 'select tablename from pg_tables where schemaname = current_schema() and tablename = any($1) order by 1';
  return (await select<{ tablename: string }>(db, sql, [names])).map(({ tablename }) => tablename);
}
