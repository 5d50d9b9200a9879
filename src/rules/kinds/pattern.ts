import { anyOf, Text } from '../../options/decorators.js';
import { regexFault } from '../../sql/regex.js';
import { not, or, type Predicate } from '../../sql/sql.js';
import { shortened } from '../../support/wording.js';
import type { RuleKind } from '../kind.js';
import { FieldOptions } from '../options.js';
import { rowPlan } from '../row-rule.js';

class PatternOptions extends FieldOptions {
  @Text('A regular expression that must be found in the value.', { check: regexFault }) match?: string;
  @Text('A regular expression that must not be found in it.', { check: regexFault }) notMatch?: string;

  conflicts(): string[] {
    return anyOf(this, 'match', 'notMatch');
  }
}

export const pattern: RuleKind<PatternOptions> = {
  name: 'pattern',
  summary: 'A row fails when the regular expression is not found in the value, or, with notMatch, when it is.',
  family: 'row',
  dimension: 'validity',
  Options: PatternOptions,
  async plan(options, rows) {
    const { field, match, notMatch } = options;
    const value = await rows.table.value(field, 'text');
    const finds = (regex: string): Predicate => rows.source.dialect.matches(value.present, regex);
    const faults = [match && `does not match ${shortened(match)}`, notMatch && `matches ${shortened(notMatch)}`].filter(
      Boolean,
    );
    return rowPlan(options, rows, {
      values: [value],
      fails: or(
        match === undefined ? undefined : not(finds(match)),
        notMatch === undefined ? undefined : finds(notMatch),
      ),
      wording: `have a value in ${field} that ${faults.join(' or ')}`,
    });
  },
};
