import { anyOf, Count } from '../../options/decorators.js';
import { bare, or, predicate } from '../../sql/sql.js';
import { breachInWords, limitConflicts, limitsOf, type Limits } from '../bounds.js';
import type { RuleKind } from '../kind.js';
import { FieldOptions } from '../options.js';
import { rowPlan } from '../row-rule.js';

class LengthOptions extends FieldOptions {
  @Count('The fewest characters.', 0) min?: number;
  @Count('The most characters.', 0) max?: number;

  conflicts(): string[] {
    return [...anyOf(this, 'min', 'max'), ...limitConflicts(asLimits(this))];
  }
}

const asLimits = ({ min, max }: LengthOptions): Limits => ({ min: min?.toString(), max: max?.toString() });

export const length: RuleKind<LengthOptions> = {
  name: 'length',
  summary: 'A row fails when its count of characters is out of bounds.',
  family: 'row',
  dimension: 'validity',
  Options: LengthOptions,
  async plan(options, rows) {
    const value = await rows.table.value(options.field, 'text');
    const limits = limitsOf(asLimits(options));
    const characters = rows.source.dialect.length(value.present);
    return rowPlan(options, rows, {
      values: [value],
      fails: or(...limits.map(({ operator, bound }) => predicate`${characters} ${operator} ${bare(bound)}`)),
      wording: `have ${options.field} with a length ${breachInWords(limits)}`,
    });
  },
};
