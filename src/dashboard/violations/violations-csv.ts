import type { ViolationRow } from '../../monitor/violations/dto.js';
import { csvLines } from '../../support/csv.js';

const inWords = (cells: Record<string, string | null>): string =>
  Object.entries(cells)
    .map(([name, value]) => `${name}: ${value ?? ''}`)
    .join('; ');

const AFTER_KEY = 'state fields proposed first_seen last_seen fixed_at accepted_until accepted_by reason assignee';

function cellsOf(row: ViolationRow, keyNames: string[]): (string | null | undefined)[] {
  const { _proposed: proposed, ...fields } = row.fields;
  const key = keyNames.map((name) => (Object.hasOwn(row.key, name) ? row.key[name] : null));
  const times = [row.firstSeen, row.lastSeen, row.fixedAt].map((time) => time?.toISOString());
  // One that has ended says nothing of the row as it is now.
  const acceptance =
    row.state === 'accepted' ? [row.acceptedUntil?.toISOString(), row.acceptedBy, row.reason] : [null, null, null];
  const finding = [row.state, inWords(fields), proposed];
  return [row.task, row.rule, row.group, ...key, ...finding, ...times, ...acceptance, row.assignee];
}

/** Each part of a key has a column, which is empty for the tasks that lack it. */
export async function* violationsCsv(
  keyNames: string[],
  batches: AsyncIterable<ViolationRow[]>,
): AsyncGenerator<string> {
  yield csvLines([['task', 'rule', 'group', ...keyNames.map((name) => `key_${name}`), ...AFTER_KEY.split(' ')]]);
  for await (const batch of batches) yield csvLines(batch.map((row) => cellsOf(row, keyNames)));
}
