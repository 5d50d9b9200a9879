import { isTemporal } from '../../fields/field-sql.js';
import { DAY } from '../../support/time.js';
import { percent } from '../../support/wording.js';
import { spaced } from '../profile/meaning.js';
import { commonest, tallied } from '../profile/profile.js';
import { fitsInSql } from './names.js';
import type { Column, Draft, Learning } from './suggestion.js';

/** What a zero becomes in Unix, in databases and in spreadsheets. */
const DEFAULTS = ['1970-01-01', '1969-12-31', '1900-01-01', '1899-12-30', '1899-12-31', '1753-01-01', '0001-01-01'];
const AFTER_DEFAULTS = '1971-01-01';
/** Dates from before this may well go back further. */
const MODERN = Date.UTC(1990, 0);
const FEWEST_ROWS = 30;
const SLIPS = 0.005;
const MOST_COLUMNS = 10;

const dayOf = (time: number): number => Math.floor(time / DAY);
const DEFAULT_DAYS = new Map(DEFAULTS.map((date) => [dayOf(Date.parse(date)), date]));
const isReal = (time: number): boolean => Number.isFinite(time) && !DEFAULT_DAYS.has(dayOf(time));
const isBirth = ({ profile }: Column): boolean => /birth|(^| )(dob|born)/.test(spaced(profile.name));
const holdsDates = ({ profile: { type, invalid } }: Column): boolean => isTemporal(type) && !invalid;

export function defaultDateDraft(column: Column): Draft | undefined {
  const { name: field } = column.profile;
  const real = column.numbers.filter(isReal);
  if (!holdsDates(column) || real.length < FEWEST_ROWS / 6) return undefined;
  if (!isBirth(column) && real.every((time) => time >= MODERN)) {
    const reason = 'A date before 1971 would be a default, such as 1970-01-01.';
    return { label: 'no_default_date', rule: { kind: 'range', field, min: AFTER_DEFAULTS }, reason };
  }
  // Among old dates, a default shows only by being far commoner than any other.
  const days = tallied(column.numbers.filter(Number.isFinite).map((time) => [String(dayOf(time)), 1]));
  const [top, next] = commonest(days, 2);
  const date = DEFAULT_DAYS.get(Number(top?.value));
  if (!top || !date || top.count < 5 * (next?.count ?? 1) || !fitsInSql(field)) return undefined;
  const rule = { kind: 'expression', expect: `cast({${field}} as date) <> date '${date}'` };
  return { label: `${field}_no_default_date`, rule, reason: 'That default is far commoner than any real date.' };
}

/** Pairs of dates that nearly always come in one order, without those that follow from two others. */
export function orderDrafts({ columns }: Learning): Draft[] {
  const dates = columns.filter((one) => holdsDates(one) && fitsInSql(one.profile.name)).slice(0, MOST_COLUMNS);
  const found = dates.flatMap((first) =>
    dates.flatMap((then) => {
      const draft = first === then ? undefined : orderDraft(first, then);
      return draft ? { first, then, draft } : [];
    }),
  );
  const isKnown = (a: Column, b: Column): boolean => found.some(({ first, then }) => first === a && then === b);
  const follows = (first: Column, then: Column): boolean =>
    dates.some((between) => !between.profile.missing && isKnown(first, between) && isKnown(between, then));
  return found.filter(({ first, then }) => !follows(first, then)).map(({ draft }) => draft);
}

function orderDraft(first: Column, then: Column): Draft | undefined {
  const byDay = first.profile.type !== then.profile.type;
  const gapOf = (a: number, b: number): number =>
    !isReal(a) || !isReal(b) ? NaN : byDay ? dayOf(b) - dayOf(a) : b - a;
  const gaps = first.numbers.map((time, row) => gapOf(time, then.numbers[row] as number)).filter(Number.isFinite);
  const [late, early] = [gaps.filter((gap) => gap > 0).length, gaps.filter((gap) => gap < 0).length];
  if (late < (isBirth(first) && !isBirth(then) ? FEWEST_ROWS / 6 : FEWEST_ROWS) || early > SLIPS * gaps.length)
    return undefined;

  const [a, b] = [first.profile.name, then.profile.name];
  const written = ({ profile: { name, type } }: Column): string =>
    byDay && type !== 'date' ? `cast({${name}} as date)` : `{${name}}`;
  return {
    label: `${a}_before_${b}`,
    rule: { kind: 'expression', expect: `${written(first)} <= ${written(then)}` },
    reason: `They come in this order in ${early ? `${percent(100 * (1 - early / gaps.length))}% of rows` : 'every row'}.`,
    breaks: (row) => gapOf(row.number(a), row.number(b)) < 0,
  };
}
