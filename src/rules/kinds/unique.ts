import { comparable, joinKeys, type FieldSql } from '../../fields/field-sql.js';
import { aliased, ordinals, rowsIn, type TableRowSet } from '../../metrics/row-set.js';
import type { AggregateQuery } from '../../sources/scan.js';
import { and, not, or } from '../../sql/dialect.js';
import type { RuleKind } from '../kind.js';
import { fieldsOf, FieldsOptions } from '../options.js';
import { joinOn, rowPlan } from '../row-rule.js';

export const unique: RuleKind<FieldsOptions> = {
  name: 'unique',
  summary: 'A row fails when another row has the same values. Every row of such a group counts.',
  family: 'row',
  dimension: 'uniqueness',
  Options: FieldsOptions,
  ignoresWindow: true,
  async plan(options, rows) {
    const { dialect } = rows.source;
    const values = await rows.table.values(fieldsOf(options));
    const checked = not(and(...values.map(({ missing }) => missing)));
    const invalid = or(...values.map((value) => value.invalid));
    // A lone field is never NULL in a checked row.
    const keysOf = (value: FieldSql): string[] =>
      values.length === 1 ? [comparable(dialect, value)] : joinKeys(dialect, value);
    const keys = [...rows.groups.flatMap((group) => joinKeys(dialect, group)), ...values.flatMap(keysOf)];
    const repeated = `select * from (select ${aliased(keys, 'assay_k').join(', ')}, count(*) as assay_n
      from ${rowsIn(rows, and(checked, not(invalid)))} ${groupedBy(rows, keys.length)}) _r where assay_n > 1`;
    const { joins, isFound } = joinOn(repeated, keys);
    const plan = rowPlan(options, rows, {
      values,
      checked,
      joins,
      fails: isFound,
      wording: `share the same ${fieldsOf(options).join(' and ')} with another row`,
    });
    const parts = values.map((value) => comparable(dialect, value));
    return { ...plan, query: countedInOnePass(rows, parts, checked, invalid) };
  },
};

const groupedBy = ({ source }: TableRowSet, count: number): string =>
  `group by ${ordinals(count)}${source.dialect.afterManyGroups?.(ordinals(count)) ?? ''}`;

/** Listing the rows takes a join, but counting them does not. */
function countedInOnePass(rows: TableRowSet, parts: string[], checked: string, invalid: string): AggregateQuery {
  const groups = rows.groups.map(({ sql }) => sql);
  const flags = invalid === 'false' ? [] : [`case when ${invalid} then 1 else 0 end`];
  const cells = [...aliased(groups, 'g'), ...aliased(flags, 'bad'), ...aliased(parts, 'k')];
  const isInvalid = flags.length ? 'bad0 = 1' : 'false';
  return {
    source: rows.source,
    from: `(select ${cells.join(', ')}, count(*) as n from ${rowsIn(rows, checked)} ${groupedBy(rows, cells.length)}) _u`,
    groups: groups.map((_, index) => `g${index}`),
    mostGroups: rows.mostGroups,
    aggregates: {
      rows: 'sum(n)',
      checked: 'sum(n)',
      failed: `sum(case when ${or('n > 1', isInvalid)} then n else 0 end)`,
      invalid: `sum(case when ${isInvalid} then n else 0 end)`,
    },
  };
}
