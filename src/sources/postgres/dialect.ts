import type { Column } from '../../sql/column.js';
import { backslashGroups, ESCAPED_BLANKS, singleQuoted, tuples, USUAL, type Dialect } from '../../sql/dialect.js';
import { LOOKAROUND_BOUNDARIES, portableRegex } from '../../sql/regex.js';
import { standardSelect } from '../../sql/select.js';
import { joined, predicate, sql, statement, type Sql } from '../../sql/sql.js';
import { asStringTests } from './simple-pattern.js';

const BARE_COLUMN = /^(\w+\.)?"[^"]+"$/;
const FLAVOUR = { end: '$', ...LOOKAROUND_BOUNDARIES };

// A cast would add /32 to every address.
const printed = (value: Sql, { fullType }: Column): Sql =>
  fullType === 'inet' ? sql`abbrev(${value})` : sql`${value}::text`;

export const matchesRegex: Dialect['matches'] = (text, regex) =>
  predicate`${text} ~ ${singleQuoted(portableRegex(regex, FLAVOUR))}`;

const LITERAL = /(~ )?('[^']*(?:''[^']*)*')(, '[^']*', 'g'\))?/g;

const patternsIn = (text: Sql): string[] =>
  [...text.matchAll(LITERAL)].flatMap(([, operator, literal = '', replacement]) =>
    operator || replacement ? literal : [],
  );

export const postgresDialect: Dialect = {
  ...USUAL,
  // Sorting millions of groups is twice as quick as hashing them to disk. OFFSET keeps the planner from undoing it.
  select: (select) =>
    select.hasManyGroups
      ? statement`${standardSelect({ ...select, orderBy: select.groupBy })} offset 0`
      : standardSelect(select),
  bytewise: { keyOf: (text) => sql`(${text} collate "C")`, textOf: (key) => key },
  // A column may have a collation that ignores case; a database's default never does.
  asText: (value, column) => (column.comparesExactly ? value : sql`(${printed(value, column)} collate "default")`),
  native: (value, { ownType }) => (ownType === 'money' ? sql`cast(${value} as numeric)` : value),
  nullSafe: (value) => sql`array[${value}]`,
  // String tests repeat their operand, which pays only for a bare column.
  matches: (text, regex) => (BARE_COLUMN.test(text) && asStringTests(text, regex)) || matchesRegex(text, regex),
  replace: (text, regex, replacement) =>
    sql`regexp_replace(${text}, ${singleQuoted(portableRegex(regex, FLAVOUR, true))}, ${singleQuoted(backslashGroups(replacement).replaceAll('\\0', '\\&'))}, 'g')`,
  patterns: { most: 32, in: patternsIn },
  jsonText: (string) => sql`(cast(${string} as json) #>> '{}')`,
  asJson: (value) => sql`cast(to_json(${value}) as text)`,
  // Trimming copies the text, so it is tried only where the first character could be a blank. 160 & 127 is 32.
  isBlank: (text) => predicate`((ascii(${text}) & 127) <= 32 and ltrim(${text}, ${ESCAPED_BLANKS}) = '')`,
  byteLength: (text) => sql`octet_length(${text})`,
  // Before version 14, only a query is hashed.
  isInMany: (value, literals) => predicate`${value} in (values ${joined(literals.map((one) => sql`(${one})`))})`,
  isInRows: (values, rows) => predicate`${tuples([values])} in (values ${tuples(rows)})`,
  hasStillClock: true,
  bucket: (value, starts) => sql`width_bucket(${value}, array[${joined(starts)}])`,
  decimals: undefined,
  toDecimal: (value) => sql`cast(${value} as numeric)`,
  toInteger: (value) => sql`cast(${value} as integer)`,
  toDouble: (value) => sql`cast(${value} as double precision)`,
  fromMicroseconds: (value, isLocal) =>
    sql`cast(${isLocal ? sql`timestamp` : sql`timestamptz`} 'epoch' + ${value} * interval '1 microsecond' as timestamptz)`,
  toTimestamp: (value) => sql`cast(${value} as timestamptz)`,
};
