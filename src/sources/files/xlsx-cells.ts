import { getFormatDateInfo, isDateFormat } from 'numfmt';
import { DAY } from '../../support/time.js';

/** How a cell's number is meant. */
export type Meaning = { is: 'number'; zeros?: number } | { is: 'date' | 'time' };

const DAYS_BEFORE_1970 = { 1900: 25_569, 1904: 24_107 };
const isBetween = (id: number, ...ranges: [number, number][]): boolean =>
  ranges.some(([first, last]) => id >= first && id <= last);

/** Formats with an id below 164 are built in, and the file does not spell them out. */
export function meaningOf(formatId: number, format: string | undefined): Meaning {
  if (format === undefined) {
    return {
      is: isBetween(formatId, [18, 21], [32, 33], [45, 47])
        ? 'time'
        : isBetween(formatId, [14, 22], [27, 36], [50, 58])
          ? 'date'
          : 'number',
    };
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
  // The 1900 system counts a 29 February 1900 that never was.
  const days = number - DAYS_BEFORE_1970[epoch] + (epoch === 1900 && number < 61 ? 1 : 0);
  const iso = new Date(Math.round(days * DAY)).toJSON() as string | null;
  if (!iso) return stored;
  const [date = '', time = ''] = iso.replace(/(\.000)?Z$/, '').split('T');
  if (meaning.is === 'time')
    return number >= 1 ? time.replace(/^\d+/, (hours) => String(Number(hours) + 24 * Math.floor(number))) : time;
  return time === '00:00:00' ? date : `${date} ${time}`;
}

/** XML cannot hold control characters, so they are written as `_x000D_`. */
export function unescaped(text: string): string {
  return text.replace(/_x([\dA-F]{4})_/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16))).toWellFormed();
}

/** `C7` is in column 2. */
export function columnIndex(reference: string): number {
  return [...reference.replace(/\d+$/, '')].reduce((index, letter) => index * 26 + parseInt(letter, 36) - 9, 0) - 1;
}
