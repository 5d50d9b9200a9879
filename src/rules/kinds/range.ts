import type { DateTime } from 'luxon';
import { literalOf, type FieldSql } from '../../fields/field-sql.js';
import { anyOf } from '../../options/decorators.js';
import { or } from '../../sql/predicate.js';
import { predicate } from '../../sql/sql.js';
import { UserError } from '../../support/errors.js';
import { NUMBER } from '../../support/exact.js';
import { Bound, breachInWords, limitConflicts, limitsAt, limitsOf } from '../bounds.js';
import type { RuleKind } from '../kind.js';
import { FieldOptions } from '../options.js';
import { rowPlan } from '../row-rule.js';

class RangeOptions extends FieldOptions {
  @Bound('The lowest good value.') min?: string;
  @Bound('The highest good value.') max?: string;
  @Bound('Values must be above this.') above?: string;
  @Bound('Values must be below this.') below?: string;

  conflicts(): string[] {
    return [...anyOf(this, 'min', 'max', 'above', 'below'), ...limitConflicts(this)];
  }
}

export const range: RuleKind<RangeOptions, { value: FieldSql; now: DateTime }> = {
  name: 'range',
  summary: 'A row fails when the number or date is out of bounds.',
  family: 'row',
  dimension: 'validity',
  Options: RangeOptions,
  async prepare(options, { table }, { now }) {
    const { field } = options;
    const declared = table.declaredType(field);
    const hasNumbers = limitsOf(options).some(({ bound }) => NUMBER.test(bound));
    const byBounds = hasNumbers ? 'number' : await table.likelyType(field, 'temporal');
    return { value: await table.value(field, declared && declared !== 'text' ? declared : byBounds), now };
  },
  plan(options, { value, now }, rows) {
    const { dialect, settings } = rows.source;
    const { field } = options;
    const limits = limitsAt(options, now, value.type === 'date');
    const breaches = limits.map(({ key, operator, bound }) => {
      const literal = literalOf(dialect, bound, value.type, settings.timezone);
      if (!literal)
        throw new UserError(`The bound ${options[key]} does not fit "${field}", which is of type ${value.type}.`);
      return predicate`${value.present} ${operator} ${literal}`;
    });
    return rowPlan(options, rows, {
      values: [value],
      fails: or(...breaches),
      wording: `have ${field} ${breachInWords(limits)}`,
    });
  },
};
