import { BLANKS, singleQuoted, typeName, USUAL, type Dialect } from '../../sql/dialect.js';
import { LOOKAROUND_BOUNDARIES, portableRegex } from '../../sql/regex.js';
import { joined, predicate, sql, type Sql } from '../../sql/sql.js';

const FLAVOUR = { end: '\\z', ...LOOKAROUND_BOUNDARIES };
const INSTANT = sql`timestamp(6) with time zone`;

// Its `^` would also match after a line break.
const regexOf = (regex: string, keepGroups = false): Sql =>
  singleQuoted(portableRegex(regex, { ...FLAVOUR, start: '\\A' }, keepGroups));
const replace: Dialect['replace'] = (text, regex, replacement) =>
  sql`regexp_replace(${text}, ${regexOf(regex, true)}, ${singleQuoted(replacement)})`;

const HAS_NO_JSON =
  /\b(uuid|ipaddress|char\(\d+\)|time\(\d+\)( with time zone)?|timestamp\(\d+\) with time zone)(?=[,)])/g;

function withTextLeaves(value: Sql, type: string): Sql {
  const plainer = type.replace(HAS_NO_JSON, 'varchar');
  return plainer === type ? value : sql`cast(${value} as ${typeName(plainer)})`;
}

/** Every instant is moved to the source's zone, because Trino takes a value's date in the zone that it carries. */
export function trinoDialect(zone: string): Dialect {
  const inZone = (value: Sql): Sql => sql`at_timezone(${value}, ${singleQuoted(zone)})`;
  return {
    ...USUAL,
    instant: (time) => sql`timestamp ${singleQuoted(`${time.toUTC().toSQL({ includeOffset: false })} UTC`)}`,
    asText(value, { nativeType }) {
      if (nativeType.startsWith('varchar')) return value;
      if (nativeType === 'varbinary') return sql`to_hex(${value})`;
      if (/^(array|map|row|json)/.test(nativeType))
        return sql`json_format(cast(${withTextLeaves(value, nativeType)} as json))`;
      // A plain cast would write 1.5 as 1.5E0.
      if (nativeType === 'double' || nativeType === 'real') return replace(sql`format('%s', ${value})`, '\\.0$', '');
      return nativeType.startsWith('char')
        ? sql`rtrim(cast(${value} as varchar), ' ')`
        : sql`cast(${value} as varchar)`;
    },
    native: (value, { nativeType }) => (/^timestamp.*zone$/.test(nativeType) ? inZone(value) : value),
    ownLiteral: (text, { nativeType }) => sql`cast(${singleQuoted(text)} as ${typeName(nativeType)})`,
    matches: (text, regex) => predicate`regexp_like(${text}, ${regexOf(regex)})`,
    replace,
    // A filter is compiled to one Java method, which holds 64 kB.
    patterns: { most: 300, in: (text) => text.match(/regexp_/g) ?? [], eachUse: true },
    jsonText: (string) => sql`json_extract_scalar(${string}, '$')`,
    isBlank: (text) => predicate`ltrim(${text}, ${singleQuoted(BLANKS)}) = ''`,
    bucket: (value, starts) => sql`cardinality(filter(array[${joined(starts)}], _start -> _start <= ${value}))`,
    fromMicroseconds(value, isLocal) {
      const instant = sql`cast(from_unixtime_nanos(cast(${value} as decimal(20)) * 1000) as ${INSTANT})`;
      return isLocal
        ? sql`with_timezone(cast(at_timezone(${instant}, 'UTC') as timestamp(6)), ${singleQuoted(zone)})`
        : instant;
    },
    toTimestamp: (value, from) =>
      inZone(
        sql`try_cast(${from === 'text' ? replace(replace(value, '(\\d)T', '$1 '), '(:.*[-+]\\d\\d)(\\d\\d)$', '$1:$2') : value} as ${INSTANT})`,
      ),
  };
}
