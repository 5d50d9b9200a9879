import { aliased, rowsIn, type SelectedColumn } from '../../metrics/row-set.js';
import type { FailingRows } from '../../rules/kind.js';
import type { Row } from '../../sources/source.js';
import { and, or, when, whereClause } from '../../sql/dialect.js';
import { distinct, groupBy } from '../../support/collections.js';

export function failingSql(
  { rows, joins, condition, order }: FailingRows,
  columns: Pick<SelectedColumn, 'sql'>[],
): string {
  return `select ${aliased(
    columns.map(({ sql }) => sql),
    'c',
  ).join(', ')}\nfrom ${rowsIn(rows, condition, joins)}${order ? `\norder by ${order}` : ''}`;
}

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
  const sharesScan = ({ failing, wanted, failed }: FailingRowConsumer): boolean => wanted >= failed && !failing.order;
  const bySource = groupBy(
    consumers.filter(({ wanted }) => wanted),
    ({ failing }) => failing.rows.source,
  );
  const scans = [...bySource.values()].flatMap((some) => [
    ...groupBy(some, (one) =>
      sharesScan(one) ? `${one.failing.rows.from}${one.failing.joins} ${one.failing.rows.where}` : one,
    ).values(),
  ]);
  await Promise.all(
    scans.map((scan) => read(scan).catch((error: unknown) => scan.forEach((consumer) => faults.set(consumer, error)))),
  );
  return faults;
}

async function read(scan: FailingRowConsumer[]): Promise<void> {
  const [{ failing, columns: cells, wanted, failed, take }] = scan as [FailingRowConsumer];
  const { source, from, where } = failing.rows;
  if (scan.length === 1) {
    // Not limited to the count: rows may have come since, and one left out would look fixed.
    for await (const batch of source.query(failingSql(failing, cells) + (wanted < failed ? `\nlimit ${wanted}` : '')))
      batch.forEach((row) => take(row));
    return;
  }

  const conditions = scan.map((one) => `(${and(one.failing.rows.filter, one.failing.condition)})`);
  const selected = distinct(scan.flatMap((one) => one.columns.map(({ sql }) => sql)));
  const positions = scan.map((one) => one.columns.map(({ sql }) => selected.indexOf(sql)));

  const list = aliased([...selected, ...conditions.map((condition) => when(condition, '1'))], 'c');
  for await (const batch of source.query(
    `select ${list.join(', ')}\nfrom ${from}${failing.joins}${whereClause(and(where, or(...conditions)))}`,
  )) {
    for (const row of batch) {
      scan.forEach(
        (consumer, index) =>
          row[selected.length + index] &&
          consumer.take((positions[index] ?? []).map((position) => row[position] ?? null)),
      );
    }
  }
}
