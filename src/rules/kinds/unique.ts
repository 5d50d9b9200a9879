import { Enforced } from '../../fields/enforced.js';
import { comparable, joinKeys, type FieldSql } from '../../fields/field-sql.js';
import { expressionsOf, groupColumns, outerQuery, rowsIn, selectFrom, type RowSet } from '../../metrics/row-set.js';
import type { AggregateQuery } from '../../sources/scan.js';
import { isAmong } from '../../fields/among.js';
import type { Row } from '../../sources/source.js';
import type { Dialect } from '../../sql/dialect.js';
import { ALWAYS, and, NEVER, not, oneOrZero, or } from '../../sql/predicate.js';
import { numbered, subquery, type Named } from '../../sql/select.js';
import { predicate, ROW_COUNT, sql, type Predicate, type Sql, type Statement } from '../../sql/sql.js';
import { sum } from '../../support/collections.js';
import type { Repeats, RuleKind } from '../kind.js';
import { isAmongRows, isAsStored, presentKey, type Listing } from '../listing.js';
import { fieldsOf, FieldsOptions } from '../options.js';
import { joinOn, rowPlan } from '../row-rule.js';

export const unique: RuleKind<FieldsOptions, { values: FieldSql[]; isEnforced: boolean; checksAll: boolean }> = {
  name: 'unique',
  summary: 'A row fails when another row has the same values. Every row of such a group counts.',
  family: 'row',
  dimension: 'uniqueness',
  Options: FieldsOptions,
  ignoresWindow: true,
  comparesRows: true,
  async prepare(options, { table }) {
    const values = await table.values(fieldsOf(options));
    const enforced = new Enforced(table);
    return {
      values,
      isEnforced: enforced.areUnique(values),
      checksAll: values.some((value) => enforced.isNeverMissing(value)),
    };
  },
  plan(options, { values, isEnforced, checksAll }, rows) {
    const { dialect } = rows.source;

    const checked = checksAll ? ALWAYS : not(and(...values.map(({ missing }) => missing)));
    const invalid = or(...values.map((value) => value.invalid));
    // A lone field is never NULL in a checked row.
    const keysOf = (value: FieldSql): Sql[] =>
      values.length === 1 ? [comparable(dialect, value)] : joinKeys(dialect, value);
    const keys = [...rows.groups.flatMap((group) => joinKeys(dialect, group)), ...values.flatMap(keysOf)];
    const counts = counted(rows, numbered('assay_k', keys), and(checked, not(invalid)));
    const repeated = dialect.select({ from: subquery(counts, sql`_r`), where: predicate`assay_n > 1` });
    const { joins, isFound } = joinOn(repeated, keys);
    const wording = `share the same ${fieldsOf(options).join(' and ')} with another row`;
    const list = (listing: Listing): Statement | undefined => {
      if (invalid !== NEVER && listing.client.prefersExists) return undefined;
      const lone = values.length === 1 ? values[0] : undefined;
      const columns = lone ? [presentKey(dialect, lone, !!lone.isShort)] : values.flatMap(keysOf);
      const among = rowsIn(listing.rows, and(checked, not(invalid)));
      const isRepeated = isAmongRows(columns, listing.select({ ...among, columns, isRepeated: true }));
      // A lone value that is missing equals none that is there.
      return listing.where(and(lone && isAsStored(lone) ? undefined : checked, or(invalid, isRepeated)));
    };
    const cluster = expressionsOf(values);
    const test = { values, isEnforced, checked, cluster, wording, list };
    const plan = rowPlan(options, rows, { ...test, joins, fails: isFound });
    const parts = values.map((value) => groupedBy(dialect, value));
    const repeats: Repeats = {
      select: (most) => repeatedValues(rows, values, and(checked, not(invalid)), most + 1),
      failingAmong(cells) {
        const fails = hasOneOf(rows, values, cells);
        return fails && rowPlan(options, rows, { ...test, fails }).failing;
      },
    };
    return { ...plan, repeats, query: countedInOnePass(rows, parts, checked, invalid) };
  },
};

/** Within one column, a cheaper key will do than one that another table must match. */
function groupedBy(dialect: Dialect, value: FieldSql): Sql {
  if (value.twin && value.sql === value.raw) return value.twin;
  if (isBytewise(dialect, value)) return dialect.bytewise?.keyOf(value.sql) ?? value.sql;
  return comparable(dialect, value);
}

const isBytewise = ({ textKey }: Dialect, { type, identity, isShort }: FieldSql): boolean =>
  type === 'text' && !identity && (!textKey || !!isShort);

/** The labels of groups are selected as they are, and not every source sorts those exactly. */
const maySort = ({ source, groups }: RowSet): boolean =>
  !source.dialect.textKey || groups.every(({ type }) => type !== 'text');

function counted(rows: RowSet, keys: Named, where: Predicate): Statement {
  const groupBy = Object.values(keys);
  return selectFrom(rows, { columns: { ...keys, assay_n: ROW_COUNT }, where, groupBy, hasManyGroups: maySort(rows) });
}

/** The values go back to the source as literals, and a server hangs up on a statement that is too long. */
const LITERALS = { longest: 200, characters: 500_000 };
/** With more combinations of several fields, reading their list takes longer than a join. */
const MOST_COMBINATIONS = 2000;

/** Text that is too long for a literal is cut off just beyond that length. */
function repeatedValues(rows: RowSet, values: FieldSql[], where: Predicate, limit: number): Statement {
  const { dialect } = rows.source;
  const parts = values.map((value) => groupedBy(dialect, value));
  const mayBeLong = ({ type, size }: FieldSql): boolean => type === 'text' && !!size;
  // Where text is grouped by its hash or in its own type, the text itself has to be picked.
  const printed = values.map((value, index) => {
    const isGroupedAsItIs =
      [value.sql, value.twin].includes(parts[index]) ||
      isBytewise(dialect, value) ||
      (value.identity && !mayBeLong(value));
    return isGroupedAsItIs ? (parts[index] as Sql) : sql`min(${value.sql})`;
  });
  const groupBy = [...expressionsOf(rows.groups), ...parts];
  const others = groupBy.filter((part) => !printed.includes(part));
  const columns = { n: ROW_COUNT, ...numbered('v', printed), ...numbered('k', others) };
  const having = predicate`count(*) > 1`;
  const repeated = selectFrom(rows, { columns, where, groupBy, having, hasManyGroups: maySort(rows), limit });
  const cut = values.map((value, index) => {
    const cell = (isBytewise(dialect, value) && dialect.bytewise?.textOf(sql`v${index}`)) || sql`v${index}`;
    return mayBeLong(value) ? sql`substr(${cell}, 1, ${LITERALS.longest + 1})` : cell;
  });
  return dialect.select({ columns: [sql`n`, ...cut], from: subquery(repeated, sql`_r`) });
}

function hasOneOf({ source, groups }: RowSet, values: FieldSql[], cells: Row[]): Predicate | undefined {
  if (!cells.length) return NEVER;
  const lengths = cells.flat().map((cell) => cell?.length ?? 0);
  const areShort = lengths.every((length) => length <= LITERALS.longest) && sum(lengths) <= LITERALS.characters;
  // A server may log its statements.
  const hasLiterals =
    areShort && values.every(({ type, sensitive }) => !sensitive && ['text', 'integer', 'date'].includes(type));
  const isQuick = hasLiterals && !groups.length && (values.length === 1 || cells.length <= MOST_COMBINATIONS);
  return isQuick ? isAmong(source, { values, cells }) : undefined;
}

/** Listing the rows takes a join, but counting them does not. */
function countedInOnePass(rows: RowSet, parts: Sql[], checked: Predicate, invalid: Predicate): AggregateQuery {
  const flags = { judged: oneOrZero(checked), ...(invalid !== NEVER && { bad: oneOrZero(invalid) }) };
  const keys = { ...groupColumns(rows), ...flags, ...numbered('k', parts) };
  const [isChecked, isInvalid] = [predicate`judged = 1`, flags.bad ? predicate`bad = 1` : NEVER];
  const rowsWhere = (condition: Predicate): Sql => sql`sum(case when ${condition} then assay_n else 0 end)`;
  return outerQuery(rows, counted(rows, keys, ALWAYS), {
    rows: sql`sum(assay_n)`,
    checked: rowsWhere(isChecked),
    failed: rowsWhere(and(isChecked, or(predicate`assay_n > 1`, isInvalid))),
    invalid: rowsWhere(isInvalid),
  });
}
