import type { ViolationRow } from '../../monitor/violations/dto.js';
import { csvLines } from '../../support/csv.js';

const inWords = (cells: Record<string, string | null>): string =>
  Object.entries(cells)
    .map(([name, value]) => `${name}: ${value ?? ''}`)
    .join('; ');

const HEADER =
  'task rule group key state fields proposed first_seen last_seen fixed_at accepted_until accepted_by reason assignee';

function cellsOf({ fields: { _proposed: proposed, ...fields }, ...row }: ViolationRow): (string | null | undefined)[] {
  const times = [row.firstSeen, row.lastSeen, row.fixedAt, row.acceptedUntil].map((time) => time?.toISOString());
  const finding = [Object.values(row.key).join(', '), row.state, inWords(fields), proposed];
  return [row.task, row.rule, row.group, ...finding, ...times, row.acceptedBy, row.reason, row.assignee];
}

export async function* violationsCsv(batches: AsyncIterable<ViolationRow[]>): AsyncGenerator<string> {
  yield csvLines([HEADER.split(' ')]);
  for await (const batch of batches) yield csvLines(batch.map(cellsOf));
}
