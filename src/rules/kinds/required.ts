import type { FieldSql } from '../../fields/field-sql.js';
import { ALWAYS } from '../../sql/predicate.js';
import type { RuleKind } from '../kind.js';
import { FieldOptions } from '../options.js';
import { fieldAsText, rowPlan } from '../row-rule.js';

export const required: RuleKind<FieldOptions, FieldSql> = {
  name: 'required',
  summary: 'A row fails when the value is NULL, empty or only spaces.',
  family: 'row',
  dimension: 'completeness',
  Options: FieldOptions,
  prepare: fieldAsText,
  plan: (options, value, rows) =>
    rowPlan(options, rows, {
      values: [value],
      checked: ALWAYS,
      fails: value.missing,
      wording: `have no ${options.field}`,
    }),
};
