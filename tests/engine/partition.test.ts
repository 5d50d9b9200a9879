import { isLater } from '../../src/definitions/partition.js';

test.each([
  ['2027-03-10', '2027-03-09', true],
  ['2027-03-09', '2027-03-09', false],
  ['2027-10-31T02:00:00+01:00', '2027-10-31T02:00:00+02:00', true],
  ['2027-03-09', '', false],
  ['', '2027-03-09', false],
])('that %s is later than %s is %s', (label, than, expected) => {
  expect(isLater(label, than)).toBe(expected);
});
