import { isIP } from 'node:net';
import { isLosslessNumber, parse } from 'lossless-json';
import { Duration } from 'luxon';
import type { OwnType } from '../sql/column.js';
import { isRecord } from '../support/collections.js';
import { Exact, NUMBER } from '../support/exact.js';

const HEX = '[0-9a-f]';
/** A uuid in lower case, with its five parts as groups. */
export const UUID = `^ *(?:urn:uuid:|\\\\x|0x|\\{)?(${HEX}{8})${`-?(${HEX}{4})`.repeat(3)}-?(${HEX}{12})\\}? *$`;

// As in PostgreSQL and DuckDB, a month equals thirty days.
const SECONDS_IN = { y: 31_104_000, mo: 2_592_000, w: 604_800, d: 86_400, h: 3600, mi: 60, s: 1 };
const COUNT_OF_UNITS =
  /([-+]?\d+(?:\.\d+)?) ?(y|mo|w|d|h|mi|s)(?:ears?|ns?|nths?|eeks?|ays?|ours?|nutes?|ecs?|econds?)\b,?/gi;
const CLOCK = /^([-+]?)(?:(\d+) )?(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?(?: ?([ap])m)?$/i;

/** A time of day or a length of time, in seconds. */
function secondsOf(text: string): string | undefined {
  const iso = Duration.fromISO(text);
  const spelled = iso.isValid ? Object.entries(iso.toObject()).map(([unit, count]) => `${count} ${unit}`) : [text];
  let total = new Exact(0);
  const clock = spelled
    .join(' ')
    .replace(/(\d+) milliseconds/, (_, count: string) => `${Number(count) / 1000} seconds`)
    .replace(COUNT_OF_UNITS, (_, count: string, unit: string) => {
      total = total.plus(new Exact(count).times(SECONDS_IN[unit.toLowerCase() as keyof typeof SECONDS_IN]));
      return '';
    })
    .trim();
  const [isClock, sign, days = 0, hour, minutes, seconds = 0, half] = CLOCK.exec(clock) ?? [];
  if (!isClock) return clock || !text ? undefined : total.toFixed();
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  const onClock = new Exact(seconds).plus(60 * (Number(minutes) + 60 * (hours + 24 * Number(days))));
  return total.plus(sign === '-' ? onClock.neg() : onClock).toFixed();
}

function addressOf(text: string): string | undefined {
  const [address = '', bits] = text.split('/');
  const version = address.includes('%') ? 0 : isIP(address);
  if (!version) return undefined;
  const short = version === 6 ? new URL(`http://[${address}]`).hostname : address;
  return `${short}/${bits ?? (version === 6 ? 128 : 32)}`;
}

function jsonOf(text: string): string | undefined {
  const sorted = (value: unknown): string => {
    if (isLosslessNumber(value)) return new Exact(value.value).toString();
    if (Array.isArray(value)) return `[${value.map(sorted).join()}]`;
    if (!isRecord(value)) return JSON.stringify(value);
    const members = Object.entries(value).map(([key, inner]) => `${JSON.stringify(key)}:${sorted(inner)}`);
    return `{${members.sort().join()}}`;
  };
  try {
    return sorted(parse(text));
  } catch {
    return undefined;
  }
}

const LIST_PART = /"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|[^\s,[\]{}][^,[\]{}]*|[[\]{}]/gs;
const BRACKETS: Record<string, string> = { '[': '[', '{': '[', ']': ']', '}': ']' };

/** `{a,b}`, `[a, b]` and `["a", "b"]` are the same list. */
function listOf(text: string): string | undefined {
  if (!/^[[{].*[\]}]$/s.test(text)) return undefined;
  const parts = [...text.matchAll(LIST_PART)].map(([part, double, single]) => {
    const [bare, quoted] = [part.trim(), double ?? single];
    if (quoted !== undefined) return JSON.stringify(quoted.replace(/\\(.)/gs, '$1'));
    if (Object.hasOwn(BRACKETS, bare)) return BRACKETS[bare];
    return /^null$/i.test(bare) ? 'null' : JSON.stringify(isPlainNumber(bare) ? new Exact(bare).toString() : bare);
  });
  return parts.join();
}

// With a zero before it, it is a code.
const isPlainNumber = (text: string): boolean => NUMBER.test(text) && !/^0\d/.test(text);

const SPELLINGS: Partial<Record<OwnType, (text: string) => string | undefined>> = {
  uuid: (text) => new RegExp(UUID).exec(text.toLowerCase())?.slice(1).join('-'),
  time: secondsOf,
  ip: addressOf,
  json: jsonOf,
  list: listOf,
  binary: (text) => /^(?:\\x|0x)?([0-9a-f]*)$/.exec(text.toLowerCase())?.[1],
};

/** One spelling for each value of the type, whoever wrote it. Undefined for text that is no such value. */
export const normalForm = (type: OwnType, text: string): string | undefined => SPELLINGS[type]?.(text.trim());
