import type { Outcome } from '../../actions/notice.js';
import { sum } from '../../support/collections.js';
import { plural } from '../../support/wording.js';

/** A clean window says nothing of those before it, so a recovery says what is left there. `own` is this run's results. */
export function remainingNote(stored: Pick<Outcome, 'window' | 'failed'>[], recovery: Outcome, own: Outcome[]): string {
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
