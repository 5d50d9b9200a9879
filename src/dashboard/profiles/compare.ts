import type { ColumnProfile, Profile } from '../../profiling/profile/profile.js';
import { readable } from '../../rules/set-rule.js';
import { distinct } from '../../support/collections.js';
import { percent } from '../../support/wording.js';

export interface Difference {
  column: string;
  what: string;
  before: string;
  after: string;
}

const FIGURES: Record<string, (column: ColumnProfile) => string | number | null | undefined> = {
  type: ({ type }) => type,
  missing: ({ missing, count }) => `${percent((100 * missing) / (count || 1))}%`,
  'not of the type': ({ invalid }) => invalid,
  'different values': (column) => column.distinct,
  lowest: ({ min }) => min,
  highest: ({ max }) => max,
  mean: ({ mean }) => mean && Number(mean.toPrecision(4)),
  median: ({ percentiles }) => percentiles?.p50,
  outliers: ({ outliers }) => outliers,
  'commonest value': ({ commonest }) => commonest[0]?.value,
  'commonest pattern': ({ patterns }) => patterns.byWord[0]?.value,
};

/** Every figure that differs between two profiles of a table. */
export function compareProfiles(before: Profile, after: Profile): Difference[] {
  const shown = (value: string | number | null | undefined): string =>
    value === null || value === undefined ? '–' : readable(value);
  const differences = distinct([...after.columns, ...before.columns].map(({ name }) => name)).flatMap((column) => {
    const [then, now] = [before, after].map(({ columns }) => columns.find(({ name }) => name === column));
    if (!then || !now)
      return { column, what: 'the column', before: then ? 'there' : 'absent', after: now ? 'there' : 'absent' };
    return Object.entries(FIGURES).map(([what, figureOf]) => ({
      column,
      what,
      before: shown(figureOf(then)),
      after: shown(figureOf(now)),
    }));
  });
  return [
    { column: 'The whole table', what: 'rows', before: shown(before.rows), after: shown(after.rows) },
    ...differences,
  ].filter((one) => one.before !== one.after);
}
