import { canonical } from '../../src/fields/field-sql.js';
import { normalForm } from '../../src/fields/own-types.js';
import { parseDateFormat } from '../../src/fields/spelling/date-format.js';

test.each([
  ['1.50', 'number', '1.5'],
  ['-0.0', 'number', '0'],
  ['9007199254740993', 'integer', '9007199254740993'],
  ['t', 'boolean', 'true'],
  ['2027-07-01 12:00:00.123456', 'timestamp', '2027-07-01T10:00:00.123456Z'],
  [null, 'number', null],
] as const)('%j, as a %s from a source in Prague, is %j', (text, type, expected) => {
  expect(canonical(text, type, 'Europe/Prague')).toBe(expected);
});

test.each([
  ['time', ['01:30:00', 'PT90M', '1:30 am'], '5400'],
  ['ip', ['::1', '0:0:0:0:0:0:0:1/128'], '[::1]/128'],
  ['json', ['{"b": 1.0, "a": []}', '{"a":[],"b":1}'], '{"a":[],"b":1}'],
] as const)('the spellings of one %s agree, and other text has none', (type, spellings, expected) => {
  expect(spellings.map((text) => normalForm(type, text))).toEqual(spellings.map(() => expected));
  expect(normalForm(type, 'nonsense')).toBeUndefined();
});

test('a date format rewrites what it matches in ISO order', () => {
  const { shape, rewrite } = parseDateFormat('dd.MM.yyyy')!;
  expect('5. 3. 2027 14:30'.replace(new RegExp(shape), rewrite)).toBe('2027-3-5 14:30');
  expect('5.13.2027').not.toMatch(new RegExp(shape));
});

test.each(['dd.mm.yyyy', 'dd.MM', 'yyyy-MM-dd HH', 'yyyy-MM-MM'])('%s is no date format', (format) => {
  expect(parseDateFormat(format)).toBeUndefined();
});
