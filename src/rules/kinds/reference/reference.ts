import { ROW } from '../../../fields/bound-table.js';
import { Enforced } from '../../../fields/enforced.js';
import { comparable, type FieldSql } from '../../../fields/field-sql.js';
import { expressionsOf, rowsIn, selectFrom } from '../../../metrics/row-set.js';
import type { Staged } from '../../../metrics/stage.js';
import { Choice, Table, Text } from '../../../options/decorators.js';
import { sqlOf, tokensOf } from '../../../sql/lexer.js';
import { ALWAYS, and, isNotNull, not, or } from '../../../sql/predicate.js';
import { numbered } from '../../../sql/select.js';
import { predicate, sql, type Predicate, type Sql } from '../../../sql/sql.js';
import { forJoin, type Place } from '../../common-type.js';
import { PROPOSED, type RuleKind } from '../../kind.js';
import { isAmongRows, isAsStored, presentKey, type Listing } from '../../listing.js';
import { fieldsOf, FieldsOptions, OtherTable } from '../../options.js';
import { inScratch, together } from '../../other-table.js';
import { joinOn, rowPlan } from '../../row-rule.js';
import { nearestValues, type Nearest } from './nearest.js';

const MATCHES = ['exact', 'ignoreCase', 'similar'] as const;

class ListTable extends OtherTable {
  @Text("The column to look in. The default is the field's name.") column?: string;
  @Text('One column for each of the fields.', { list: true }) columns?: string[];
}

class ReferenceOptions extends FieldsOptions {
  @Table('The table in which the values must exist.', ListTable, { required: true }) in!: ListTable;
  @Choice('How text is compared. With similar, the nearest value is proposed. The default is exact.', MATCHES)
  match?: (typeof MATCHES)[number];

  override conflicts(): string[] {
    const faults = super.conflicts();
    return faults.length || columnsOf(this).length === fieldsOf(this).length
      ? faults
      : ['needs as many columns under "in" as it has fields.'];
  }
}

const columnsOf = (options: ReferenceOptions): string[] =>
  options.in.columns ?? (options.in.column ? [options.in.column] : fieldsOf(options));

interface Prepared {
  sides: [Staged, Staged];
  isEnforced?: boolean;
  /** Whether the list is joined by a key of whole numbers, so that no row can be found twice. */
  isKey?: boolean;
  nearest?: Nearest;
}

export const reference: RuleKind<ReferenceOptions, Prepared> = {
  name: 'reference',
  summary: 'A row fails when no row of the other table has its values. That table may be in another source.',
  family: 'row',
  dimension: 'consistency',
  Options: ReferenceOptions,
  borrows: (options, name) =>
    name === PROPOSED && options.match === 'similar'
      ? columnsOf(options).map((field) => ({ table: options.in, field }))
      : [],
  async prepare(options, rows, context) {
    const list = await context.open(options.in);
    const columns = columnsOf(options);
    const pairOf = (field: string, index: number): Place[] => [
      [rows, field],
      [list, columns[index] as string],
    ];
    const pairs = (await Promise.all(fieldsOf(options).map(pairOf).map(forJoin))) as [FieldSql, FieldSql][];
    const [values, listed] = [pairs.map(([own]) => own), pairs.map(([, other]) => other)];
    const isSimilar = options.match === 'similar' && isPlainText(values[0] as FieldSql);
    if (isSimilar || (options.match === 'ignoreCase' && values.some(isPlainText))) {
      // What a server's lower() does with accents depends on its locale.
      const scratch = await context.scratch([rows, list]);
      const own = await inScratch(rows, values, scratch, context);
      const other = await inScratch({ ...list, columns: [] }, listed, scratch, context);
      const prepared: Prepared = { sides: [own, other] };
      return isSimilar
        ? { ...prepared, nearest: await nearestValues(own, other, lookUp(options, prepared), scratch) }
        : prepared;
    }
    const isEnforced = list.where === ALWAYS && new Enforced(rows.table).areFoundIn(list.table, values, listed);
    const sides = await together([rows, values], [list, listed], context);
    const isKey =
      sides[1].rows.source === list.source &&
      [...values, ...listed].every(({ rawType, present, raw }) => rawType === 'integer' && present === raw) &&
      new Enforced(list.table).areUnique(listed);
    return { sides, isEnforced, isKey };
  },
  plan(options, prepared) {
    const { sides, isEnforced, nearest } = prepared;
    const [own, other] = sides;
    const { joins, isFound } = lookUp(options, prepared);
    // A proposal shows an entry of the list, and about what the row's own value is.
    const sensitive = [...own.values, ...other.values].some((value) => value.sensitive);
    return rowPlan(options, own.rows, {
      values: own.values,
      isEnforced,
      joins: [...joins, ...(nearest?.joins ?? [])],
      proposed: nearest && { name: (own.values[0] as FieldSql).name, sql: nearest.sql, type: 'text', sensitive },
      cluster: expressionsOf(own.values),
      fails: not(isFound),
      list: (listing) =>
        listing.where(and(isUnknown(own, other, listing), ...own.values.map(({ missing }) => not(missing)))),
      wording: `have a value in ${fieldsOf(options).join(' and ')} that is not in ${options.in.table ?? 'the list'}`,
    });
  },
};

const isPlainText = ({ type, ownType }: FieldSql): boolean => type === 'text' && !ownType;

function lookUp({ match }: ReferenceOptions, { sides: [own, other], isKey }: Prepared): ReturnType<typeof joinOn> {
  const { dialect } = own.rows.source;
  const isShort = areShort(own, other);
  // In capitals, ß is written SS.
  const folded = (key: Sql, value: FieldSql): Sql =>
    match === 'ignoreCase' && isPlainText(value) ? sql`replace(lower(upper(${key})), 'ß', 'ss')` : key;
  const keyOf = (value: FieldSql): Sql => (isShort && !value.identity ? value.sql : comparable(dialect, value));
  // A row without a value is not checked, so text need not be tested for blanks once more.
  const ownKeyOf = (value: FieldSql): Sql =>
    value.type === 'text' ? folded(presentKey(dialect, value, isShort), value) : keyOf(value);
  // Two exact numbers may equal one double, and its row would then be joined twice.
  const listed = other.values.map((value, index) =>
    comparesAsDouble(own.values[index] as FieldSql) ? dialect.toDouble(keyOf(value)) : folded(keyOf(value), value),
  );
  const known = selectFrom(other.rows, { columns: numbered('assay_k', listed), isDistinct: !isKey });
  return joinOn(known, own.values.map(ownKeyOf));
}

const areShort = (own: Staged, other: Staged): boolean =>
  own.values.length === 1 && [...own.values, ...other.values].every((value) => value.isShort);

const comparesAsDouble = ({ isDouble, present, raw }: FieldSql): boolean => !!isDouble && present === raw;

/** Without a join, for a row whose values are all there. */
function isUnknown(own: Staged, other: Staged, { client, select }: Listing): Predicate {
  const { dialect } = own.rows.source;
  const isShort = areShort(own, other);
  const keysOf = ({ values }: Staged): Sql[] => values.map((value) => presentKey(dialect, value, isShort));
  const [keys, listed] = [keysOf(own), keysOf(other)];
  // What is missing there by the same test as here cannot equal a value that is present.
  const arePresent = other.values.map((value, index) => {
    const mine = own.values[index] as FieldSql;
    return isAsStored(value) && value.missing.replaceAll(value.raw, () => mine.raw) === mine.missing
      ? undefined
      : not(value.missing);
  });
  if (!client.prefersExists) {
    const known = rowsIn(other.rows, and(...arePresent, ...other.values.map(({ present }) => isNotNull(present))));
    return or(
      ...own.values.map(({ invalid }) => invalid),
      not(isAmongRows(keys, select({ ...known, columns: listed }))),
    );
  }
  const there = <T extends Sql>(text: T): T =>
    sqlOf(tokensOf(text).map((token) => (token.text === ROW ? { ...token, text: '_o' } : token))) as T;
  const equal = listed.map((key, index) => predicate`${there(key)} = ${keys[index] as Sql}`);
  // Within the query, since an OR beside it would have it run for each row. A conversion that fails equals nothing.
  const areValid = own.values.map((value) => (value.present === value.sql ? undefined : not(value.invalid)));
  const where = and(there(and(other.rows.where, ...arePresent)), ...equal, ...areValid);
  return predicate`not exists (\n${select({ columns: [sql`1`], from: there(other.rows.from), where })})`;
}
