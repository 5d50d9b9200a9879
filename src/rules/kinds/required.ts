import { Enforced } from '../../fields/enforced.js';
import { isTemporal, type FieldSql } from '../../fields/field-sql.js';
import { isOfType } from '../plain-values.js';
import { Text } from '../../options/decorators.js';
import { ALWAYS } from '../../sql/predicate.js';
import { UserError } from '../../support/errors.js';
import type { RuleKind } from '../kind.js';
import { FieldOptions } from '../options.js';
import { fieldAsText, rowPlan } from '../row-rule.js';

class RequiredOptions extends FieldOptions {
  @Text('The value to propose where there is none.', {
    check: (value) => (value.trim() ? undefined : 'must not be blank, since that is missing too.'),
  })
  default?: string;
}

export const required: RuleKind<RequiredOptions, { value: FieldSql; isEnforced: boolean }> = {
  name: 'required',
  summary: 'A row fails when the value is NULL, empty or only spaces.',
  family: 'row',
  dimension: 'completeness',
  Options: RequiredOptions,
  async prepare(options, rows) {
    const value = await fieldAsText(options, rows);
    if (options.default !== undefined && !isOfType(options.default, value.rawType))
      throw new UserError(
        `"default" must be a valid ${value.rawType}, as ${options.field} is.${isTemporal(value.rawType) ? ' Write it as 2027-03-01.' : ''}`,
      );
    return { value, isEnforced: new Enforced(rows.table).isNeverMissing(value) };
  },
  plan: (options, { value, isEnforced }, rows) =>
    rowPlan(options, rows, {
      values: [value],
      isEnforced,
      checked: ALWAYS,
      fails: value.missing,
      proposed:
        options.default === undefined
          ? undefined
          : {
              name: value.name,
              sql: rows.source.dialect.text(options.default),
              type: 'text',
              sensitive: value.sensitive,
            },
      wording: `have no ${options.field}`,
    }),
};
