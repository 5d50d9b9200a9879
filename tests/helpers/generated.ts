import fc from 'fast-check';
import { BUILT_IN_METRICS } from '../../src/metrics/metrics.js';
import { optionsOf } from '../../src/options/registry.js';

/** What options are filled with: names of `columns` and `tables`, and other `words`. */
export interface Vocabulary {
  columns: string[];
  tables: string[];
  words: string[];
}

/** Any options that a steward could give the class, drawn from their own descriptions. Many are not valid. */
export function optionsFor(shape, vocabulary: Vocabulary, keys?: string[]): fc.Arbitrary<Record<string, unknown>> {
  const options = optionsOf(shape).filter(
    ({ type, key }) => !['sql', 'free'].includes(type) && (keys?.includes(key) ?? true),
  );
  const isNeeded = ({ required, key }) => required || key === 'table';
  // The options that every kind inherits come last, and would otherwise drown its own.
  const chance = (index) => (index < 5 ? 2 : 8);
  const entries = options.map((option, index) => {
    const value = shaped(option, vocabulary);
    const sometimes = fc.oneof(
      { weight: chance(index) - 1, arbitrary: fc.constant(undefined) },
      { weight: 1, arbitrary: value },
    );
    return [option.key, isNeeded(option) ? value : sometimes];
  });
  return fc.record(Object.fromEntries(entries)).map((drawn) => JSON.parse(JSON.stringify(drawn)));
}

function shaped(option, vocabulary: Vocabulary) {
  const one = valueFor(option, vocabulary);
  const value = option.list ? fc.array(one, { minLength: 1, maxLength: 2 }) : one;
  return option.map ? fc.dictionary(fc.constantFrom(...vocabulary.columns), value, { minKeys: 1, maxKeys: 2 }) : value;
}

function valueFor({ key, type, choices, shape, check }, vocabulary: Vocabulary): fc.Arbitrary<unknown> {
  const { columns, tables, words } = vocabulary;
  if (shape) return optionsFor(shape, vocabulary);
  const texts = key === 'table' ? tables : [...columns, ...words].filter((text) => !check?.(text));
  const values = {
    text: texts,
    field: columns,
    metric: BUILT_IN_METRICS,
    number: ['0', '1', '3'],
    count: [0, 1, 2, 30],
    flag: [true, false],
    choice: choices,
    threshold: ['0', '1%'],
    duration: ['1h', '2d'],
  }[type];
  return fc.constantFrom(...(values.length ? values : [undefined]));
}
