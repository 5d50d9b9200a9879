import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { UserError } from '../../support/errors.js';
import { writeChecked } from '../../support/files.js';
import { appliedMigrations, requireKnown, tableNames } from '../migrate.js';
import { select, type Db } from '../sql.js';
import { BadBackup, END, readBackup, type Heading } from './format.js';

type Snapshot = (work: (db: Db) => Promise<void>) => Promise<void>;

const ROWS_A_LINE = 1000;
const BINARY_ROWS_A_LINE = 4;
const BINARY_TABLES = `select table_name from information_schema.columns
  where table_schema = current_schema() and data_type = 'bytea'`;

/** The snapshot ends before the file is checked: a server does not let a transaction idle for that long. */
export async function writeBackup(snapshot: Snapshot, path: string): Promise<void> {
  // Whoever reads the stream gets its error.
  const gzip = createGzip().on('error', () => undefined);
  const reading = snapshot((db) => pipeline(linesOf(db), gzip)).catch((error: Error) => void gzip.destroy(error));
  try {
    await saveBackup(path, gzip);
  } finally {
    gzip.destroy();
    await reading;
  }
}

/** The file appears only once it has been read back, and found to hold every row that the store counted. */
export async function saveBackup(path: string, content: AsyncIterable<Uint8Array>): Promise<void> {
  async function check(file: Readable): Promise<void> {
    for await (const _ of (await readBackup(file)).batches);
  }
  await writeChecked(path, content, check).catch((error: unknown) => {
    throw error instanceof BadBackup ? new UserError(`The backup ${error.message}. Nothing was written.`) : error;
  });
}

async function headingOf(db: Db): Promise<Required<Heading>> {
  const migrations = await appliedMigrations(db);
  if (!migrations) throw new UserError('The database holds no Assay store. Check ASSAY_DATABASE_URL and --data-dir.');
  await requireKnown(migrations);
  const rows: Record<string, number> = {};
  for (const table of (await tableNames(db)).filter((name) => name !== 'migrations'))
    for (const { count } of await select<{ count: number }>(db, `select count(*) from ${table}`)) rows[table] = count;
  return { format: 'assay-backup', migrations, rows };
}

async function* linesOf(db: Db): AsyncGenerator<string> {
  const heading = await headingOf(db);
  yield `${JSON.stringify(heading)}\n`;
  const binary = await select<{ tableName: string }>(db, BINARY_TABLES);
  for (const table of Object.keys(heading.rows)) {
    // Such a row may hold megabytes.
    const count = binary.some(({ tableName }) => tableName === table) ? BINARY_ROWS_A_LINE : ROWS_A_LINE;
    await db.query(`declare backup cursor for select row_to_json(t)::text as json from ${table} t`);
    for (let rows; (rows = await select<{ json: string }>(db, `fetch ${count} from backup`)).length;) {
      const list = rows.map(({ json }) => json).join(',');
      yield `${table}\t[${oneLine(list)}]\n`;
    }
    await db.query('close backup');
  }
  yield `${END}\n`;
}

/** A `json` column keeps its line breaks, and PostgreSQL leaves Unicode's two separators, at which a reader may split. */
const oneLine = (json: string): string =>
  json.replace(/[\r\n]/g, ' ').replace(/[\u2028\u2029]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);
