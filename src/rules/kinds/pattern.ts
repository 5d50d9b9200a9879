import type { FieldSql } from '../../fields/field-sql.js';
import { anyOf, Text } from '../../options/decorators.js';
import type { Dialect } from '../../sql/dialect.js';
import { NEVER, not, or } from '../../sql/predicate.js';
import { needsVisibleCharacter, regexFault } from '../../sql/regex.js';
import type { Predicate } from '../../sql/sql.js';
import { shortened } from '../../support/wording.js';
import type { RuleKind } from '../kind.js';
import { FieldOptions } from '../options.js';
import { fieldAsText, rowPlan } from '../row-rule.js';

class PatternOptions extends FieldOptions {
  @Text('A regular expression that must be found in the value.', { check: regexFault }) match?: string;
  @Text('A regular expression that must not be found in it.', { check: regexFault }) notMatch?: string;

  conflicts(): string[] {
    return anyOf(this, 'match', 'notMatch');
  }
}

export const pattern: RuleKind<PatternOptions, FieldSql> = {
  name: 'pattern',
  summary: 'A row fails when the regular expression is not found in the value, or, with notMatch, when it is.',
  family: 'row',
  dimension: 'validity',
  Options: PatternOptions,
  prepare: fieldAsText,
  plan(options, value, rows) {
    const { field, match, notMatch } = options;
    const failsBy = (matches: Dialect['matches']): Predicate =>
      or(
        match === undefined ? NEVER : not(matches(value.present, match)),
        notMatch === undefined ? NEVER : matches(value.present, notMatch),
      );
    const faults = [match && `does not match ${shortened(match)}`, notMatch && `matches ${shortened(notMatch)}`];
    return rowPlan(options, rows, {
      values: [value],
      fails: failsBy(rows.source.dialect.matches),
      rejectsBlanks: match !== undefined && needsVisibleCharacter(match),
      list: ({ client }, usual) => client.matches && usual(failsBy(client.matches)),
      wording: `have a value in ${field} that ${faults.filter(Boolean).join(' or ')}`,
    });
  },
};
