import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { pipeline, Readable } from 'node:stream';
import { createGunzip, createGzip } from 'node:zlib';
import { codeOf, UserError } from '../support/errors.js';
import { writeAtomically } from '../support/files.js';
import { migrate, migrationNames } from './migrate.js';
import { SCHEMA, select, selectOne, tableNames, type Db } from './sql.js';
import type { Store } from './store.js';

// A backup is gzipped text: this heading, then lines of a table's name, a tab and a JSON array of its rows, then END.
interface Heading {
  format: 'assay-backup';
  migrations: string[];
}
const END = 'end';
const ROWS_A_LINE = 1000;

export function writeBackup(store: Store, path: string): Promise<void> {
  return store.snapshot((db) =>
    writeAtomically(
      path,
      pipeline(Readable.from(linesOf(db)), createGzip(), () => undefined),
      0o600,
    ),
  );
}

async function* linesOf(db: Db): AsyncGenerator<string> {
  const migrations = (await select<{ name: string }>(db, 'select name from migrations order by 1')).map(
    ({ name }) => name,
  );
  yield `${JSON.stringify({ format: 'assay-backup', migrations } satisfies Heading)}\n`;
  for (const table of (await tableNames(db)).filter((name) => name !== 'migrations')) {
    await db.query(`declare backup cursor for select row_to_json(t)::text as json from ${table} t`);
    for (let rows; (rows = await select<{ json: string }>(db, `fetch ${ROWS_A_LINE} from backup`)).length;) {
      yield `${table}\t[${rows
        .map(({ json }) => json)
        .join(',')
        .replace(/[\r\n]/g, ' ')}]\n`;
    }
    await db.query('close backup');
  }
  yield `${END}\n`;
}

/** All or nothing. The rows go into tables of the backup's own version, which are then migrated like any others. */
export function restoreBackup(store: Store, path: string, replace: boolean): Promise<void> {
  return store.transaction(async (db) => {
    if (!replace && (await selectOne(db, 'select 1 from runs union all select 1 from definition_versions limit 1'))) {
      throw new UserError(
        'The store is not empty, and was left as it is. Restore into a new one, or pass --replace to discard what it holds.',
      );
    }
    const lines = linesIn(path);
    const { migrations } = headingOf((await lines.next()).value ?? '', path);
    const known = await migrationNames();
    if (migrations.some((name) => !known.includes(name)))
      throw new UserError(`${path} was written by a newer version of Assay. Upgrade this one.`);
    await db.query(`drop table ${(await tableNames(db)).join(', ')} cascade`);
    await migrate(db, migrations);

    const tables = await tableNames(db);
    let isWhole = false;
    for await (const line of lines) {
      const table = tables.find((name) => line.startsWith(`${name}\t`));
      if (table)
        await db.query(`insert into ${table} select * from json_populate_recordset(null::${table}, $1)`, [
          line.slice(table.length + 1),
        ]);
      else if (line !== END) throw notBackup(path);
      isWhole = line === END;
    }
    if (!isWhole) throw notBackup(path);
    await continueCounters(db);
    await migrate(db);
    // The old store may have gone on to start these after the backup was made.
    await db.query("update deliveries set state = 'unknown' where at_most_once and state = 'queued'");
  });
}

const notBackup = (path: string): UserError =>
  new UserError(`${path} is cut short, or is not an Assay backup. The store was left as it is.`);

async function* linesIn(path: string): AsyncGenerator<string, undefined> {
  try {
    yield* createInterface({ input: pipeline(createReadStream(path), createGunzip(), () => undefined) });
  } catch (error) {
    throw codeOf(error).startsWith('Z_') ? notBackup(path) : error;
  }
}

function headingOf(line: string, path: string): Heading {
  if (!line.startsWith('{"format":"assay-backup"')) throw notBackup(path);
  return JSON.parse(line) as Heading;
}

async function continueCounters(db: Db): Promise<void> {
  const identities =
    "select table_name, column_name from information_schema.columns where table_schema = $1 and is_identity = 'YES'";
  for (const { tableName, columnName } of await select<{ tableName: string; columnName: string }>(db, identities, [
    SCHEMA,
  ])) {
    await db.query(`select setval(pg_get_serial_sequence($1, $2), max(${columnName})) from ${tableName}`, [
      tableName,
      columnName,
    ]);
  }
}
