import { BLANKS, doubleQuoted, filteredCount, singleQuoted, type Dialect } from '../../sql/dialect.js';
import { LOOKAROUND_BOUNDARIES, portableRegex } from '../../sql/regex.js';

const FLAVOUR = { end: '\\z', ...LOOKAROUND_BOUNDARIES };
const INSTANT = 'timestamp(6) with time zone';

// Its `^` would also match after a line break.
const regexOf = (regex: string, keepGroups = false): string =>
  singleQuoted(portableRegex(regex, { ...FLAVOUR, start: '\\A' }, keepGroups));
const replace: Dialect['replace'] = (text, regex, replacement) =>
  `regexp_replace(${text}, ${regexOf(regex, true)}, ${singleQuoted(replacement)})`;

const HAS_NO_JSON =
  /\b(uuid|ipaddress|char\(\d+\)|time\(\d+\)( with time zone)?|timestamp\(\d+\) with time zone)(?=[,)])/g;

function withTextLeaves(sql: string, type: string): string {
  const plainer = type.replace(HAS_NO_JSON, 'varchar');
  return plainer === type ? sql : `cast(${sql} as ${plainer})`;
}

/** Every instant is moved to the source's zone, because Trino takes a value's date in the zone that it carries. */
export function trinoDialect(zone: string): Dialect {
  const inZone = (sql: string): string => `at_timezone(${sql}, ${singleQuoted(zone)})`;
  return {
    name: doubleQuoted,
    text: singleQuoted,
    instant: (time) => `timestamp '${time.toUTC().toSQL({ includeOffset: false })} UTC'`,
    asText(sql, { nativeType }) {
      if (nativeType.startsWith('varchar')) return sql;
      if (nativeType === 'varbinary') return `to_hex(${sql})`;
      if (/^(array|map|row|json)/.test(nativeType))
        return `json_format(cast(${withTextLeaves(sql, nativeType)} as json))`;
      // A plain cast would write 1.5 as 1.5E0.
      if (nativeType === 'double' || nativeType === 'real') return replace(`format('%s', ${sql})`, '\\.0$', '');
      return nativeType.startsWith('char') ? `rtrim(cast(${sql} as varchar), ' ')` : `cast(${sql} as varchar)`;
    },
    native: (sql, { nativeType }) => (/^timestamp.*zone$/.test(nativeType) ? inZone(sql) : sql),
    ownLiteral: (text, { nativeType }) => `cast(${singleQuoted(text)} as ${nativeType})`,
    matches: (text, regex) => `regexp_like(${text}, ${regexOf(regex)})`,
    replace,
    isBlank: (text) => `ltrim(${text}, ${singleQuoted(BLANKS)}) = ''`,
    length: (text) => `length(${text})`,
    countIf: filteredCount,
    random: 'random()',
    bucket: (sql, starts) => `cardinality(filter(array[${starts.join(', ')}], _start -> _start <= ${sql}))`,
    decimals: { digits: 38, scale: 37 },
    toDecimal: (sql, scale) => `try_cast(${sql} as decimal(38, ${scale}))`,
    toInteger: (sql) => `try_cast(${sql} as integer)`,
    toDouble: (sql) => `try_cast(${sql} as double)`,
    fromMicroseconds(sql, isLocal) {
      const instant = `cast(from_unixtime_nanos(cast(${sql} as decimal(20)) * 1000) as ${INSTANT})`;
      return isLocal
        ? `with_timezone(cast(at_timezone(${instant}, 'UTC') as timestamp(6)), ${singleQuoted(zone)})`
        : instant;
    },
    toTimestamp: (sql, from) =>
      inZone(
        `try_cast(${from === 'text' ? replace(replace(sql, '(\\d)T', '$1 '), '(:.*[-+]\\d\\d)(\\d\\d)$', '$1:$2') : sql} as ${INSTANT})`,
      ),
  };
}
