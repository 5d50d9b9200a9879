import { IANAZone } from 'luxon';
import { backslashGroups, BLANKS, singleQuoted, tuples, type Dialect } from '../../sql/dialect.js';
import { LOOKAROUND_BOUNDARIES, portableRegex } from '../../sql/regex.js';
import { standardSelect } from '../../sql/select.js';
import { joined, predicate, sql, type Sql, type Statement } from '../../sql/sql.js';
import { cached, highestPassing } from '../../support/collections.js';
import { DAY, MINUTE } from '../../support/time.js';

/** What has to be asked of the server before SQL can be written for it. */
export interface ServerTraits {
  isMariaDb: boolean;
  /** The parts of `sql_mode` that Assay's sessions keep. */
  modes: string[];
  /** Whether its time zone tables are loaded. They are not by default. */
  knowsZone: boolean;
  /** Whether other sessions have modes or flags that change what Assay's SQL means. */
  hasOddModes: boolean;
  hasRegexFlags: boolean;
}

const FLAVOUR = { end: '\\z', ...LOOKAROUND_BOUNDARIES };
const EPOCH = sql`timestamp '1970-01-01 00:00:00'`;
const OFFSET = ' ?(?:Z|UTC|[-+]\\d\\d(?::?\\d\\d)?)$';
const WITH_OFFSET = '^.*:.*([-+])(\\d\\d):?(\\d\\d)?$';

/** Left alone, MariaDB gathers groups in a temporary table, which takes twenty times as long once it is on disk. */
const SORTED_GROUPS: Partial<Dialect> = {
  select: (select) =>
    standardSelect(select).replace(/^select/, select.hasManyGroups ? '$& sql_big_result' : '$&') as Statement,
  // Even a binary collation sorts text among that which has a NUL after it, and so splits its group.
  bytewise: { keyOf: (text) => sql`cast(${text} as binary)`, textOf: (key) => sql`convert(${key} using utf8mb4)` },
};

/** Timestamps are DATETIME values in the source's zone. */
export function mysqlDialect({ isMariaDb, modes, knowsZone }: ServerTraits, zone: string): Dialect {
  const backslashEscapes = !modes.includes('NO_BACKSLASH_ESCAPES');
  const text: Dialect['text'] = (literal) =>
    singleQuoted(backslashEscapes ? literal.replaceAll('\\', '\\\\') : literal);
  const matches: Dialect['matches'] = (value, regex) =>
    predicate`(${value} regexp ${text(portableRegex(regex, FLAVOUR))})`;
  const replace: Dialect['replace'] = (value, regex, replacement) =>
    sql`regexp_replace(${value}, ${text(portableRegex(regex, FLAVOUR, true))}, ${text(isMariaDb ? backslashGroups(replacement) : replacement)})`;
  // The usual collations ignore case, accents and trailing spaces.
  const exactly = sql`collate ${isMariaDb ? sql`utf8mb4_nopad_bin` : sql`utf8mb4_0900_bin`}`;
  const native: Dialect['native'] = (value, { nativeType }) =>
    nativeType === 'timestamp' && !knowsZone
      ? inZone(sql`(${EPOCH} + interval unix_timestamp(${value}) second)`, zone)
      : nativeType === 'bit'
        ? sql`(${value} + 0)`
        : value;

  function fromIso(iso: Sql): Sql {
    const clock = sql`cast(${replace(iso, `(:\\d\\d(?:\\.\\d+)?)${OFFSET}`, '$1')} as datetime(6))`;
    // With .0 after them, minutes that are left out still make a number.
    const part = (digits: string): Sql => sql`cast(${replace(iso, WITH_OFFSET, `$1${digits}.0`)} as decimal(2))`;
    const minutes = sql`case when ${matches(iso, WITH_OFFSET)} then 60 * ${part('$2')} + ${part('$3')} else 0 end`;
    return sql`case when ${matches(iso, `:.*${OFFSET}`)} then ${inZone(sql`(${clock} - interval (${minutes}) minute)`, zone)} else ${clock} end`;
  }

  return {
    syntax: { backslashEscapes, hashComments: true },
    select: standardSelect,
    ...(isMariaDb && SORTED_GROUPS),
    name: (identifier) => `\`${identifier.replaceAll('`', '``')}\`` as Sql,
    text,
    instant: (time) => sql`timestamp ${singleQuoted(String(time.setZone(zone).toSQL({ includeOffset: false })))}`,
    asText: (value, column) =>
      sql`(convert(${column.nativeType === 'binary' ? sql`hex(${value})` : column.float === 'single' ? inFull(value) : native(value, column)} using utf8mb4) ${exactly})`,
    native,
    matches,
    replace,
    piece: (value, mark, position) =>
      sql`substring_index(substring_index(${value}, ${text(mark)}, ${position}), ${text(mark)}, -1)`,
    // MariaDB's json_unquote loses emoji, and MySQL's json_value stops at 512 characters.
    jsonText: (string) =>
      sql`(${isMariaDb ? sql`json_value(${string}, '$')` : sql`json_unquote(${string})`} ${exactly})`,
    isBlank: (value) =>
      predicate`(case when ascii(${value}) between 33 and 126 then false else ${matches(value, `^[${BLANKS}]*$`)} end)`,
    length: (value) => sql`char_length(${value})`,
    countIf: (condition) => sql`count(case when ${condition} then 1 end)`,
    isInRows: (values, rows) => predicate`${tuples([values])} in (${tuples(rows)})`,
    random: sql`rand()`,
    bucket: (value, starts) => sql`interval(${joined([value, ...starts].map((time) => sql`to_seconds(${time})`))})`,
    decimals: { digits: 65, scale: 30 },
    toDecimal: (value, scale) => sql`cast(${value} as decimal(65, ${scale}))`,
    toInteger: (value) => sql`cast(${value} as signed)`,
    toDouble: (value) => sql`cast(${value} as double)`,
    toTimestamp: (value, from) => (from === 'text' ? fromIso(value) : sql`cast(${value} as datetime)`),
    fromMicroseconds(value, isLocal) {
      const clock = sql`(${EPOCH} + interval cast(${value} as signed) microsecond)`;
      return isLocal ? clock : inZone(clock, zone);
    },
    // Long text is sorted by its start alone, and joined without an index.
    textKey: (value) => sql`cast(unhex(sha2(${value}, 256)) as binary(32))`,
  };
}

/** The server prints six digits of a single float, where it may take nine to give the same float back. */
function inFull(float: Sql): Sql {
  const double = sql`cast(${float} as double)`;
  const rounded = (digits: number): Sql => sql`round(${double}, ${digits - 1} - floor(log10(abs(${double}))))`;
  const tries = [float, rounded(7), rounded(8)].map(
    (value) => sql`when cast(concat(${value}) as float) = ${float} then concat(${value})`,
  );
  // Rounded up, the largest float would be out of range.
  return sql`(case when abs(${float}) > 3.4028234e38 then concat(${double}) ${joined(tries, sql` `)} else concat(${rounded(9)}) end)`;
}

/** Moves a UTC time to the zone's clock by looking its offset up in a list, so that no zone tables are needed. */
function inZone(utc: Sql, zone: string): Sql {
  const changes = cached(knownChanges, zone, () => offsetChanges(zone));
  const [starts, offsets] = [changes.slice(1).map(({ at }) => at / MINUTE), changes.map(({ offset }) => offset)];
  const offset = starts.length
    ? sql`elt(1 + interval(timestampdiff(minute, ${EPOCH}, ${utc}), ${joined(starts)}), ${joined(offsets)})`
    : (offsets[0] as number);
  return offset === 0 ? utc : sql`(${utc} + interval ${offset} minute)`;
}

type Change = { at: number; offset: number };
const knownChanges = new Map<string, Change[]>();

function offsetChanges(name: string): Change[] {
  const zone = IANAZone.create(name);
  const changes = [{ at: 0, offset: zone.offset(0) }];
  const stride = 16 * DAY;
  for (let time = stride; time < Date.UTC(2060, 0); time += stride) {
    const offset = zone.offset(time);
    if (offset === changes.at(-1)?.offset) continue;
    const before = time - stride;
    const minutesUnchanged = highestPassing(
      stride / MINUTE,
      (count) => zone.offset(before + count * MINUTE) !== offset,
    );
    changes.push({ at: before + (minutesUnchanged + 1) * MINUTE, offset });
  }
  return changes;
}
