import { ALWAYS } from '../../sql/sql.js';
import type { RuleKind } from '../kind.js';
import { FieldOptions } from '../options.js';
import { rowPlan } from '../row-rule.js';

export const required: RuleKind<FieldOptions> = {
  name: 'required',
  summary: 'A row fails when the value is NULL, empty or only spaces.',
  family: 'row',
  dimension: 'completeness',
  Options: FieldOptions,
  async plan(options, rows) {
    const value = await rows.table.value(options.field, 'text');
    return rowPlan(options, rows, {
      values: [value],
      checked: ALWAYS,
      fails: value.missing,
      wording: `have no ${options.field}`,
    });
  },
};
