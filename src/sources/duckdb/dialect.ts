import type { Column } from '../../sql/column.js';
import { backslashGroups, BLANKS, doubleQuoted, filteredCount, singleQuoted, type Dialect } from '../../sql/dialect.js';
import { portableRegex } from '../../sql/regex.js';

const FLAVOUR = { end: '$', wordBoundary: '\\b', notWordBoundary: '\\B' };
const BLANK_SET = `E'${BLANKS.replace('\t\r\n', '\\t\\r\\n')}'`;

const replace: Dialect['replace'] = (text, regex, replacement) =>
  `regexp_replace(${text}, ${singleQuoted(portableRegex(regex, FLAVOUR, true))}, ${singleQuoted(backslashGroups(replacement))}, 'g')`;

/** A binary search, written out. */
function search(starts: string[], low = 0, high = starts.length): string {
  const middle = (low + high) >> 1;
  return low === high
    ? String(low)
    : `if(v < ${starts[middle]}, ${search(starts, low, middle)}, ${search(starts, middle + 1, high)})`;
}

/** Nanoseconds compare with nothing else. A cast would round them, and so move a day's last moment to the next. */
function inMicroseconds(sql: string, { nativeType }: Column): string {
  const zone = /^timestamp(tz|)_ns$/.exec(nativeType)?.[1];
  return zone === undefined ? sql : `make_timestamp${zone}(epoch_ns(${sql}) // 1000)`;
}

export const duckdbDialect: Dialect = {
  name: doubleQuoted,
  text: singleQuoted,
  instant: (time) => `timestamptz '${time.toISO()}'`,
  asText: (sql, { nativeType }) => (nativeType === 'varchar' ? sql : `cast(${sql} as varchar)`),
  native: inMicroseconds,
  asHex: (sql) => `hex(${sql})`,
  nullSafe: (sql) => `[${sql}]`,
  matches: (text, regex) => `regexp_matches(${text}, ${singleQuoted(portableRegex(regex, FLAVOUR))})`,
  replace,
  // Trimming copies the text, so it is tried only where the first character could be a blank.
  isBlank: (text) => `(case when ${text} between '!' and '~' then false else ltrim(${text}, ${BLANK_SET}) = '' end)`,
  length: (text) => `length(${text})`,
  countIf: filteredCount,
  random: 'random()',
  bucket: (sql, starts) =>
    `list_transform([${starts[0]?.startsWith('date') ? sql : `cast(${sql} as timestamptz)`}], lambda v: ${search(starts)})[1]`,
  decimals: { digits: 38, scale: 37 },
  // The cast never meets a bad value, but DuckDB may lift it out of the CASE that guards it.
  toDecimal: (sql, scale) => `try_cast(${sql} as decimal(38, ${scale}))`,
  toInteger: (sql) => `try_cast(${sql} as integer)`,
  toDouble: (sql) => `try_cast(${sql} as double)`,
  fromMicroseconds: (sql, isLocal) =>
    `cast(make_timestamp${isLocal ? '' : 'tz'}(try_cast(${sql} as bigint)) as timestamptz)`,
  toTimestamp: (sql, from) =>
    `try_cast(${from === 'text' ? replace(`replace(${sql}, 'UTC', 'Z')`, ' ([-+Z])', '$1') : sql} as timestamptz)`,
};
