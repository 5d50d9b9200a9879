import { isNumeric } from '../../fields/field-sql.js';
import type { ColumnProfile, Counted, Profile } from '../../profiling/profile/profile.js';
import { readable } from '../../rules/set-rule.js';
import { distinct, sum } from '../../support/collections.js';
import { grouped, percent } from '../../support/wording.js';

interface Shift {
  what: string;
  before: string;
  after: string;
}

export interface Difference extends Shift {
  column: string;
}

interface Occurrence {
  least: number;
  most: number;
  rows: number;
  text: string;
}

const NONE = '–';

const figure = (value?: string | number | null): string =>
  value === null || value === undefined ? NONE : readable(value);
const rounded = (value?: number): string => figure(value && Number(value.toPrecision(4)));
const shareOf = (count: number, all: number): string => `${percent((100 * count) / (all || 1))}%`;
const withShare = (count: number, all: number): string => (count ? `${grouped(count)} (${shareOf(count, all)})` : '0');

/** Text stays as it is, however much it looks like a number. */
const extreme = (value: ColumnProfile['min'], { type }: ColumnProfile): string =>
  isNumeric(type) ? figure(value) : (value ?? NONE);

const FIGURES: Record<string, (column: ColumnProfile) => string> = {
  type: ({ type }) => type,
  'looks like': ({ meaning }) => meaning ?? NONE,
  missing: ({ missing, count }) => withShare(missing, count),
  'disguised as missing': ({ disguised }) => figure(sum(disguised.map(({ count }) => count))),
  'not of the type': ({ invalid }) => figure(invalid),
  'different values': (column) => figure(column.distinct),
  lowest: (column) => extreme(column.min, column),
  highest: (column) => extreme(column.max, column),
  mean: ({ mean }) => rounded(mean),
  deviation: ({ deviation }) => rounded(deviation),
  'lower quartile': ({ percentiles }) => figure(percentiles?.p25),
  median: ({ percentiles }) => figure(percentiles?.p50),
  'upper quartile': ({ percentiles }) => figure(percentiles?.p75),
  outliers: ({ outliers }) => figure(outliers),
  'commonest value': ({ commonest }) => commonest[0]?.value ?? NONE,
  'commonest pattern': ({ patterns }) => patterns.byWord[0]?.value ?? NONE,
};

const LISTS: Record<string, (column: ColumnProfile) => Counted[]> = {
  value: ({ commonest }) => commonest,
  pattern: ({ patterns }) => patterns.byCharacter,
};

/** How often a value occurs. A profile lists only the commonest, so for another there is just a limit. */
function countOf(value: string, list: Counted[], { count: rows, missing }: ColumnProfile): Occurrence {
  const unlisted = rows - missing - sum(list.map(({ count }) => count));
  const listed = list.find((one) => one.value === value)?.count;
  const most = listed ?? Math.max(0, Math.min(unlisted, list.at(-1)?.count ?? unlisted));
  const least = listed ?? 0;
  return { least, most, rows, text: least === most ? withShare(most, rows) : `at most ${grouped(most)}` };
}

/** The values and patterns that have become more or less common. Growing with the table is no shift. */
function shiftsOf(then: ColumnProfile, now: ColumnProfile): Shift[] {
  return Object.entries(LISTS).flatMap(([noun, listOf]) =>
    distinct([...listOf(now), ...listOf(then)].map(({ value }) => value)).flatMap((value) => {
      const [a, b] = [countOf(value, listOf(then), then), countOf(value, listOf(now), now)];
      const isApart = a.least * b.rows > b.most * a.rows || b.least * a.rows > a.most * b.rows;
      const isVisible = a.rows === b.rows || shareOf(a.most, a.rows) !== shareOf(b.most, b.rows);
      return isApart && isVisible ? { what: `rows with the ${noun} ${value}`, before: a.text, after: b.text } : [];
    }),
  );
}

function compareColumns(then?: ColumnProfile, now?: ColumnProfile): Shift[] {
  if (!then || !now)
    return [{ what: 'the column', before: then ? 'there' : 'absent', after: now ? 'there' : 'absent' }];
  const figures = Object.entries(FIGURES).map(([what, of]) => ({ what, before: of(then), after: of(now) }));
  return [...figures, ...shiftsOf(then, now)];
}

/** Every figure that differs between two profiles of a table. */
export function compareProfiles(before: Profile, after: Profile): Difference[] {
  const differences = distinct([...after.columns, ...before.columns].map(({ name }) => name)).flatMap((column) => {
    const [then, now] = [before, after].map(({ columns }) => columns.find(({ name }) => name === column));
    return compareColumns(then, now).map((shift) => ({ column, ...shift }));
  });
  return [
    { column: 'The whole table', what: 'rows', before: figure(before.rows), after: figure(after.rows) },
    ...differences,
  ].filter((one) => one.before !== one.after);
}
