import { comparable, type FieldSql } from '../../fields/field-sql.js';
import { selectFrom } from '../../metrics/row-set.js';
import type { Staged } from '../../metrics/stage.js';
import { oneOf, Text } from '../../options/decorators.js';
import type { Dialect } from '../../sql/dialect.js';
import { isIn, not, when } from '../../sql/predicate.js';
import { joined, predicate, sql, type Sql } from '../../sql/sql.js';
import { PROPOSED, type RuleKind } from '../kind.js';
import { FieldOptions } from '../options.js';
import { together } from '../other-table.js';
import { fieldAsText, joinOn, rowPlan } from '../row-rule.js';
import { InlineScheme, schemeFaults, SchemeIn, withSchemeTable, type Scheme, type SchemeTable } from '../scheme.js';

class StandardOptions extends FieldOptions {
  @InlineScheme() scheme?: Scheme;
  @Text('Standard forms, whose variants differ only in case, spaces, dots, hyphens or underscores.', { list: true })
  forms?: string[];
  @SchemeIn() in?: SchemeTable;

  conflicts(): string[] {
    if (this.forms?.length === 0) return ['needs some "forms".'];
    return [...schemeFaults(this.scheme), ...oneOf(this, 'scheme', 'forms', 'in')];
  }
}

export const standard: RuleKind<StandardOptions, [Staged, Staged?]> = {
  name: 'standard',
  summary: 'A row fails when the value is a known variant. The standard form is proposed in its place.',
  family: 'row',
  dimension: 'consistency',
  Options: StandardOptions,
  normalize: withSchemeTable,
  borrows: ({ in: table }, name) =>
    table && name === PROPOSED ? [table.variant, table.standard].map((field) => ({ table, field })) : [],
  async prepare(options, rows, context) {
    const value = await fieldAsText(options, rows);
    if (!options.in) return [{ rows, values: [value] }];
    const list = await context.open(options.in);
    const pair = [options.in.variant, options.in.standard].map((column) => list.table.value(column, 'text'));
    return together([rows, [value]], [list, await Promise.all(pair)], context);
  },
  plan(options, [{ rows, values }, list]) {
    const [own] = values as [FieldSql];
    const { form, joins } = list
      ? formIn(list, own)
      : (options.forms ? formLike : formBy)(options, rows.source.dialect, own);
    // A proposal shows the standard form, and that the row's own value is one of its variants.
    const sensitive = [own, ...(list?.values ?? [])].some((one) => one.sensitive);
    return rowPlan(options, rows, {
      values: [{ ...own, sensitive }],
      joins,
      fails: predicate`coalesce(${form}, ${own.present}) <> ${own.present}`,
      list: (_, usual) =>
        list || options.forms ? undefined : usual(isIn(own.present, variantsOf(options).map(rows.source.dialect.text))),
      proposed: { name: own.name, sql: form, type: 'text', sensitive },
      wording: `have a variant in ${options.field} in place of its standard form`,
    });
  },
};

const variantsOf = ({ scheme = {} }: StandardOptions): string[] =>
  Object.entries(scheme).flatMap(([form, variants]) => variants.filter((variant) => variant !== form));

/** The standard form of a variant, and NULL for any other value. */
type Lookup = { form: Sql; joins?: Sql[] };

function formBy({ scheme = {} }: StandardOptions, { text }: Dialect, value: FieldSql): Lookup {
  const cases = Object.entries(scheme)
    .filter(([, variants]) => variants.length)
    .map(([form, variants]) => sql`when ${isIn(value.present, variants.map(text))} then ${text(form)}`);
  return { form: sql`case ${joined(cases, sql` `)} end` };
}

function formLike({ forms = [] }: StandardOptions, { text }: Dialect, { present }: FieldSql): Lookup {
  const squeezed = (value: Sql): Sql =>
    sql`lower(${[...' .-_'].reduce<Sql>((inner, mark) => sql`replace(${inner}, ${text(mark)}, '')`, value)})`;
  const cases = forms.map(text).map((form) => sql`when ${squeezed(form)} then ${form}`);
  return {
    form: when(not(isIn(present, forms.map(text))), sql`case ${squeezed(present)} ${joined(cases, sql` `)} end`),
  };
}

function formIn({ rows, values }: Staged, value: FieldSql): Lookup {
  const [variant, form] = values as [FieldSql, FieldSql];
  const key = comparable(rows.source.dialect, variant);
  const forms = selectFrom(rows, { columns: { assay_k0: key, assay_form: sql`min(${form.sql})` }, groupBy: [key] });
  const { joins, alias } = joinOn(forms, [comparable(rows.source.dialect, value)]);
  return { form: sql`${alias}.assay_form`, joins };
}
