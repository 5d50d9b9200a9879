import { Denied } from '../../sources/faults.js';
import type { Writer } from '../../sources/source.js';
import { nameParts, qualifiedName } from '../../sql/dialect.js';
import { DAY } from '../../support/time.js';

const RECEIPTS = 'assay_writes';
const KEPT_FOR = 90 * DAY;

/**
 * Begins the transaction of an append with a receipt for it, so that both are committed or neither is. Returns false
 * if that append has been made before. An account that may not keep receipts gets a plain transaction.
 */
export async function beginOnce(writer: Writer, table: string, id: string): Promise<boolean> {
  const receipts = await receiptsBeside(writer, table);
  if (receipts) {
    await dropExpired(writer, receipts).catch((error: unknown) => error instanceof Denied || Promise.reject(error));
    await writer.execute('begin');
    try {
      // The key makes it wait for an earlier attempt whose commit is still on its way.
      await writer.execute(`insert into ${receipts} (id, written_at) values (?, ?)`, [id, timeAgo(writer, 0)]);
      return true;
    } catch (error) {
      await writer.execute('rollback');
      if (!(error instanceof Denied)) {
        if ((await writer.execute(`select 1 from ${receipts} where id = ?`, [id])).length) return false;
        throw error;
      }
    }
  }
  await writer.execute('begin');
  return true;
}

async function receiptsBeside(writer: Writer, table: string): Promise<string | undefined> {
  const schema = nameParts(table).slice(0, -1);
  const name = [...schema.map((part) => `"${part}"`), RECEIPTS].join('.');
  if (!(await writer.describe(name))) {
    const columns = `id varchar(32) primary key, written_at ${writer.types.timestamp} not null`;
    // Another run may create it at the same moment, so what counts is whether it is there afterwards.
    await writer.create(name, columns, 'Keeps Assay from appending rows twice').catch(() => undefined);
    if (!(await writer.describe(name))) return undefined;
  }
  return qualifiedName(writer.dialect, name);
}

/** By key, since in MySQL a delete that scans would wait for every append in progress. */
async function dropExpired(writer: Writer, receipts: string): Promise<void> {
  const expired = await writer.execute(`select id from ${receipts} where written_at < ? limit 100`, [
    timeAgo(writer, KEPT_FOR),
  ]);
  for (const id of expired) await writer.execute(`delete from ${receipts} where id = ?`, id);
}

const timeAgo = (writer: Writer, span: number): string | null =>
  writer.parameter(new Date(Date.now() - span).toISOString(), 'timestamp');
