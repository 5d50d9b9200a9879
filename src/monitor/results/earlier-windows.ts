import type { Outcome } from '../../actions/notice.js';
import type { Incident } from '../../events/entities.js';
import { select, type Db } from '../../store/sql.js';
import { sum } from '../../support/collections.js';
import { plural } from '../../support/wording.js';

/** A clean window says nothing of those before it, so a recovery says what is left there. `own` is this run's results. */
export async function remainingNote(
  db: Db,
  { checkId, label }: Incident,
  recovery: Outcome,
  own: Outcome[],
): Promise<string> {
  const stored = await select<{ window: string; failed: number }>(
    db,
    `select distinct on (window_start) window_start as window, failed - coalesce(accepted, 0) as failed from results
     where check_id = $1 and label = $2 and window_start is not null and failed is not null order by window_start, id desc`,
    [checkId, label],
  );
  const fresh = own.filter(
    ({ rule, group, failed }) => rule === recovery.rule && group === recovery.group && failed !== null,
  );
  const latest = new Map([...stored, ...fresh].map(({ window, failed }) => [window ?? '', failed ?? 0]));
  const earlier = [...latest].filter(
    ([window, failed]) => failed && Date.parse(window) < Date.parse(recovery.window ?? ''),
  );
  const rows = sum(earlier.map(([, failed]) => failed));
  return rows
    ? `${plural(rows, 'violation remains', 'violations remain')} in ${plural(earlier.length, 'earlier window')}.`
    : 'No violations remain in earlier windows.';
}
