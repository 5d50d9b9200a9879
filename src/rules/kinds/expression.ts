import type { BoundTable } from '../../fields/bound-table.js';
import type { FieldSql } from '../../fields/field-sql.js';
import { Sql } from '../../options/decorators.js';
import { withZeroDivisorsAsNull } from '../../sql/divisors.js';
import type { Token } from '../../sql/lexer.js';
import { isNotNull, not, or } from '../../sql/predicate.js';
import { predicate, type Predicate } from '../../sql/sql.js';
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
    return rowPlan(options, rows, {
      values,
      // NULL that comes from a missing value is left to `required`. NULL from anything else is a failure.
      checked: or(not(isMissing), isNotNull(condition), ...values.map(({ invalid }) => invalid)),
      fails: predicate`not coalesce(${condition}, false)`,
      wording: `break ${shortened(options.expect.replace(/\s+/g, ' ').trim())}`,
    });
  },
};

/** PostgreSQL also divides money and points, and can have a `%` that compares text. */
function isNoNumber(token: Token, operator: string, table: BoundTable): boolean {
  const { type, ownType, untyped } = table.columnAt(token) ?? {};
  return (
    !!ownType ||
    (operator === '%' && (token.kind === 'string' || (type === 'text' && !untyped && token.kind !== 'field')))
  );
}
