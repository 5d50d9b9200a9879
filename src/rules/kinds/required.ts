import { Enforced } from '../../fields/enforced.js';
import type { FieldSql } from '../../fields/field-sql.js';
import { ALWAYS } from '../../sql/predicate.js';
import type { RuleKind } from '../kind.js';
import { FieldOptions } from '../options.js';
import { fieldAsText, rowPlan } from '../row-rule.js';

export const required: RuleKind<FieldOptions, { value: FieldSql; isEnforced: boolean }> = {
  name: 'required',
  summary: 'A row fails when the value is NULL, empty or only spaces.',
  family: 'row',
  dimension: 'completeness',
  Options: FieldOptions,
  async prepare(options, rows) {
    const value = await fieldAsText(options, rows);
    return { value, isEnforced: new Enforced(rows.table).isNeverMissing(value) };
  },
  plan: (options, { value, isEnforced }, rows) =>
    rowPlan(options, rows, {
      values: [value],
      isEnforced,
      checked: ALWAYS,
      fails: value.missing,
      wording: `have no ${options.field}`,
    }),
};
