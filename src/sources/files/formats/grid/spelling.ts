import type { PlainSpelling } from '../../../../sql/column.js';
import { calendarPattern } from '../../../../support/calendar-pattern.js';

/** What the cells of a column have been so far. */
export type Spelling = PlainSpelling | 'blank' | 'text';

const MOST_DIGITS = 18;
const NUMBER = new RegExp(`^-?(0|[1-9]\\d{0,${MOST_DIGITS - 1}})(?:\\.(\\d{1,${MOST_DIGITS}}))?$`);
const DATE = calendarPattern('0');
const MINUTE = '(?:[01]\\d|2[0-3]):[0-5]\\d';
const TIMES: [PlainSpelling, string][] = [
  [{ type: 'date', whole: 0, scale: 0, isCanonical: true }, DATE],
  [{ type: 'timestamp', whole: 0, scale: 0, isCanonical: true }, `${DATE} ${MINUTE}:[0-5]\\d`],
  [
    { type: 'timestamp', whole: 0, scale: 0, isCanonical: false },
    `${DATE}[ T]${MINUTE}:[0-5]\\d(?:\\.\\d{1,9})?(?:Z|[-+](?:0\\d|1[0-4])(?::[0-5]\\d)?)?`,
  ],
];
const TIME_TESTS = TIMES.map(([spelling, pattern]) => [spelling, new RegExp(`^${pattern}$`)] as const);

/** For a cell that is not blank. */
export function spellingOf(cell: string): Spelling {
  const [, whole, fraction = ''] = NUMBER.exec(cell) ?? [];
  if (!whole) return TIME_TESTS.find(([, test]) => test.test(cell))?.[0] ?? 'text';
  const isMinusZero = cell.startsWith('-') && !Number(cell);
  return { type: 'number', whole: whole.length, scale: fraction.length, isCanonical: !isMinusZero };
}

/** The narrowest spelling that covers both. It is `known` itself if that does. */
export function widened(known: Spelling, other: Spelling): Spelling {
  if (known === 'blank' || other === 'blank') return known === 'blank' ? other : known;
  if (known === 'text' || other === 'text' || known.type !== other.type) return 'text';
  const [whole, scale] = [Math.max(known.whole, other.whole), Math.max(known.scale, other.scale)];
  const isCanonical = known.isCanonical && other.isCanonical && known.scale === other.scale;
  const isSame = whole === known.whole && scale === known.scale && isCanonical === known.isCanonical;
  return isSame ? known : { type: known.type, whole, scale, isCanonical };
}

/** A regular expression for cells that would not widen it. */
export function patternOf({ type, whole, scale, isCanonical }: PlainSpelling): string {
  const time = TIMES.find(([one]) => one.type === type && one.isCanonical === isCanonical)?.[1];
  const integer = `(?:[1-9]\\d{0,${whole - 1}}|0)`;
  if (!isCanonical) return time ?? `-?${integer}${scale ? `(?:\\.\\d{1,${scale}})?` : ''}`;
  return time ?? `(?:-(?=[0.]*[1-9]))?${integer}${scale ? `\\.\\d{${scale}}` : ''}`;
}

/** The type in which DuckDB holds such cells in the least room, and from which it prints the same text. */
export function storageOf(spelling: Spelling): string {
  if (typeof spelling === 'string' || !spelling.isCanonical) return 'varchar';
  const { type, whole, scale } = spelling;
  if (type !== 'number') return type;
  if (whole + scale > MOST_DIGITS) return 'varchar';
  const isShort = whole + scale <= MOST_DIGITS / 2;
  if (!scale) return isShort ? 'integer' : 'bigint';
  return `decimal(${isShort ? MOST_DIGITS / 2 : MOST_DIGITS}, ${scale})`;
}
