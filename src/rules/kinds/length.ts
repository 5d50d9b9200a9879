import type { FieldSql } from '../../fields/field-sql.js';
import { anyOf, Count } from '../../options/decorators.js';
import { not, or } from '../../sql/predicate.js';
import { bare, predicate, type Predicate, type Sql } from '../../sql/sql.js';
import { breachInWords, limitConflicts, limitsOf, type Limits } from '../bounds.js';
import type { RuleKind } from '../kind.js';
import { FieldOptions } from '../options.js';
import { fieldAsText, rowPlan } from '../row-rule.js';

class LengthOptions extends FieldOptions {
  @Count('The fewest characters.', 0) min?: number;
  @Count('The most characters.', 0) max?: number;

  conflicts(): string[] {
    return [...anyOf(this, 'min', 'max'), ...limitConflicts(asLimits(this))];
  }
}

const asLimits = ({ min, max }: LengthOptions): Limits => ({ min: min?.toString(), max: max?.toString() });

export const length: RuleKind<LengthOptions, FieldSql> = {
  name: 'length',
  summary: 'A row fails when its count of characters is out of bounds.',
  family: 'row',
  dimension: 'validity',
  Options: LengthOptions,
  prepare: fieldAsText,
  plan(options, value, rows) {
    const limits = limitsOf(asLimits(options));
    const { length, byteLength = length } = rows.source.dialect;
    const breachesBy = (count: (text: Sql) => Sql): Predicate =>
      or(...limits.map(({ operator, bound }) => predicate`${count(value.present)} ${operator} ${bare(bound)}`));
    return rowPlan(options, rows, {
      values: [value],
      fails: breachesBy(length),
      // Text has no more characters than bytes, which need no counting.
      passes: not(breachesBy(options.min ? length : byteLength)),
      wording: `have ${options.field} with a length ${breachInWords(limits)}`,
    });
  },
};
