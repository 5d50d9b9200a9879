import { FORMATS } from '../../fields/formats.js';
import { Choice } from '../../options/decorators.js';
import { not } from '../../sql/sql.js';
import type { RuleKind } from '../kind.js';
import { FieldOptions } from '../options.js';
import { rowPlan } from '../row-rule.js';

class FormatOptions extends FieldOptions {
  @Choice('The form that values must have.', Object.keys(FORMATS), { required: true }) format!: keyof typeof FORMATS;
}

export const format: RuleKind<FormatOptions> = {
  name: 'format',
  summary: 'A row fails when the value is not of a well-known form, such as a mail address.',
  family: 'row',
  dimension: 'validity',
  Options: FormatOptions,
  async plan(options, rows) {
    const value = await rows.table.value(options.field, 'text');
    return rowPlan(options, rows, {
      values: [value],
      fails: not(rows.source.dialect.matches(value.present, `^(?:${FORMATS[options.format]})$`)),
      wording: `have a value in ${options.field} that is not a valid ${options.format}`,
    });
  },
};
