import { setImmediate } from 'node:timers/promises';
import { expressionsOf, readFrom, type SelectedColumn } from '../../metrics/row-set.js';
import type { FailingRows } from '../../rules/kind.js';
import type { Row } from '../../sources/source.js';
import { withinPatternLimit } from '../../sql/pattern-limit.js';
import { ALWAYS, and, bracketed, or, when } from '../../sql/predicate.js';
import type { Predicate } from '../../sql/sql.js';
import { chunks, distinct, groupBy } from '../../support/collections.js';

/** The rule's own fields that are not already part of the key. */
export const ownFields = ({ own, rows }: FailingRows): SelectedColumn[] =>
  own.filter(({ sql }) => !rows.key.some((column) => column.sql === sql));

/** What is read of a failing row, for samples and the ledger. */
export function evidenceColumns(failing: FailingRows): SelectedColumn[] {
  const { rows, proposed } = failing;
  return [...rows.groups, ...rows.key, ...ownFields(failing), ...(proposed ? [proposed] : [])];
}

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

/** Shares out rules on the same rows, where they have more patterns than one statement should hold. */
export const inOneStatement = <T extends { failing: FailingRows }>(rules: T[]): [T, ...T[]][] =>
  rules[0]
    ? withinPatternLimit(rules[0].failing.rows.source.dialect, rules, ({ failing }) => [
        failing.rows.where,
        failsInScan(failing),
        ...expressionsOf(evidenceColumns(failing)),
      ])
    : [];

/** Someone who wants some cells of one rule's failing rows. */
export interface FailingRowConsumer {
  failing: FailingRows;
  columns: SelectedColumn[];
  /** How many rows fail, and how many of them are wanted. */
  failed: number;
  wanted: number;
  /** All of them, if they have been read already. */
  known?: Row[];
  take(cells: Row): void;
}

const BETWEEN_PAUSES = 2000;

/**
 * Gives each consumer its rows. Rules on the same table that want all of theirs share one scan; one that wants only a
 * few gets its own, which can stop early, and so does one with a join, which could cost the others their parallel plan.
 * Returns the consumers whose scan failed.
 */
export async function readFailingRows(consumers: FailingRowConsumer[]): Promise<Map<FailingRowConsumer, unknown>> {
  const faults = new Map<FailingRowConsumer, unknown>();
  for (const { known = [], wanted, take } of consumers)
    for (const batch of chunks(known.slice(0, wanted), BETWEEN_PAUSES)) {
      for (const row of batch) take([...row]);
      await setImmediate();
    }
  const waiting = consumers.filter(({ wanted, known }) => wanted && !known);
  const bySource = [...groupBy(waiting, ({ failing }) => failing.rows.source).values()];
  const reading = bySource
    .flatMap((some) => [...groupBy(some, scanOf).values()])
    .flatMap(inOneStatement)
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
