import { adviceOn, isTemporal, type FieldSql } from '../../fields/field-sql.js';
import { Choice } from '../../options/decorators.js';
import { FIELD_TYPES, type FieldType } from '../../sql/column.js';
import { NEVER } from '../../sql/predicate.js';
import { UserError } from '../../support/errors.js';
import type { RuleKind } from '../kind.js';
import { FieldOptions } from '../options.js';
import { rowPlan } from '../row-rule.js';

class TypeOptions extends FieldOptions {
  @Choice("The type that values must convert to. The default is the field's.", FIELD_TYPES) type?: FieldType;
}

export const type: RuleKind<TypeOptions, FieldSql> = {
  name: 'type',
  summary: 'A row fails when the value does not convert to the type.',
  family: 'row',
  dimension: 'validity',
  Options: TypeOptions,
  async prepare({ field, type: stated }, { table }) {
    const wanted = stated ?? table.declaredType(field);
    if (!wanted) throw new UserError(`Give the rule a "type", or declare the type of the field "${field}".`);
    return table.value(field, wanted, isTemporal(wanted));
  },
  plan: (options, value, rows) =>
    rowPlan(options, rows, {
      values: [{ ...value, invalid: NEVER }],
      fails: value.invalid,
      wording: `have a value in ${options.field} that is not a valid ${value.type}${adviceOn([value])}`,
    }),
};
