import { canonical } from '../../../fields/field-sql.js';
import type { FieldType } from '../../../sql/column.js';
import { cached } from '../../../support/collections.js';
import { MINUTE, SECOND } from '../../../support/time.js';

type Speller = (text: string) => string;

const TIME = /^(\d{4}-\d\d-\d\d)[ T](\d\d):(\d\d):(\d\d)(\.\d*[1-9])?\.?0*(.*)$/;
const MOST_HOURS_KEPT = 200_000;

/** Gives what `canonical` does, quickly enough for every cell of a table. */
export function spellerOf(type: FieldType, zone: string): Speller {
  const slowly: Speller = (text) => canonical(text, type, zone) ?? text;
  if (type === 'timestamp') return timeSpeller(slowly);
  if (type === 'boolean') return slowly;
  if (type !== 'number' && type !== 'integer') return (text) => text;
  return (text) => {
    if (!/^(?:-?[1-9]\d*(?:\.\d+)?|0(?:\.\d+)?)$/.test(text)) return slowly(text);
    if (!text.includes('.')) return text;
    let end = text.length;
    while (text[end - 1] === '0') end--;
    return text.slice(0, text[end - 1] === '.' ? end - 1 : end);
  };
}

/** For values that are only hashed, so any one spelling will do. This one is as most sources print it. */
export function cellSpellerOf(type: FieldType): Speller {
  // A time without a zone goes by its clock, on which no hour is skipped.
  const spell = spellerOf(type, 'utc');
  if (type !== 'timestamp') return spell;
  return (text) =>
    text[10] === ' ' && (text.length === 19 || (text.length === 22 && text.endsWith('+00')))
      ? text.slice(0, 19)
      : spell(text).replace('T', ' ').replace('Z', '');
}

/** Only the start of each hour takes the zone's rules. */
function timeSpeller(slowly: Speller): Speller {
  const hours = new Map<string, string>();
  return (text) => {
    const parts = TIME.exec(text);
    if (!parts) return slowly(text);
    const [, day, hour, minutes, seconds, fraction = '', offset] = parts;
    if (offset === '+00') return `${day}T${hour}:${minutes}:${seconds}${fraction}Z`;
    if (hours.size > MOST_HOURS_KEPT) hours.clear();
    const local = `${day} ${hour}:00:00${offset}`;
    const start = cached(hours, local, () => slowly(local));
    if (start.endsWith(':00:00Z')) return `${start.slice(0, -6)}${minutes}:${seconds}${fraction}Z`;
    if (start === local) return text;
    const time = new Date(Date.parse(start) + Number(minutes) * MINUTE + Number(seconds) * SECOND);
    return `${time.toISOString().slice(0, -5)}${fraction}Z`;
  };
}
