import type { Partition } from '../../definitions/partition.js';
import { rowsIn } from '../../metrics/row-set.js';
import type { Listing } from '../../rules/listing.js';
import type { Measured } from '../../sources/scan.js';
import type { Row } from '../../sources/source.js';
import { ALWAYS, and, bracketed } from '../../sql/predicate.js';
import type { MeasuredCheck } from '../measure/measure-task.js';
import { groupCondition } from './group-condition.js';
import { SelectWriter } from './select-writer.js';

/** In characters: of one statement, and of all that one check stores in a scan. */
const LONGEST = 50_000;
const BUDGET = 1_000_000;

/** Pure. The statement for each of these groups of one window, for as long as there is room. The worst come first. */
export function rowsSqlOf(check: MeasuredCheck, partition: Partition, faulty: Measured[]): Map<Measured, string> {
  const statements = new Map<Measured, string>();
  let room = BUDGET / check.partitions.length;
  for (const group of faulty.toSorted((a, b) => Number(b.values.failed) - Number(a.values.failed))) {
    if (room <= 0) break;
    const text = statementOf(check, partition, group.labels);
    if (!text) continue;
    room -= text.length;
    if (text.length <= LONGEST) statements.set(group, text);
  }
  return statements;
}

function statementOf(
  { plan: { failing }, rows: all }: MeasuredCheck,
  partition: Partition,
  labels: Row,
): string | undefined {
  // Files and copies are in Assay's own database, which has no client.
  const client = failing?.rows.source.dialect.client;
  if (!failing?.list || !client) return undefined;
  const group = groupCondition(all.groupFields, labels, all.source, client);
  if (!group) return undefined;

  const writer = new SelectWriter(all.table, client);
  const where = writer.condition(and(all.whereIn?.(partition) ?? all.where, all.filter));
  const inWindow = { ...all, where: where === ALWAYS ? where : bracketed(where), filter: ALWAYS, groups: [] };
  const rows = { ...inWindow, filter: group };
  const listing: Listing = {
    client,
    rows,
    inWindow,
    select: (select) => writer.select(select),
    where: (condition, joins) => writer.select({ ...rowsIn(rows, condition), joins }),
  };
  return writer.finished(failing.list(listing));
}
