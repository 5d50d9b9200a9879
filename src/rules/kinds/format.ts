import type { FieldSql } from '../../fields/field-sql.js';
import { FORMATS } from '../../fields/formats.js';
import { Choice } from '../../options/decorators.js';
import { not } from '../../sql/predicate.js';
import type { RuleKind } from '../kind.js';
import { FieldOptions } from '../options.js';
import { fieldAsText, rowPlan } from '../row-rule.js';

class FormatOptions extends FieldOptions {
  @Choice('The form that values must have.', Object.keys(FORMATS), { required: true }) format!: keyof typeof FORMATS;
}

export const format: RuleKind<FormatOptions, FieldSql> = {
  name: 'format',
  summary: 'A row fails when the value is not of a well-known form, such as a mail address.',
  family: 'row',
  dimension: 'validity',
  Options: FormatOptions,
  prepare: fieldAsText,
  plan(options, value, rows) {
    return rowPlan(options, rows, {
      values: [value],
      fails: not(rows.source.dialect.matches(value.present, `^(?:${FORMATS[options.format]})$`)),
      wording: `have a value in ${options.field} that is not a valid ${options.format}`,
    });
  },
};
