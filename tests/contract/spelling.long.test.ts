import { column, onEveryBackend } from '../helpers/backends.js';
import { verdicts } from '../helpers/project.js';

const sum = { r: { kind: 'metric', metric: 'sum', field: 'v', min: -1e9 } };
const newest = { r: { kind: 'metric', metric: 'max', field: 'v', min: '2000-01-01' } };

onEveryBackend((check) => {
  test.each([
    [['1,5', '2,25', '3'], '6.75'],
    [['1.234,5', '10'], '1244.5'],
    [['1 234,5', '1\u00a0000'], '2234.5'],
    [['1,234.5', '1,000'], '2234.5'],
    [['1,234,567', '12,34,567'], '2469134'],
    [["1'234.50", '−0.5'], '1234'],
    [['(12.50)', '20'], '7.5'],
    [['12.50-', '20'], '7.5'],
    [['$1,200.50', '-$0.50'], '1200'],
    [['12,50 €', '-2,50 €'], '10'],
    [['+5', '.5', '5.', '-1e-1', '1.5E2'], '160.4'],
    [['1.5', '2.5', '3,5'], '4'],
    [['1 200,50 Kč', '-120,- Kč'], '1080.5'],
    [['R$ 1.200,50', '-R$ 0,25', 'R$ -0,25'], '1200'],
    [['EUR 1,200.50', 'EUR -0.50'], '1200'],
    [['1.200,50 kr.', '3 kr.'], '1203.5'],
    [['US$5.250', '(US$ 1.250)'], '4'],
    [['₩1,200,000', '₩5'], '1200005'],
    [['12%', '-0.5 %'], '11.5'],
    [['12,5\u202f%', '1%'], '13.5'],
    [['１２３．５', '－３', '4'], '124.5'],
    [['="00120"', '="-1.5"', '2'], '120.5'],
    [['12 kg', 'SKU 7', 'RM101', 'PEN 3', '5'], '5'],
  ])('the numbers %j add up to %s', async (values, total) => {
    expect(verdicts(await check(column('v', ...values), sum))).toEqual({ r: `pass ${total}` });
  });

  test.each([
    [['R$ 3.500', 'R$ 500'], 'Set "decimal"'],
    [['3.500 Kč', '500 Kč'], 'Set "decimal"'],
    [['€3.500'], 'Set "decimal"'],
    [['100 EUR', '100 JPY'], 'several currencies'],
  ])('the sum of %j is not guessed', async (values, cause) => {
    expect(verdicts(await check(column('v', ...values), sum)).r).toContain(cause);
  });

  test('what may be codes stays text in SQL', async () => {
    const rule = { kind: 'expression', expect: "{v} between 'RM 100' and 'RM 299'" };
    expect(verdicts(await check(column('v', 'RM 101', 'RM 305'), { rule }))).toEqual({ rule: 'fail 1/2' });
  });

  test('two spellings of numbers that fit equally are an error, which "decimal" settles', async () => {
    const table = column('v', '1,234', '5');
    expect(verdicts(await check(table, sum)).r).toMatch(/^error .*Set "decimal"/);
    expect(verdicts(await check(table, sum, { task: { decimal: ',' } })).r).toBe('pass 6.234');
    expect(verdicts(await check(table, sum, { task: { decimal: '.' } })).r).toBe('pass 1239');
  });

  test.each([
    [['03/04/2027', '25/03/2027'], '2027-04-03'],
    [['03/04/2027', '3/25/2027'], '2027-03-25'],
    [['03/03/2027', '04/04/2027'], '2027-04-04'],
    [['3.4.2027', '1. 2. 2027'], '2027-04-03'],
    [['2027/04/03'], '2027-04-03'],
    [['2027年4月3日', '2026年12月05日'], '2027-04-03'],
    [['２０２７年４月３日'], '2027-04-03'],
    [['2027년 4월 3일'], '2027-04-03'],
    [['2027. 04. 03.'], '2027-04-03'],
    [['="2027-04-03"', '2027-01-01'], '2027-04-03'],
    [['2027年4月3日 13:05'], '2027-04-03T13:05:00Z'],
    [['20270403', '20270231'], '2027-04-03'],
    [['3 Apr 2027', '28 february 2027'], '2027-04-03'],
    [['Apr 3, 2027'], '2027-04-03'],
    [['03-APR-27', '03-DEC-99'], '2027-04-03'],
    [['4/23/2027 1:05 PM', '4/23/2027 12:30 AM', '4/23/2027 12:30 pm'], '2027-04-23T13:05:00Z'],
    [['23.04.2027 13:05:09.25'], '2027-04-23T13:05:09.25Z'],
    [['2027-04-23T13:05:00+02:00'], '2027-04-23T11:05:00Z'],
    [['2027-04-23T13:05:00-0030'], '2027-04-23T13:35:00Z'],
    [['2027-04-23 13:05:00-05'], '2027-04-23T18:05:00Z'],
  ])('the newest of %j is %s', async (values, expected) => {
    const type = expected.length > 10 ? 'timestamp' : 'date';
    expect(verdicts(await check(column('v', ...values), newest, { fields: { v: { type } } }))).toEqual({
      r: `pass ${expected}`,
    });
  });

  test('two spellings of dates that fit equally are an error, which "format" settles', async () => {
    const table = column('v', '03/04/2027');
    expect(verdicts(await check(table, newest, { fields: { v: { type: 'date' } } })).r).toMatch(
      /^error .*dd\/MM\/yyyy and MM\/dd\/yyyy.*"format"/,
    );
    expect(verdicts(await check(table, newest, { fields: { v: { type: 'date', format: 'MM/dd/yyyy' } } })).r).toBe(
      'pass 2027-03-04',
    );
  });

  test.each([
    ['unixSeconds', 'v', '1804647600.25', '2027-03-10T03:00:00.25Z'],
    ['unixSeconds', 'v:integer', '1804647600', '2027-03-10T03:00:00Z'],
    ['unixSeconds', 'v:double', '1804647600.5', '2027-03-10T03:00:00.5Z'],
    ['unixMilliseconds', 'v', '1804647600123', '2027-03-10T03:00:00.123Z'],
    ['unixMicroseconds', 'v:integer', '1804647600123456', '2027-03-10T03:00:00.123456Z'],
    ['unixNanoseconds', 'v:integer', '1804647600123456789', '2027-03-10T03:00:00.123456Z'],
    ['spreadsheetDays', 'v', '46456.520833333', '2027-03-10T17:30:00Z'],
  ])('%s is named where it fits, and reads %s', async (format, name, count, instant) => {
    const [table, timezone] = [column(name, count, count, '-9000000000000000000'), 'America/New_York'];
    const rules = {
      range: { kind: 'range', field: 'v', min: '2027-01-01' },
      fresh: { kind: 'freshness', field: 'v', maxAge: '1d' },
    };
    for (const { status, message } of (await check(table, rules)).results)
      expect([status, message]).toEqual(['fail', expect.stringContaining(`"format: ${format}"`)]);
    const fields = { v: { type: 'timestamp', format } };
    expect(verdicts(await check(table, { ...newest, range: rules.range }, { fields, timezone }))).toEqual({
      r: `pass ${instant}`,
      range: 'fail 1/3',
    });
    const day = {
      r: { kind: 'values', field: 'v', allowed: [format === 'spreadsheetDays' ? '2027-03-10' : '2027-03-09'] },
    };
    expect(verdicts(await check(table, day, { fields: { v: { type: 'date', format } }, timezone }))).toEqual({
      r: 'fail 1/3',
    });
  });

  test('rows that do not convert are not said to break the rule, and a metric of none is an error', async () => {
    const rules = { range: { kind: 'range', field: 'v', min: 0 }, unique: { kind: 'unique', field: 'v' }, ...sum };
    const messages = async (...values) =>
      (await check(column('v', ...values), rules, { fields: { v: { type: 'number' } } })).results.map(
        ({ status, message }) => `${status}: ${message}`,
      );
    expect(await messages('a', 'b', 'c')).toEqual([
      'fail: 3 of 3 rows have a value in v that is not a valid number',
      'fail: 3 of 3 rows have a value in v that is not a valid number',
      'error: sum of v cannot be measured; left out 3 values that did not convert',
    ]);
    expect((await messages('-1', '-2', 'c', '1'))[0]).toBe(
      'fail: 3 of 4 rows fail: 2 have v below 0, and 1 has a value in v that is not a valid number',
    );
  });

  test('a stated format is the only one that converts', async () => {
    const table = column('v', '20270403130509', '2027-04-04 10:00:00', '20270230000000');
    const run = await check(
      table,
      { ...newest, type: { kind: 'type', field: 'v' } },
      { fields: { v: { type: 'timestamp', format: 'yyyyMMddHHmmss' } } },
    );
    expect(verdicts(run)).toEqual({ r: 'pass 2027-04-03T13:05:09Z', type: 'fail 2/3' });
  });
});
