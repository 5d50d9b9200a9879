import { Count, Field, Flag, Nested, Numeric, oneOf } from '../../src/options/decorators.js';
import { readLeniently, readOptions } from '../../src/options/read.js';
import { valuesOfType } from '../../src/options/registry.js';

class Part {
  @Field('A field.') field?: string;
  @Numeric('A constant.') value?: string;

  conflicts() {
    return oneOf(this, 'field', 'value');
  }
}

class Options {
  @Field('The fields to read.', { required: true, list: true }) fields!: string[];
  @Count('How many.') limit = 10;
  @Flag('Whether it is strict.') strict = false;
  @Nested('Its parts.', Part, { map: true, shorthand: 'field' }) parts?: Record<string, Part>;
}

test('values take the type of their option, and shorthands are spelled out', () => {
  const raw = { fields: 7, limit: '3', strict: 'true', parts: { a: 'net', b: { value: 1.5 } } };
  const options = readOptions(Options, raw, [], [])!;
  expect(options).toEqual({
    fields: ['7'],
    limit: 3,
    strict: true,
    parts: { a: { field: 'net' }, b: { value: '1.5' } },
  });
  expect(valuesOfType(options, 'field')).toEqual(['7', 'net']);
});

test('every fault comes with its path, and only a lenient reading keeps the rest', () => {
  const [raw, problems] = [{ limt: 1, limit: 0, strict: true, parts: { a: {} } }, []];
  expect(readOptions(Options, raw, ['top'], problems)).toBeUndefined();
  expect(problems.map(({ path, message }) => `${path.join('.')} ${message}`)).toEqual([
    'top.limt is not a known key. Did you mean "limit"?',
    'top.parts.a needs one of: field, value.',
    'top needs "fields". The fields to read.',
    'top.limit must be a whole number, 1 or more.',
  ]);
  expect(readLeniently(Options, raw, [], [])).toMatchObject({ limit: 10, strict: true });
});
