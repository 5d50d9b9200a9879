import { comparable, type FieldSql } from '../../fields/field-sql.js';
import { selectFrom, type RowSet, type TableRowSet } from '../../metrics/row-set.js';
import { oneOf, Table, Text } from '../../options/decorators.js';
import { joined, predicate, sql, type Sql } from '../../sql/sql.js';
import { isRecord } from '../../support/collections.js';
import type { Plan, PlanContext, RuleKind } from '../kind.js';
import { FieldOptions, OtherTable } from '../options.js';
import { together } from '../other-table.js';
import { joinOn, rowPlan } from '../row-rule.js';

class SchemeTable extends OtherTable {
  @Text('The column of variants.') variant = 'variant';
  @Text('The column of their standard forms.') standard = 'standard';
}

class StandardOptions extends FieldOptions {
  @Text('Each standard form, with its variants.', { map: true, list: true }) scheme?: Record<string, string[]>;
  @Table('A table of variants and their standard forms.', SchemeTable) in?: SchemeTable;

  conflicts(): string[] {
    const variants = Object.values(this.scheme ?? {}).flatMap((list) => [...new Set(list)]);
    if (this.scheme && (!variants.length || new Set(variants).size < variants.length))
      return ['needs variants in its scheme, each under one standard.'];
    return oneOf(this, 'scheme', 'in');
  }
}

export const standard: RuleKind<StandardOptions> = {
  name: 'standard',
  summary: 'A row fails when the value is a known variant. The standard form is proposed in its place.',
  family: 'row',
  dimension: 'consistency',
  Options: StandardOptions,
  normalize: ({ scheme, ...keys }) => ({
    ...keys,
    [isRecord(scheme) && typeof (scheme.table ?? scheme.query) === 'string' ? 'in' : 'scheme']: scheme,
  }),
  async plan(options, rows, context) {
    const value = await rows.table.value(options.field, 'text');
    if (options.in) return planOnTable(options, options.in, rows, value, context);
    const { text } = rows.source.dialect;
    const cases = Object.entries(options.scheme ?? {})
      .filter(([, variants]) => variants.length)
      .map(([form, variants]) => sql`when ${value.present} in (${joined(variants.map(text))}) then ${text(form)}`);
    return planWith(options, rows, value, sql`case ${joined(cases, sql` `)} end`);
  },
};

async function planOnTable(
  options: StandardOptions,
  scheme: SchemeTable,
  rows: TableRowSet,
  value: FieldSql,
  context: PlanContext,
): Promise<Plan> {
  const list = await context.open(scheme);
  const pair = await Promise.all([scheme.variant, scheme.standard].map((column) => list.table.value(column, 'text')));
  const [own, other] = await together([rows, [value]], [list, pair], context);
  const [[checked], [variant, form]] = [own.values as [FieldSql], other.values as [FieldSql, FieldSql]];
  const { dialect } = own.rows.source;
  const key = comparable(dialect, variant);
  const forms = selectFrom(other.rows, {
    columns: { assay_k0: key, assay_form: sql`min(${form.sql})` },
    groupBy: [key],
  });
  const { joins, alias } = joinOn(forms, [comparable(dialect, checked)]);
  // A proposal shows the standard form, and that the row's own value is one of its variants.
  const sensitive = [checked, variant, form].some((one) => one.sensitive);
  return planWith(options, own.rows, { ...checked, sensitive }, sql`${alias}.assay_form`, joins);
}

function planWith(options: StandardOptions, rows: RowSet, value: FieldSql, form: Sql, joins?: Sql[]): Plan {
  return rowPlan(options, rows, {
    values: [value],
    joins,
    fails: predicate`coalesce(${form} <> ${value.present}, false)`,
    proposed: { name: value.name, sql: form, type: 'text', sensitive: value.sensitive },
    wording: `have a variant in ${options.field} in place of its standard form`,
  });
}
