import { distinct } from './collections.js';
import { grouped, plural, shortened, windowInWords } from './wording.js';

/** A segment in which a rule's failures concentrate, or which has moved its metric. */
export interface Cause {
  /** By column. A value is text, or null for missing. */
  where: Record<string, string | null>;
  /** With it, only the rows whose `sinceColumn` is this date or time, or later. */
  since?: string;
  sinceColumn?: string;
  /** Those of its names that stand for a field which SQL makes, and not for a column. */
  derived?: string[];
  /** The columns whose values the reader may not see. They are then not in `where`, and have no `since`. */
  withheld?: string[];
  /** For a row rule: the segment's own counts. */
  checked?: number;
  failed?: number;
  /** For a set rule: the segment's own figure, and what earlier windows lead one to expect of it. */
  value?: number;
  expected?: number;
  /** Set if it makes at most half of the move, since the other rows have moved too. */
  shareOfMove?: number;
}

export const columnsOfCause = ({ where, sinceColumn, withheld = [] }: Cause): string[] =>
  distinct([...Object.keys(where), ...withheld, ...(sinceColumn ? [sinceColumn] : [])]);

/** The cause with only those values that `mayShow` allows. */
export function disclosed(cause: Cause, mayShow: (column: string) => boolean): Cause {
  const withheld = columnsOfCause(cause).filter((column) => cause.withheld?.includes(column) || !mayShow(column));
  if (!withheld.length) return cause;
  const where = Object.fromEntries(Object.entries(cause.where).filter(([column]) => mayShow(column)));
  const since = withheld.some((column) => column === cause.sinceColumn) ? undefined : cause.since;
  return { ...cause, where, since, withheld };
}

/** "channel is app and country is DE". */
export function segmentInWords({ where, since, sinceColumn, withheld = [] }: Cause): string {
  const valueInWords = (value: string | null): string => (value === null ? 'missing' : `"${shortened(value, 60)}"`);
  return [
    ...Object.entries(where).map(([column, value]) => `${column} is ${valueInWords(value)}`),
    ...withheld.map((column) => `${column} ${column === sinceColumn ? 'is recent' : 'has one value'}`),
    ...(since ? [`${sinceColumn} is ${windowInWords(since)} or later`] : []),
  ].join(' and ');
}

export const roughly = (figure: number): string => grouped(Number(figure.toPrecision(6)));

export const restOfMove = ({ shareOfMove }: Cause): string | undefined =>
  shareOfMove === undefined
    ? undefined
    : `That is ${Math.round(100 * shareOfMove)}% of the move, and the other rows make the rest.`;

/** `whole` is the result that the cause belongs to. */
export function causeInWords(cause: Cause, whole: { checked: number | null; failed: number | null }): string {
  const { checked, failed, value, expected } = cause;
  if (checked === undefined || failed === undefined)
    return [
      `Where ${segmentInWords(cause)}, it is ${roughly(Number(value))}, against about ${roughly(Number(expected))} in earlier windows.`,
      restOfMove(cause) ?? [],
    ]
      .flat()
      .join(' ');
  const elsewhere = `${grouped(Number(whole.failed) - failed)} of the other ${grouped(Number(whole.checked) - checked)}`;
  return `Where ${segmentInWords(cause)}, ${grouped(failed)} of ${plural(checked, 'row')} fail, against ${elsewhere}.`;
}
