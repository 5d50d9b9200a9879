import fc from 'fast-check';
import { composeIBAN, countrySpecs } from 'ibantools';
import validator from 'validator';
import { column, onEveryBackend } from '../helpers/backends.js';
import { byRule, verdicts } from '../helpers/project.js';

const digits = (...lengths) =>
  fc.sample(fc.oneof(...lengths.map((length) => fc.stringMatching(new RegExp(`^[1-9][0-9]{${length - 1}}$`)))), {
    seed: 21,
    numRuns: 300,
  });

onEveryBackend((check) => {
  /** Has one table hold both lists, and expects just the second to fail. */
  async function tellsApart(format, good, bad, { type = 'text', fields = {} } = {}) {
    const rows = [...good.map((value) => ['good', value]), ...bad.map((value) => ['bad', value]), ['good', null]];
    const rules = { r: { kind: 'format', field: 'v', format, groupBy: ['is'] } };
    expect(verdicts(await check({ columns: ['is', `v:${type}`], rows }, rules, { fields }))).toEqual({
      'r[good]': `pass 0/${good.length}`,
      'r[bad]': `fail ${bad.length}/${bad.length}`,
    });
  }

  test('IBANs', () =>
    tellsApart(
      'iban',
      ['GB82WEST12345698765432', 'gb82 west 1234 5698 7654 32', 'NO93\u00a08601\u00a01117\u00a0947'],
      [
        ...['GB83WEST12345698765432', 'GB82WEST12345698765423', 'GB82WEST1234569876543', 'GB82WEST12345698765432 '],
        ...['GB82WEſT12345698765432', 'GB82-WEST-1234-5698-7654-32', 'US64SVBKUS6S3300958879', 'none'],
        // Their remainders are right.
        ...['GB01BARC20714583608387', 'DE5137040044053201300'],
      ],
    ));

  test("an IBAN of every country, with the most letters that it can have, and with one digit's change", () => {
    const good = Object.entries(countrySpecs).flatMap(([countryCode, { bban_regexp: shape }]) => {
      const bban = shape?.replace(/\^?\[(.*?)\]\{(\d+)\}\$?/g, (_, set, count) =>
        (/Z/.test(set) ? 'Z' : '7').repeat(count),
      );
      return (bban && composeIBAN({ countryCode, bban })) || [];
    });
    expect(good.length).toBeGreaterThan(100);
    const bad = good.map((iban) => iban.replace(/.$/, (last) => (last === 'Z' ? 'Y' : '8')));
    return tellsApart('iban', good, bad);
  });

  test('card numbers, as validator adds them up', () => {
    const all = digits(12, 15, 16, 19);
    return tellsApart(
      'card',
      ['4111 1111 1111 1111', '3782-822463-10005', ...all.filter((one) => validator.isLuhnNumber(one))],
      ['0000000000000000', '79927398713', '4111  1111 1111 1111', ...all.filter((one) => !validator.isLuhnNumber(one))],
    );
  });

  test('EANs, as validator adds them up', () => {
    const all = digits(8, 13, 14);
    return tellsApart(
      'ean',
      ['036000291452', '978-3-16-148410-0', '4 006381 333931', ...all.filter((one) => validator.isEAN(one))],
      ['36000291452', '0000000000000', '4.00638E+12', ...all.filter((one) => !validator.isEAN(one))],
    );
  });

  test.each(['integer', 'number', 'double'])('a column of the type %s has lost its zeros, and still passes', (type) =>
    tellsApart('ean', ['36000291452', '4006381333931', '96385074'], ['36000291453', '-96385074', '17'], {
      type,
      // A text file has no types, and SQLite's decimals are kept as text.
      fields:
        /CSV|SQLite.*type number/.test(expect.getState().currentTestName) || SUITE === 'storage'
          ? { v: { type: 'integer' } }
          : {},
    }),
  );

  test('country and currency codes', async () => {
    const codes = column('v', 'CZ', 'de', 'DEU', 'gbr', 'UK', 'EUR', 'usd', 'XCG', 'DEM', 'CZ ', 'ıt', '203', null);
    const formats = ['country', 'countryAlpha2', 'countryAlpha3', 'currency'];
    const run = await check(
      codes,
      Object.fromEntries(formats.map((format) => [format, { kind: 'format', field: 'v', format }])),
    );
    expect(verdicts(run)).toEqual({
      country: 'fail 8/12',
      countryAlpha2: 'fail 10/12',
      countryAlpha3: 'fail 10/12',
      currency: 'fail 9/12',
    });
    expect(byRule(run).currency.message).toBe('9 of 12 rows have a value in v that is not a valid currency code');
  });
});
