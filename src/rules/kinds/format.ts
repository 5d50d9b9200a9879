import type { BoundTable } from '../../fields/bound-table.js';
import { CODES, type Code } from '../../fields/codes/codes.js';
import { isNumeric, type FieldSql } from '../../fields/field-sql.js';
import { FORMATS } from '../../fields/formats.js';
import { Choice } from '../../options/decorators.js';
import { not } from '../../sql/predicate.js';
import type { Predicate } from '../../sql/sql.js';
import type { RuleKind } from '../kind.js';
import { FieldOptions } from '../options.js';
import { rowPlan } from '../row-rule.js';

class FormatOptions extends FieldOptions {
  @Choice('The form that values must have.', Object.keys({ ...FORMATS, ...CODES }), { required: true })
  format!: keyof typeof FORMATS | keyof typeof CODES;
}

interface Test {
  value: FieldSql;
  isValid: Predicate;
  noun: string;
}

const isCode = (name: string): name is keyof typeof CODES => Object.hasOwn(CODES, name);

export const format: RuleKind<FormatOptions, Test> = {
  name: 'format',
  summary: 'A row fails when the value is not of a well-known form, such as a mail address or an IBAN.',
  family: 'row',
  dimension: 'validity',
  Options: FormatOptions,
  async prepare({ field, format: name }, { table }) {
    if (isCode(name)) return testOfCode(CODES[name], table, field);
    const value = await table.value(field, 'text');
    return { value, isValid: table.source.dialect.matches(value.present, `^(?:${FORMATS[name]})$`), noun: name };
  },
  plan: (options, { value, isValid, noun }, rows) =>
    rowPlan(options, rows, {
      values: [value],
      fails: not(isValid),
      wording: `have a value in ${options.field} that is not a valid ${noun}`,
    }),
};

async function testOfCode({ noun, isDigits, isValid }: Code, table: BoundTable, field: string): Promise<Test> {
  const { dialect } = table.source;
  const isNumber = !!isDigits && isNumeric(table.declaredType(field) ?? (await table.columnOf(field)).type);
  const value = await table.value(field, isNumber ? 'integer' : 'text', isNumber);
  // Whatever its type, a number is printed with neither a point nor an exponent.
  const text = isNumber
    ? dialect.asText(dialect.toDecimal(value.sql, 0), { name: field, type: 'integer', nativeType: 'decimal' })
    : value.present;
  const digits = isNumber ? dialect.replace(text, '\\.0*$', '') : text;
  return { value, isValid: await isValid(dialect, digits, isNumber), noun };
}
