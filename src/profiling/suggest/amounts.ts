import { isNumeric } from '../../fields/field-sql.js';
import { spaced } from '../profile/meaning.js';
import { isIdentifier } from './names.js';
import { isPrinted, type Column, type Draft } from './suggestion.js';

const FEWEST_ROWS = 20;
/** How far beyond the largest value the bound lies, at least. A slipped unit goes further, and a good day does not. */
const SLACK = 4;
/** Values that lie this many times beyond all others are slips, if they are few. */
const GAP = 20;
const SLIPS = 0.007;
/** These may take either sign, whatever they have so far. */
const SIGNED =
  /(^| )(balance|delta|change|diff|difference|adjustment|profit|margin|offset|temp|temperature|lat|latitude|lon|lng|longitude)( |$)/;

export function isAmount(column: Column): boolean {
  const { name, type, meaning } = column.profile;
  return (
    isNumeric(type) &&
    !isPrinted(column) &&
    !meaning &&
    !isIdentifier(name) &&
    !/[a-z]{3}id$/.test(spaced(name).replace(/paid$/, ''))
  );
}

/** The next of 1, 2, 5, 10, 20 and so on. */
function roundedUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return Number((power * ([1, 2, 5].find((step) => step * power >= value) ?? 10)).toPrecision(1));
}

/** The largest size that is no slip. `extreme` is the whole table's, which the sample may have missed. */
function usualTop(sizes: number[], extreme: number): number {
  const sorted = Float64Array.from([...sizes, Math.max(extreme || 0, ...sizes)]).sort();
  const first = Math.max(1, sorted.length - 1 - Math.floor(SLIPS * sizes.length));
  const gap = sorted.findIndex((size, index) => index >= first && size > GAP * (sorted[index - 1] || Infinity));
  return sorted.at(gap < 0 ? -1 : gap - 1) as number;
}

/** The sign and the size of an amount. */
export function amountDrafts(column: Column): Draft[] {
  const { name: field, isPersonal, invalid, min: lowest, max: highest } = column.profile;
  const numbers = column.numbers.filter(Number.isFinite);
  if (!isAmount(column) || invalid || numbers.length < FEWEST_ROWS) return [];
  const isRare = (test: (value: number) => boolean): boolean => numbers.filter(test).length <= SLIPS * numbers.length;
  const extreme = Math.max(Math.abs(Number(lowest)), Math.abs(Number(highest)));
  const top = usualTop(numbers.map(Math.abs), extreme);
  if (!top) return [];
  const mayTurn = SIGNED.test(spaced(field));
  const sign = mayTurn ? undefined : isRare((value) => value < 0) ? 1 : isRare((value) => value > 0) ? -1 : undefined;
  const draft = (label: string, bounds: { min?: number; max?: number }, reason: string): Draft => ({
    label,
    rule: { kind: 'range', field, ...bounds },
    reason,
    breaks: (row) => row.number(field) < (bounds.min ?? -Infinity) || row.number(field) > (bounds.max ?? Infinity),
  });
  const bound = roundedUp(SLACK * top);
  const bounds = { min: sign === 1 ? 0 : -bound, max: sign === -1 ? 0 : bound };
  const reason = `The bounds lie far beyond the usual values, to catch a slipped unit${sign ? ' or sign' : ''}.`;
  const bySign =
    sign &&
    draft(
      sign > 0 ? 'not_negative' : 'not_positive',
      sign > 0 ? { min: 0 } : { max: 0 },
      'Its sign has always been the same.',
    );
  // A bound would say how large a personal value may be.
  return [
    ...(isPersonal ? [] : [draft('plausible', bounds, reason)]),
    ...(bySign ? [{ ...bySign, standsInFor: 'plausible' }] : []),
  ];
}
