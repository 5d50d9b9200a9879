import { createReadStream } from 'node:fs';
import { UserError } from '../../support/errors.js';
import { migrate, migrationNames, tableNames } from '../migrate.js';
import { select, selectOne, type Db } from '../sql.js';
import type { Store } from '../store.js';
import { BadBackup, notBackup, readBackup } from './format.js';

/** All or nothing. The rows go into tables of the backup's own version, which are then migrated like any others. */
export async function restoreBackup(store: Store, path: string, replace: boolean): Promise<void> {
  await store
    .transaction((db) => restore(db, path, replace))
    .catch((error: unknown) => {
      throw error instanceof BadBackup
        ? new UserError(`${path} ${error.message}. The store was left as it is.`)
        : error;
    });
}

async function restore(db: Db, path: string, replace: boolean): Promise<void> {
  if (!replace && (await selectOne(db, 'select 1 from runs union all select 1 from definition_versions limit 1'))) {
    throw new UserError(
      'The store is not empty, and was left as it is. Restore into a new one, or pass --replace to discard what it holds.',
    );
  }
  const { heading, batches } = await readBackup(createReadStream(path));
  const known = await migrationNames();
  if (heading.migrations.some((name) => !known.includes(name)))
    throw new UserError(`${path} was written by a newer version of Assay. Upgrade this one.`);
  await db.query(`drop table ${(await tableNames(db)).join(', ')} cascade`);
  await migrate(db, heading.migrations);

  const tables = await tableNames(db);
  await withForeignKeysLast(db, tables, async () => {
    for await (const { table, json } of batches) {
      if (!tables.includes(table)) throw notBackup();
      await db.query(`insert into ${table} select * from json_populate_recordset(null::${table}, $1)`, [json]);
    }
  });
  await continueCounters(db, tables);
  await migrate(db);
  // The old store may have gone on to start these after the backup was made.
  await db.query("update deliveries set state = 'unknown' where at_most_once and state = 'queued'");
}

/** As pg_restore does it. Rows may then come in any order, even if tables refer to each other or to themselves. */
async function withForeignKeysLast(db: Db, tables: string[], load: () => Promise<void>): Promise<void> {
  const keys = await select<{ owner: string; name: string; definition: string }>(
    db,
    `select conrelid::regclass::text as owner, quote_ident(conname) as name, pg_get_constraintdef(oid) as definition
     from pg_constraint where contype = 'f' and conrelid = any($1::regclass[])`,
    [tables],
  );
  for (const { owner, name } of keys) await db.query(`alter table ${owner} drop constraint ${name}`);
  await load();
  for (const { owner, name, definition } of keys)
    await db.query(`alter table ${owner} add constraint ${name} ${definition}`);
}

async function continueCounters(db: Db, tables: string[]): Promise<void> {
  const identities = await select<{ tableName: string; columnName: string }>(
    db,
    `select table_name, column_name from information_schema.columns
     where table_schema = current_schema() and table_name = any($1) and is_identity = 'YES'`,
    [tables],
  );
  for (const { tableName, columnName } of identities) {
    const sql = `select setval(pg_get_serial_sequence($1, $2), max(${columnName})) from ${tableName}`;
    await db.query(sql, [tableName, columnName]);
  }
}
