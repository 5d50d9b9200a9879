import { adviceOn, isTemporal } from '../../fields/field-sql.js';
import { Choice } from '../../options/decorators.js';
import { FIELD_TYPES, type FieldType } from '../../sql/column.js';
import { NEVER } from '../../sql/sql.js';
import { UserError } from '../../support/errors.js';
import type { RuleKind } from '../kind.js';
import { FieldOptions } from '../options.js';
import { rowPlan } from '../row-rule.js';

class TypeOptions extends FieldOptions {
  @Choice("The type that values must convert to. The default is the field's.", FIELD_TYPES) type?: FieldType;
}

export const type: RuleKind<TypeOptions> = {
  name: 'type',
  summary: 'A row fails when the value does not convert to the type.',
  family: 'row',
  dimension: 'validity',
  Options: TypeOptions,
  async plan(options, rows) {
    const { field, type: wanted = rows.table.declaredType(field) } = options;
    if (!wanted) throw new UserError(`Give the rule a "type", or declare the type of the field "${field}".`);
    const value = await rows.table.value(field, wanted, isTemporal(wanted));
    return rowPlan(options, rows, {
      values: [{ ...value, invalid: NEVER }],
      fails: value.invalid,
      wording: `have a value in ${field} that is not a valid ${wanted}${adviceOn([value])}`,
    });
  },
};
