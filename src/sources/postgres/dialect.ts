import type { Column } from '../../sql/column.js';
import { backslashGroups, BLANKS, doubleQuoted, filteredCount, singleQuoted, type Dialect } from '../../sql/dialect.js';
import { LOOKAROUND_BOUNDARIES, portableRegex } from '../../sql/regex.js';
import { asStringTests } from './simple-pattern.js';

const BARE_COLUMN = /^(\w+\.)?"[^"]+"$/;
const FLAVOUR = { end: '$', ...LOOKAROUND_BOUNDARIES };
const BLANK_SET = `E'${BLANKS.replace('\t\r\n', '\\t\\r\\n')}'`;

// A cast would add /32 to every address.
const printed = (sql: string, { fullType }: Column): string =>
  fullType === 'inet' ? `abbrev(${sql})` : `${sql}::text`;

export const postgresDialect: Dialect = {
  name: doubleQuoted,
  text: singleQuoted,
  instant: (time) => `timestamptz '${time.toISO()}'`,
  // A column may have a collation that ignores case; a database's default never does.
  asText: (sql, column) => (column.comparesExactly ? sql : `(${printed(sql, column)} collate "default")`),
  native: (sql, { ownType }) => (ownType === 'money' ? `cast(${sql} as numeric)` : sql),
  nullSafe: (sql) => `array[${sql}]`,
  // String tests repeat their operand, which pays only for a bare column.
  matches: (text, regex) =>
    (BARE_COLUMN.test(text) && asStringTests(text, regex)) ||
    `${text} ~ ${singleQuoted(portableRegex(regex, FLAVOUR))}`,
  replace: (text, regex, replacement) =>
    `regexp_replace(${text}, ${singleQuoted(portableRegex(regex, FLAVOUR, true))}, ${singleQuoted(backslashGroups(replacement))}, 'g')`,
  // Trimming copies the text, so it is tried only where the first character could be a blank. 160 & 127 is 32.
  isBlank: (text) => `((ascii(${text}) & 127) <= 32 and ltrim(${text}, ${BLANK_SET}) = '')`,
  // Sorting millions of groups is twice as quick as hashing them to disk. OFFSET keeps the planner from undoing it.
  afterManyGroups: (ordinals) => ` order by ${ordinals} offset 0`,
  length: (text) => `length(${text})`,
  countIf: filteredCount,
  random: 'random()',
  bucket: (sql, starts) => `width_bucket(${sql}, array[${starts.join(', ')}])`,
  toDecimal: (sql) => `cast(${sql} as numeric)`,
  toInteger: (sql) => `cast(${sql} as integer)`,
  toDouble: (sql) => `cast(${sql} as double precision)`,
  fromMicroseconds: (sql, isLocal) =>
    `cast(${isLocal ? 'timestamp' : 'timestamptz'} 'epoch' + ${sql} * interval '1 microsecond' as timestamptz)`,
  toTimestamp: (sql) => `cast(${sql} as timestamptz)`,
};
