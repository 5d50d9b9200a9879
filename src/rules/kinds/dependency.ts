import { comparable, joinKeys, type FieldSql } from '../../fields/field-sql.js';
import { expressionsOf, selectFrom, type RowSet } from '../../metrics/row-set.js';
import { Field } from '../../options/decorators.js';
import type { Dialect } from '../../sql/dialect.js';
import { and, isNotNull } from '../../sql/predicate.js';
import { numbered, numberedNames, subquery } from '../../sql/select.js';
import { joined, predicate, ROW_COUNT, sql, type Sql, type Statement } from '../../sql/sql.js';
import type { RuleKind } from '../kind.js';
import { FieldOptions } from '../options.js';
import { joinOn, rowPlan, type RowTest } from '../row-rule.js';

class DependencyOptions extends FieldOptions {
  @Field('The fields that decide its value.', { required: true, list: true }) from!: string[];
}

export const dependency: RuleKind<DependencyOptions, [FieldSql[], FieldSql]> = {
  name: 'dependency',
  summary:
    'A row fails when its value differs from the commonest among rows with the same "from". In a tie, all of them fail.',
  family: 'row',
  dimension: 'consistency',
  Options: DependencyOptions,
  comparesRows: true,
  prepare: ({ from, field }, { table }) => Promise.all([table.values(from), table.value(field)]),
  plan(options, [deciding, typed], rows) {
    const planOn = (some: RowSet): ReturnType<typeof rowPlan> =>
      rowPlan(options, some, {
        ...differing(some, deciding, typed),
        wording: `have a value in ${options.field} that differs from the usual one for the same ${options.from.join(' and ')}`,
        // Only the result's own window and group need be counted.
        list(listing) {
          const { condition, joins } = planOn(listing.rows).failing;
          return listing.where(condition, joins);
        },
      });
    return { ...planOn(rows), columns: typed.columns };
  },
};

function differing(rows: RowSet, deciding: FieldSql[], typed: FieldSql): Omit<RowTest, 'wording'> {
  const { source } = rows;
  // Not every source has a min() of booleans.
  const value =
    typed.type === 'boolean'
      ? { ...typed, type: 'integer' as const, sql: sql`case ${typed.sql} when true then 1 when false then 0 end` }
      : typed;
  const keys = [
    ...rows.groups.flatMap((group) => joinKeys(source.dialect, group)),
    ...deciding.map((one) => comparable(source.dialect, one)),
  ];
  const variants = { ...numbered('assay_k', keys), variant: comparable(source.dialect, value) };
  const counts = selectFrom(rows, {
    columns: { ...variants, spelling: sql`min(${value.sql})`, n: ROW_COUNT },
    where: and(...expressionsOf([...deciding, value]).map(isNotNull)),
    groupBy: Object.values(variants),
  });
  const { joins, alias, isFound } = joinOn(disputed(source.dialect, counts, numberedNames('assay_k', keys)), keys);
  const commonest = sql`${alias}.assay_commonest`;
  return {
    values: [...deciding, typed],
    joins,
    cluster: expressionsOf(deciding),
    fails: predicate`${isFound} and (${commonest} is null or ${commonest} <> ${value.sql})`,
    proposed: { name: typed.name, sql: commonest, type: typed.type, sensitive: typed.sensitive },
  };
}

/** The keys that have several variants, each with its commonest, or NULL in a tie. */
function disputed({ select }: Dialect, counts: Statement, keys: Sql[]): Statement {
  const partition = sql`partition by ${joined(keys)}`;
  const columns = {
    place: sql`rank() over (${partition} order by n desc)`,
    variants: sql`count(*) over (${partition})`,
  };
  return select({
    columns: { ...numbered('assay_k', keys), assay_commonest: sql`case when count(*) = 1 then min(spelling) end` },
    from: subquery(select({ allOf: sql`_v`, columns, from: subquery(counts, sql`_v`) }), sql`_r`),
    where: predicate`place = 1 and variants > 1`,
    groupBy: keys,
  });
}
