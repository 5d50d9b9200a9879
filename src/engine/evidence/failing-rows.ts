import { expressionsOf, readFrom, type SelectedColumn } from '../../metrics/row-set.js';
import type { FailingRows } from '../../rules/kind.js';
import type { Row } from '../../sources/source.js';
import { ALWAYS, and, bracketed, or, when } from '../../sql/predicate.js';
import type { Predicate } from '../../sql/sql.js';
import { distinct, groupBy } from '../../support/collections.js';

/** Streams some columns of the rows that fail. */
export function listFailing(
  failing: FailingRows,
  columns: SelectedColumn[],
  limit?: number,
  signal?: AbortSignal,
): AsyncIterable<Row[]> {
  const { rows, joins, condition, order } = failing;
  return readFrom(
    rows,
    { columns: expressionsOf(columns), joins, where: condition, orderBy: order && [order], limit },
    signal,
  );
}

/** The condition for a failing row, in a scan that rules with other filters share. */
export const failsInScan = ({ rows, condition }: FailingRows): Predicate => bracketed(and(rows.filter, condition));

/** Someone who wants some cells of one rule's failing rows. */
export interface FailingRowConsumer {
  failing: FailingRows;
  columns: SelectedColumn[];
  /** How many rows fail, and how many of them are wanted. */
  failed: number;
  wanted: number;
  take(cells: Row): void;
}

/**
 * Gives each consumer its rows. Rules on the same table that want all of theirs share one scan; one that wants only a
 * few gets its own, which can stop early, and so does one with a join, which could cost the others their parallel plan.
 * Returns the consumers whose scan failed.
 */
export async function readFailingRows(consumers: FailingRowConsumer[]): Promise<Map<FailingRowConsumer, unknown>> {
  const faults = new Map<FailingRowConsumer, unknown>();
  const waiting = consumers.filter(({ wanted }) => wanted);
  const bySource = [...groupBy(waiting, ({ failing }) => failing.rows.source).values()];
  const reading = bySource
    .flatMap((some) => [...groupBy(some, scanOf).values()])
    .map((scan) => read(scan).catch((error: unknown) => scan.forEach((consumer) => faults.set(consumer, error))));
  await Promise.all(reading);
  return faults;
}

function scanOf(consumer: FailingRowConsumer): unknown {
  const { rows, joins, order } = consumer.failing;
  return consumer.wanted >= consumer.failed && !order ? JSON.stringify([rows.from, joins, rows.where]) : consumer;
}

async function read(scan: FailingRowConsumer[]): Promise<void> {
  const [{ failing, columns, wanted, failed, take }] = scan as [FailingRowConsumer];

  if (scan.length === 1) {
    // Not limited to the count: rows may have come since, and one left out would look fixed.
    for await (const batch of listFailing(failing, columns, wanted < failed ? wanted : undefined))
      batch.forEach((row) => take(row));
    return;
  }

  const conditions = scan.map((one) => failsInScan(one.failing));
  const selected = distinct(scan.flatMap((one) => expressionsOf(one.columns)));
  const takers = scan.map((one) => ({ ...one, positions: one.columns.map(({ sql }) => selected.indexOf(sql)) }));
  const list = [...selected, ...conditions.map((condition) => when(condition, 1))];
  const select = { columns: list, joins: failing.joins, where: or(...conditions) };
  for await (const batch of readFrom({ ...failing.rows, filter: ALWAYS }, select)) {
    for (const row of batch)
      for (const [index, { take, positions }] of takers.entries())
        if (row[selected.length + index]) take(positions.map((position) => row[position] ?? null));
  }
}
