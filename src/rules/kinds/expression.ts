import type { BoundTable } from '../../fields/bound-table.js';
import { isNumeric, type FieldSql } from '../../fields/field-sql.js';
import type { RowSet } from '../../metrics/row-set.js';
import { Sql } from '../../options/decorators.js';
import { withZeroDivisorsAsNull } from '../../sql/divisors.js';
import { isCode, tokensOf, type Token } from '../../sql/lexer.js';
import { and, isNotNull, isNull, not, or } from '../../sql/predicate.js';
import { predicate, sql, type Predicate } from '../../sql/sql.js';
import { shortened } from '../../support/wording.js';
import type { RuleKind } from '../kind.js';
import { RowOptions } from '../options.js';
import { rowPlan } from '../row-rule.js';

class ExpressionOptions extends RowOptions {
  @Sql('The condition that a good row meets.', { required: true }) expect!: string;
}

export const expression: RuleKind<ExpressionOptions, { condition: Predicate; values: FieldSql[] }> = {
  name: 'expression',
  summary: 'A row fails when the SQL condition is false.',
  family: 'row',
  dimension: 'consistency',
  Options: ExpressionOptions,
  async prepare({ expect }, { table }) {
    const isNumber = (divisor: Token[], operator: string): boolean =>
      !divisor.some((token) => isNoNumber(token, operator, table));
    const { sql: condition, values } = await table.expand(withZeroDivisorsAsNull(expect, isNumber, table.syntax));
    const columns = table.columnsIn(expect).map((column) => table.unbound(column).value(column, 'text'));
    return { condition, values: [...values, ...(await Promise.all(columns))] };
  },
  plan(options, { condition, values }, rows) {
    const isMissing = or(...values.map(({ missing }) => missing));
    // Asked directly, MariaDB never finds a comparison of rows to be NULL.
    const outcome = sql`coalesce(${condition}, null)`;
    return rowPlan(options, rows, {
      values,
      // NULL that comes from a missing value is left to `required`. NULL from anything else is a failure.
      checked: or(not(isMissing), isNotNull(outcome), ...values.map(({ invalid }) => invalid)),
      fails: predicate`not coalesce(${condition}, false)`,
      passes: isTotal(options.expect, values, rows) ? unguarded(condition, values) : condition,
      list: ({ where }) => where(breaking(condition, values, !isTotal(options.expect, values, rows))),
      wording: `break ${shortened(options.expect.replace(/\s+/g, ' ').trim())}`,
    });
  },
};

const TOTAL = /^([-+*(),=<>]|[<>!]=|<>|and|or|not|in|between|like|abs|round|length|lower|upper|trim|true|false)$/i;

/** Whether nothing but a missing value can make it NULL. */
function isTotal(expect: string, values: FieldSql[], { source }: RowSet): boolean {
  const rest = expect.replace(/\bis\s+(not\s+)?null\b|\bdate\s+(?=')/gi, '');
  const code = tokensOf(rest, source.dialect.syntax).filter(isCode);
  const isColumn = (token: Token, next?: Token): boolean =>
    next?.text !== '(' && values.some(({ columns }) => columns.includes(token.text));
  return code.every(
    (token, at) =>
      ['field', 'number', 'string'].includes(token.kind) || TOTAL.test(token.text) || isColumn(token, code[at + 1]),
  );
}

/** The failing rows as a person would ask for them. */
function breaking(condition: Predicate, values: FieldSql[], mayBeNull: boolean): Predicate {
  const invalid = or(...values.map((value) => value.invalid));
  if (mayBeNull)
    return or(not(condition), and(isNull(condition), ...values.map(({ missing }) => not(missing))), invalid);
  return or(not(unguarded(condition, values)), invalid);
}

/** A number that is not valid fails the row anyway, and a total condition cannot trip over it. */
const unguarded = (condition: Predicate, values: FieldSql[]): Predicate =>
  values
    .filter(({ type, missing, raw }) => isNumeric(type) && missing === isNull(raw))
    .reduce((text, value) => text.replaceAll(value.sql, () => value.present) as Predicate, condition);

/** PostgreSQL also divides money and points, and can have a `%` that compares text. */
function isNoNumber(token: Token, operator: string, table: BoundTable): boolean {
  const { type, ownType, untyped } = table.columnAt(token) ?? {};
  return (
    !!ownType ||
    (operator === '%' && (token.kind === 'string' || (type === 'text' && !untyped && token.kind !== 'field')))
  );
}
