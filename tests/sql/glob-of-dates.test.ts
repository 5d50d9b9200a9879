import fc from 'fast-check';
import { DateTime } from 'luxon';
import { globOfDates, withDate } from '../../src/sql/run-date.js';
import { globMatcher } from '../../src/support/glob.js';

const FORMATS = [
  '',
  ':yyyyMMdd',
  ':d.M.yy',
  ":yyyy/MM/dd'T'HHmm",
  ':MMMM',
  ':ccc_LLL',
  ":kkkk-'W'WW",
  ':o',
  ':W_q_H_h_a',
];

test('the glob of a dated name matches it on every day', () => {
  const moment = fc.integer({ min: 1e9, max: 3e9 }).map((seconds) => DateTime.fromSeconds(seconds, { zone: 'utc' }));
  const matches = (format, date) =>
    globMatcher(globOfDates(`a_{date${format}}.csv`))(withDate(`a_{date${format}}.csv`, date));
  fc.assert(fc.property(fc.constantFrom(...FORMATS), moment, matches), { seed: 1, numRuns: 500 });
});

test.each([
  ['{date}.csv', '2026_salaries.csv'],
  ['pay_{date:yyyyMM}', 'pay_2024_board'],
  ['pay_{date:yyyyMM}', 'pay_20240101'],
  ['log_{date:MMM}', 'log_hr'],
])('that of %s does not match %s', (name, other) => {
  expect(globMatcher(globOfDates(name))(other)).toBe(false);
});
