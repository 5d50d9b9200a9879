import { Denied } from '../../sources/faults.js';
import type { Writer } from '../../sources/source.js';
import { BEGIN, deleteFrom, insertInto, ROLLBACK } from '../../sql/changes.js';
import { nameParts, qualifiedName } from '../../sql/dialect.js';
import { predicate, sql, type Relation } from '../../sql/sql.js';
import { DAY } from '../../support/time.js';

const RECEIPTS = 'assay_writes';
const KEPT_FOR = 90 * DAY;
const HAS_ID = predicate`id = ?`;

/**
 * Begins the transaction of an append with a receipt for it, so that both are committed or neither is. An account that
 * may not keep receipts gets a plain transaction.
 */
export async function beginOnce(writer: Writer, table: string, id: string): Promise<'begun' | 'blind' | 'done'> {
  const receipts = await receiptsBeside(writer, table);
  if (receipts) {
    await dropExpired(writer, receipts).catch((error: unknown) => error instanceof Denied || Promise.reject(error));
    await writer.execute(BEGIN);
    try {
      // The key makes it wait for an earlier attempt whose commit is still on its way.
      await writer.execute(insertInto(receipts, [sql`id`, sql`written_at`]), [id, timeAgo(writer, 0)]);
      return 'begun';
    } catch (error) {
      await writer.execute(ROLLBACK);
      if (!(error instanceof Denied)) {
        if ((await writer.execute(writer.dialect.select({ from: receipts, where: HAS_ID }), [id])).length)
          return 'done';
        throw error;
      }
    }
  }
  await writer.execute(BEGIN);
  return 'blind';
}

async function receiptsBeside(writer: Writer, table: string): Promise<Relation | undefined> {
  const schema = nameParts(table).slice(0, -1);
  const name = [...schema.map((part) => `"${part}"`), RECEIPTS].join('.');
  if (!(await writer.describe(name))) {
    const columns = sql`id varchar(32) primary key, written_at ${writer.types.timestamp} not null`;
    // Another run may create it at the same moment, so what counts is whether it is there afterwards.
    await writer.create(name, columns, 'Keeps Assay from appending rows twice').catch(() => undefined);
    if (!(await writer.describe(name))) return undefined;
  }
  return qualifiedName(writer.dialect, name);
}

/** By key, since in MySQL a delete that scans would wait for every append in progress. */
async function dropExpired(writer: Writer, receipts: Relation): Promise<void> {
  const where = predicate`written_at < ?`;
  const expired = writer.dialect.select({ columns: [sql`id`], from: receipts, where, limit: 100 });
  for (const id of await writer.execute(expired, [timeAgo(writer, KEPT_FOR)]))
    await writer.execute(deleteFrom(receipts, HAS_ID), id);
}

const timeAgo = (writer: Writer, span: number): string | null =>
  writer.parameter(new Date(Date.now() - span).toISOString(), 'timestamp');
