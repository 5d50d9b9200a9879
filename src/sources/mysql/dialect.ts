import { IANAZone } from 'luxon';
import { backslashGroups, BLANKS, singleQuoted, type Dialect } from '../../sql/dialect.js';
import { LOOKAROUND_BOUNDARIES, portableRegex } from '../../sql/regex.js';
import { cached } from '../../support/collections.js';
import { DAY, MINUTE } from '../../support/time.js';

/** What has to be asked of the server before SQL can be written for it. */
export interface ServerTraits {
  isMariaDb: boolean;
  /** The parts of `sql_mode` that Assay's sessions keep. */
  modes: string[];
  /** Whether its time zone tables are loaded. They are not by default. */
  knowsZone: boolean;
}

const FLAVOUR = { end: '\\z', ...LOOKAROUND_BOUNDARIES };
const EPOCH = "timestamp '1970-01-01 00:00:00'";
const OFFSET = ' ?(?:Z|UTC|[-+]\\d\\d(?::?\\d\\d)?)$';
const WITH_OFFSET = '^.*:.*([-+])(\\d\\d):?(\\d\\d)?$';

export const backquoted = (identifier: string): string => `\`${identifier.replaceAll('`', '``')}\``;

/** Timestamps are DATETIME values in the source's zone. */
export function mysqlDialect({ isMariaDb, modes, knowsZone }: ServerTraits, zone: string): Dialect {
  const backslashEscapes = !modes.includes('NO_BACKSLASH_ESCAPES');
  const text: Dialect['text'] = (literal) =>
    singleQuoted(backslashEscapes ? literal.replaceAll('\\', '\\\\') : literal);
  const matches: Dialect['matches'] = (sql, regex) => `(${sql} regexp ${text(portableRegex(regex, FLAVOUR))})`;
  const replace: Dialect['replace'] = (sql, regex, replacement) =>
    `regexp_replace(${sql}, ${text(portableRegex(regex, FLAVOUR, true))}, ${text(isMariaDb ? backslashGroups(replacement) : replacement)})`;
  // The usual collations ignore case, accents and trailing spaces.
  const exactly = `collate ${isMariaDb ? 'utf8mb4_nopad_bin' : 'utf8mb4_0900_bin'}`;
  const native: Dialect['native'] = (sql, { nativeType }) =>
    nativeType === 'timestamp' && !knowsZone
      ? inZone(`(${EPOCH} + interval unix_timestamp(${sql}) second)`, zone)
      : nativeType === 'bit'
        ? `(${sql} + 0)`
        : sql;

  function fromIso(iso: string): string {
    const clock = `cast(${replace(iso, `(:\\d\\d(?:\\.\\d+)?)${OFFSET}`, '$1')} as datetime(6))`;
    // With .0 after them, minutes that are left out still make a number.
    const part = (digits: string): string => `cast(${replace(iso, WITH_OFFSET, `$1${digits}.0`)} as decimal(2))`;
    const minutes = `case when ${matches(iso, WITH_OFFSET)} then 60 * ${part('$2')} + ${part('$3')} else 0 end`;
    return `case when ${matches(iso, `:.*${OFFSET}`)} then ${inZone(`(${clock} - interval (${minutes}) minute)`, zone)} else ${clock} end`;
  }

  return {
    syntax: { backslashEscapes, hashComments: true },
    name: backquoted,
    text,
    instant: (time) => `timestamp '${time.setZone(zone).toSQL({ includeOffset: false })}'`,
    asText: (sql, column) =>
      `(convert(${column.nativeType === 'binary' ? `hex(${sql})` : native(sql, column)} using utf8mb4) ${exactly})`,
    native,
    matches,
    replace,
    isBlank: (sql) =>
      `(case when ascii(${sql}) between 33 and 126 then false else ${matches(sql, `^[${BLANKS}]*$`)} end)`,
    length: (sql) => `char_length(${sql})`,
    countIf: (condition) => `count(case when ${condition} then 1 end)`,
    random: 'rand()',
    bucket: (sql, starts) => `interval(${[sql, ...starts].map((time) => `to_seconds(${time})`).join(', ')})`,
    decimals: { digits: 65, scale: 30 },
    toDecimal: (sql, scale) => `cast(${sql} as decimal(65, ${scale}))`,
    toInteger: (sql) => `cast(${sql} as signed)`,
    toDouble: (sql) => `cast(${sql} as double)`,
    toTimestamp: (sql, from) => (from === 'text' ? fromIso(sql) : `cast(${sql} as datetime)`),
    fromMicroseconds(sql, isLocal) {
      const clock = `(${EPOCH} + interval cast(${sql} as signed) microsecond)`;
      return isLocal ? clock : inZone(clock, zone);
    },
    // Long text is sorted by its start alone, and joined without an index.
    textKey: (sql) => `cast(unhex(sha2(${sql}, 256)) as binary(32))`,
  };
}

/** Moves a UTC time to the zone's clock by looking its offset up in a list, so that no zone tables are needed. */
function inZone(utc: string, zone: string): string {
  const changes = cached(knownChanges, zone, () => offsetChanges(zone));
  const [starts, offsets] = [changes.slice(1).map(({ at }) => at / MINUTE), changes.map(({ offset }) => offset)];
  const offset = starts.length
    ? `elt(1 + interval(timestampdiff(minute, ${EPOCH}, ${utc}), ${starts.join(',')}), ${offsets.join(',')})`
    : offsets[0];
  return offset === 0 ? utc : `(${utc} + interval ${offset} minute)`;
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
    let [before, after] = [time - stride, time];
    while (after - before > MINUTE) {
      const middle = before + Math.floor((after - before) / 2 / MINUTE) * MINUTE;
      if (zone.offset(middle) === offset) after = middle;
      else before = middle;
    }
    changes.push({ at: after, offset });
  }
  return changes;
}
