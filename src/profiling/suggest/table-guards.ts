import { plural } from '../../support/wording.js';
import { isAmount } from './amounts.js';
import type { Rhythm } from './rhythm.js';
import type { Column, Draft } from './suggestion.js';

/** In a smaller table, a few rows are a large share, and the smallest may double in an ordinary day. */
const FEWEST_ROWS = 20;
const MAY_DOUBLE = 4;
/** In a window with fewer rows, means and shares swing too much. */
const STEADY_ROWS = 30;
const MOST_OF_A_KIND = 3;

/** What every table gets. */
export function basicDrafts(rows: number): Draft[] {
  const change = { kind: 'change', metric: 'row_count' };
  return [
    {
      label: 'columns_stay',
      rule: { kind: 'schema' },
      reason: 'It tells when a column goes, comes or changes its type.',
    },
    rows < FEWEST_ROWS
      ? {
          label: 'rows_stay',
          rule: { ...change, maxDecrease: '40%', maxIncrease: rows < MAY_DOUBLE ? undefined : '90%' },
          reason: 'It tells when a small table has halved, or doubled.',
        }
      : {
          label: 'size_steady',
          rule: { ...change, maxDecrease: '10%', maxIncrease: '75%' },
          reason: 'It tells when rows have gone, or the table was loaded twice.',
        },
  ];
}

export function freshnessDraft(
  field: string,
  { mostDays, usualDays, isOnBusinessDays }: Rhythm,
  holidays?: string,
): Draft {
  const unit = isOnBusinessDays ? 'business day' : 'day';
  return {
    label: 'fresh',
    rule: {
      kind: 'freshness',
      field,
      maxAge: `${mostDays}d`,
      ...(isOnBusinessDays && { businessDays: true, holidays }),
    },
    reason:
      usualDays === 1 ? `Rows come every ${unit}.` : `Up to ${plural(usualDays, unit)} have passed without new rows.`,
  };
}

/** For a task with windows, which have about `typicalRows`. */
export function anomalyDrafts(columns: Column[], typicalRows: number, holidays?: string): Draft[] {
  const draft = (label: string, metric: string, reason: string, column?: Column): Draft => ({
    label,
    rule: { kind: 'anomaly', metric, field: column?.profile.name, sensitivity: 'low', holidays },
    reason,
  });
  const steady = typicalRows >= STEADY_ROWS ? columns : [];
  const gappy = steady.filter(({ profile: { missing, count } }) => missing > count / 200 && missing < 0.9 * count);
  // Money is what slips by a unit or a sign, and it tends to come last.
  const amounts = steady
    .filter((one) => isAmount(one) && !one.profile.isPersonal && !one.profile.invalid && one.profile.distinct > 10)
    .sort((a, b) => Number(a.profile.type === 'number') - Number(b.profile.type === 'number'));
  return [
    draft('volume', 'row_count', 'It learns how many rows a window usually has.'),
    ...gappy
      .slice(0, MOST_OF_A_KIND)
      .map((one) => draft('missing_share', 'null_percent', 'It learns how many rows usually lack a value.', one)),
    ...amounts
      .slice(-MOST_OF_A_KIND)
      .map((one) =>
        draft('usual_size', 'median', 'It learns the usual amount, which a slipped unit or sign moves.', one),
      ),
  ];
}
