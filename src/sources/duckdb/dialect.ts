import type { Column } from '../../sql/column.js';
import { backslashGroups, ESCAPED_BLANKS, singleQuoted, tuples, USUAL, type Dialect } from '../../sql/dialect.js';
import { portableRegex } from '../../sql/regex.js';
import { standardSelect, type Select } from '../../sql/select.js';
import { bare, joined, predicate, relation, sql, statement, type Sql, type Statement } from '../../sql/sql.js';

const FLAVOUR = { end: '$', wordBoundary: '\\b', notWordBoundary: '\\B' };

const replace: Dialect['replace'] = (text, regex, replacement) =>
  sql`regexp_replace(${text}, ${singleQuoted(portableRegex(regex, FLAVOUR, true))}, ${singleQuoted(backslashGroups(replacement))}, 'g')`;

/** A binary search, written out. */
function search(starts: Sql[], low = 0, high = starts.length): Sql {
  const middle = (low + high) >> 1;
  return low === high
    ? sql`${low}`
    : sql`if(v < ${starts[middle] as Sql}, ${search(starts, low, middle)}, ${search(starts, middle + 1, high)})`;
}

/** Nanoseconds compare with nothing else. A cast would round them, and so move a day's last moment to the next. */
function inMicroseconds(value: Sql, { nativeType }: Column): Sql {
  const zone = /^timestamp(tz|)_ns$/.exec(nativeType)?.[1];
  return zone === undefined ? value : sql`${bare(`make_timestamp${zone}`)}(epoch_ns(${value}) // 1000)`;
}

/** A stream keeps the order of the rows, at the cost of all threads but one, and in tiny chunks if it has few. So those are gathered first. */
function select(query: Select): Statement {
  const { sparseIn: alias, from, joins = [], where, columns, limit } = query;
  if (!alias) return standardSelect(query);
  const [early, late] = joins.length ? [query, {}] : [{ from, where, limit }, { columns }];
  return statement`with ${alias} as materialized (${standardSelect(early)})\n${standardSelect({ ...late, from: relation`${alias}` })}`;
}

export const duckdbDialect: Dialect = {
  ...USUAL,
  select,
  clockTime: (time) => sql`timestamp ${singleQuoted(String(time.toSQL({ includeOffset: false })))}`,
  asText: (value, { nativeType }) => (nativeType === 'varchar' ? value : sql`cast(${value} as varchar)`),
  native: inMicroseconds,
  asHex: (value) => sql`hex(${value})`,
  nullSafe: (value) => sql`[${value}]`,
  matches: (text, regex) => predicate`regexp_matches(${text}, ${singleQuoted(portableRegex(regex, FLAVOUR))})`,
  replace,
  jsonText: (string) => sql`try(json_extract_string(${string}, '$'))`,
  asJson: (value) => sql`cast(to_json(${value}) as varchar)`,
  byteLength: (text) => sql`strlen(${text})`,
  isInMany: (value, literals) => predicate`${value} in (select unnest([${joined(literals)}]))`,
  // Outside a list, a row with a NULL would be held against each of the others in turn.
  isInRows: (values, rows) => predicate`[${tuples([values])}] in (select [unnest([${tuples(rows)}])])`,
  // Trimming copies the text, so it is tried only where the first character could be a blank.
  isBlank: (text) =>
    predicate`(case when ${text} between '!' and '~' then false else ltrim(${text}, ${ESCAPED_BLANKS}) = '' end)`,
  bucket: (value, starts) =>
    sql`list_transform([${starts[0]?.startsWith('date') ? value : sql`cast(${value} as timestamptz)`}], lambda v: ${search(starts)})[1]`,
  fromMicroseconds: (value, isLocal) =>
    sql`cast(${isLocal ? sql`make_timestamp` : sql`make_timestamptz`}(try_cast(${value} as bigint)) as timestamptz)`,
  toTimestamp: (value, from) =>
    sql`try_cast(${from === 'text' ? replace(sql`replace(${value}, 'UTC', 'Z')`, ' ([-+Z])', '$1') : value} as timestamptz)`,
};

/** Stacks the rows of queries whose columns differ. */
export const unionByName = (queries: Statement[]): Statement =>
  statement`${joined(queries, sql`\nunion all by name `)}`;
