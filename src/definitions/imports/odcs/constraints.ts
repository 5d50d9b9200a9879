import { FORMATS } from '../../../fields/formats.js';
import { FIELD_TYPES } from '../../../sql/column.js';
import type { Section } from '../../options.js';
import { mapOf, mapsOf, skipped, type Finding, type Translation } from '../finding.js';

const BOUNDS: Record<string, string> = {
  minimum: 'min',
  maximum: 'max',
  exclusiveMinimum: 'above',
  exclusiveMaximum: 'below',
};

export const columnOf = (property: Section): string => String(property.physicalName ?? property.name);

/** Tools that read YAML 1.1 take `yes` and `on` for true, and `no` and `off` for false. */
export const isOn = (flag: unknown): boolean => /^(true|yes|on)$/i.test(String(flag));
const isFlag = (value: unknown): boolean => isOn(value) || /^(false|no|off)$/i.test(String(value));

/** What a property states of itself. */
export function constraintsOf(property: Section): Finding[] {
  const field = columnOf(property);
  const { logicalType: type, required, unique, primaryKey } = property;
  const options = mapOf(property.logicalTypeOptions);
  const nested = [...mapsOf(property.properties), ...mapsOf(property.items)];
  const translations: [string, unknown, Translation][] = [
    ['required', isOn(required) || isOn(primaryKey), { rule: { kind: 'required', field } }],
    ['unique', isOn(unique), { rule: { kind: 'unique', field } }],
    [
      'type',
      type && type !== 'string',
      FIELD_TYPES.some((one) => one === type)
        ? { rule: { kind: 'type', field, type } }
        : skipped(`Assay has no type ${type}.`),
    ],
    ...Object.entries({ required, unique, primaryKey }).map(([key, flag]): [string, unknown, Translation] => [
      key,
      !isFlag(flag ?? false),
      skipped(`${flag} is neither true nor false.`),
    ]),
    ['nested properties', nested.length, skipped('What lies inside an object or array is not checked.')],
    // In 3.0 an exclusive bound is a flag on the bound beside it.
    ...Object.entries(options).map(([key, value]): [string, unknown, Translation] => [
      key,
      !(key in BOUNDS && isFlag(value)),
      optionOf(key, options, field, type),
    ]),
  ];
  return translations
    .filter(([, isStated]) => isStated)
    .map(([name, , translation]) => ({ test: `${field} ${name}`, ...translation }));
}

function optionOf(key: string, options: Section, field: string, type: unknown): Translation {
  const value = options[key];
  const exclusive = key.replace(/^m/, 'exclusiveM');
  const bound = BOUNDS[isOn(options[exclusive]) ? exclusive : key];
  if (bound && type === 'time') return skipped('Assay has no type time.');
  if (bound) return { rule: { kind: 'range', field, [bound]: value } };
  if (key === 'minLength' || key === 'maxLength') return { rule: { kind: 'length', field, [key.slice(0, 3)]: value } };
  if (key === 'pattern') return { rule: { kind: 'pattern', field, match: value } };
  if (key === 'multipleOf' && Number(value) > 0)
    return { rule: { kind: 'expression', expect: `{${field}} % ${Number(value)} = 0` } };
  if (key === 'format' && type === 'string' && Object.hasOwn(FORMATS, String(value)))
    return { rule: { kind: 'format', field, format: value } };
  if (key === 'format' && (type === 'date' || type === 'timestamp'))
    return skipped('A spelling is not a rule. If the dates are text, give the field this "format".');
  return skipped(`No rule stands for ${key}${key === 'format' ? ` ${value}` : ''}.`);
}
