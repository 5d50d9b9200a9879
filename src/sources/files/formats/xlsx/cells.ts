import { getFormatDateInfo, isDateFormat } from 'numfmt';
import { DAY, HOUR } from '../../../../support/time.js';

/** How a cell's number is meant. */
export type Meaning = { is: 'number'; zeros?: number } | { is: 'date' | 'time' };

export const DAYS_BEFORE_1970 = { 1900: 25_569, 1904: 24_107 };
const isBetween = (id: number, ...ranges: [number, number][]): boolean =>
  ranges.some(([first, last]) => id >= first && id <= last);

/** Formats with an id below 164 are built in, and the file does not spell them out. */
export function meaningOf(formatId: number, format: string | undefined): Meaning {
  if (format === undefined) {
    if (isBetween(formatId, [18, 21], [32, 33], [45, 47])) return { is: 'time' };
    return { is: isBetween(formatId, [14, 22], [27, 36], [50, 58]) ? 'date' : 'number' };
  }
  if (!isDateFormat(format)) return { is: 'number', zeros: /^0{2,}$/.test(format) ? format.length : undefined };
  const { year, month, day } = getFormatDateInfo(format);
  return { is: year || month || day ? 'date' : 'time' };
}

export function numberAsText(stored: string, meaning: Meaning | undefined, epoch: 1900 | 1904): string {
  const number = Number(stored);
  if (!stored || !Number.isFinite(number)) return stored;
  if (!meaning || meaning.is === 'number') {
    // A spreadsheet works to 15 digits: what it stores as 0.30000000000000004, it shows and compares as 0.3.
    return /^-?\d+$/.test(stored)
      ? stored.replace(/\d+/, (digits) => digits.padStart(meaning?.zeros ?? 0, '0'))
      : String(Number(number.toPrecision(15)));
  }
  if (meaning.is === 'time') return durationAsText(number) ?? stored;
  // The 1900 system counts a 29 February 1900 that never was.
  const days = number - DAYS_BEFORE_1970[epoch] + (epoch === 1900 && number >= 0 && number < 61 ? 1 : 0);
  return (
    isoText(days)
      ?.replace(/T00:00:00$/, '')
      .replace('T', ' ') ?? stored
  );
}

/** A time of day, or a duration, which may be negative or longer than a day. */
function durationAsText(days: number): string | undefined {
  const length = Math.round(Math.abs(days) * DAY);
  const hours = String(Math.floor(length / HOUR)).padStart(2, '0');
  return isoText(length / DAY)?.replace(/^.*T\d\d/, `${days < 0 && length ? '-' : ''}${hours}`);
}

function isoText(daysSince1970: number): string | undefined {
  const iso = new Date(Math.round(daysSince1970 * DAY)).toJSON() as string | null;
  return iso?.replace(/(\.000)?Z$/, '');
}

/** XML cannot hold control characters, so they are written as `_x000D_`. */
export function unescaped(text: string): string {
  return text.replace(/_x([\dA-F]{4})_/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16))).toWellFormed();
}

/** `C7` is in column 2. */
export function columnIndex(reference: string): number {
  return [...reference.replace(/\d+$/, '')].reduce((index, letter) => index * 26 + parseInt(letter, 36) - 9, 0) - 1;
}

/** Column 2 is `C`. */
export function columnLetters(index: number): string {
  return (index < 26 ? '' : columnLetters(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));
}
