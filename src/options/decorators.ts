import { IANAZone } from 'luxon';
import { NUMBER } from '../support/exact.js';
import { DURATION, milliseconds } from '../support/time.js';
import { didYouMean } from '../support/wording.js';
import { declareOption, itemsOf, type OptionInfo, type OptionsClass, type Traits } from './registry.js';
import { ValidateBy } from './validator.js';

type Test = (value: unknown) => string | undefined;

/** Records an option, and gives class-validator the test of its values. */
function option(info: Omit<OptionInfo, 'key'>, test: Test = () => undefined): PropertyDecorator {
  const fault = (value: unknown): string | undefined =>
    itemsOf(info, value)
      .map((item) => test(item) ?? (typeof item === 'string' ? info.check?.(item) : undefined))
      .find(Boolean);
  return (target, key) => {
    declareOption(target.constructor, { ...info, key: String(key) });
    ValidateBy({
      name: info.type,
      validator: { validate: (value) => !fault(value), defaultMessage: (args) => fault(args?.value) ?? '' },
    })(target, key);
  };
}

const isText: Test = (value) =>
  typeof value === 'string' ? undefined : 'must be text. Put it in quotes if it holds braces, brackets or a colon.';
const isFilled: Test = (value) => isText(value) ?? (String(value).trim() ? undefined : 'must not be empty.');
const matching =
  (pattern: RegExp, expected: string): Test =>
  (value) =>
    typeof value === 'string' && pattern.test(value) ? undefined : `must be ${expected}.`;

type Decorator = (help: string, traits?: Traits) => PropertyDecorator;
const simple =
  (type: OptionInfo['type'], test?: Test): Decorator =>
  (help, traits) =>
    option({ type, help, ...traits }, test);

export const Text = simple('text', isText);
export const Sql = simple('sql', isFilled);
export const Field = simple('field', isFilled);
export const MetricName = simple('metric', isFilled);
/** Kept as text, so that no digit is lost. */
export const Numeric = simple('number', matching(NUMBER, 'a number'));
export const Flag = simple('flag', (value) => (typeof value === 'boolean' ? undefined : 'must be true or false.'));
/** Passed on as it is, for its owner to read. */
export const Free = simple('free');

export const Count = (help: string, least = 1, traits?: Traits): PropertyDecorator =>
  option({ type: 'count', help, ...traits }, (value) =>
    Number.isSafeInteger(value) && Number(value) >= least ? undefined : `must be a whole number, ${least} or more.`,
  );

export const Threshold = simple(
  'threshold',
  matching(/^(\d+\.?\d*|\.\d+) ?%?$/, 'an amount such as 10, or a share such as 0.5%'),
);

export const Duration = simple(
  'duration',
  (value) =>
    matching(DURATION, 'a duration such as 30s, 90m, 26h or 2d')(value) ??
    (milliseconds(String(value)) > 0 ? undefined : 'must be longer than zero.'),
);

export const Choice = (help: string, choices: readonly string[], traits?: Traits): PropertyDecorator =>
  option({ type: 'choice', help, choices, ...traits }, (value) =>
    choices.includes(value as string)
      ? undefined
      : `cannot be "${String(value)}". ${didYouMean(String(value), choices)}`,
  );

export const TimeZone = (help: string): PropertyDecorator =>
  Text(help, {
    check: (zone) => (IANAZone.isValidZone(zone) ? undefined : 'must be a time zone such as Europe/Prague or UTC.'),
  });

type NestedTraits = Traits & Pick<OptionInfo, 'shorthand'>;

export const Nested = (help: string, shape: OptionsClass, traits?: NestedTraits): PropertyDecorator =>
  option({ type: 'nested', help, shape, ...traits });

/** Another table that a rule reads. */
export const Table = (help: string, shape: OptionsClass, traits?: Traits): PropertyDecorator =>
  option({ type: 'table', help, shape, shorthand: 'table', ...traits });

/** For `conflicts()`: exactly one of the keys must be set. */
export function oneOf<T extends object>(options: T, ...keys: (keyof T & string)[]): string[] {
  const count = keys.filter((key) => options[key] !== undefined).length;
  return count === 1 ? [] : [`needs ${count ? 'only ' : ''}one of: ${keys.join(', ')}.`];
}

/** For `conflicts()`: at least one of the keys must be set. */
export function anyOf<T extends object>(options: T, ...keys: (keyof T & string)[]): string[] {
  return keys.some((key) => options[key] !== undefined) ? [] : [`needs at least one of: ${keys.join(', ')}.`];
}
