import { stringify } from 'csv-stringify/sync';
import { loadConfig } from '../../src/definitions/bind/load-config.js';
import { suggestRules } from '../../src/profiling/suggest-rules.js';
import { withSources } from '../../src/sources/open-sources.js';
import { maskWith } from '../../src/support/mask.js';
import { seededRandom } from '../../src/support/random.js';
import { projectOn } from '../helpers/files.js';
import { NOW } from '../helpers/project.js';

/** What is suggested for these rows, by name. `rowAt` gets a row's id and a source of chance. */
async function suggestedFor(count, rowAt) {
  const random = seededRandom(19);
  const rows = Array.from({ length: count }, (_, id) => ({ id, ...rowAt(id, (most) => Math.floor(most * random())) }));
  const config = await loadConfig(projectOn({ 'things.csv': stringify(rows, { header: true }) }, {}).configPath);
  const { rules } = await withSources(config.sources, {}, (sources) =>
    suggestRules(config.tasks.get('t')!, config, { sources, now: NOW, mask: maskWith() }),
  );
  return Object.fromEntries(rules.map(({ name, rule, flagged }) => [name.slice(2), { ...rule, flagged }]));
}

const dayAfter = (days) => new Date(Date.UTC(2020, 0, 1 + days)).toISOString().slice(0, 10);
const cents = (count) => (count / 100).toFixed(2);

test('sums and products that balance are found, each once, with the row that does not', async () => {
  const rules = await suggestedFor(400, (id, upTo) => {
    const [quantity, price, tax] = [1 + upTo(5), 100 + upTo(900), 10 + upTo(500)];
    const total = quantity * price + tax + (id === 7 ? 500 : 0);
    return { quantity, price: cents(price), net: cents(quantity * price), tax: cents(tax), total: cents(total) };
  });
  expect(Object.values(rules).filter(({ kind }) => kind === 'expression')).toEqual([
    { kind: 'expression', expect: '{total} = {net} + {tax}', flagged: 1 },
    { kind: 'expression', expect: '{net} = {quantity} * {price}', flagged: 0 },
  ]);
});

test('the order of dates is found without what follows from it, and a default date is no date', async () => {
  const rules = await suggestedFor(400, (id, upTo) => {
    const [placed, sent] = [upTo(300), 300 + upTo(3)];
    const paid = id === 5 ? '1970-01-01' : dayAfter(placed + 1);
    return { placed: `${dayAfter(placed)} 15:00:00`, paid, sent: dayAfter(sent), other: dayAfter(upTo(600)) };
  });
  expect(Object.keys(rules).filter((name) => name.includes('before'))).toEqual([
    'placed_before_paid',
    'paid_before_sent',
  ]);
  expect([rules.paid_no_default_date.flagged, rules.sent_no_default_date.flagged]).toEqual([1, 0]);
});

test('among birthdays, a default is found only where it is far too common', async () => {
  const born = (often) =>
    suggestedFor(400, (id, upTo) => ({ born: id < often ? '1970-01-01' : dayAfter(-upTo(25_000)) }));
  expect([(await born(1)).born_no_default_date, (await born(30)).born_no_default_date.flagged]).toEqual([
    undefined,
    30,
  ]);
});

test('the sign and size of amounts are guarded, and refunds and a long tail are no slips', async () => {
  const rules = await suggestedFor(1000, (id, upTo) => ({
    price: id === 9 ? 99_900 : 5 + upTo(20),
    payment: (id % 20 ? 1 : -1) * (1 + upTo(50)),
    cost: -1 - upTo(50),
    visits: Math.floor(1000 / (1 + ((id * 37) % 1000))),
  }));
  expect(rules).toMatchObject({
    price_plausible: { min: 0, max: 100, flagged: 1 },
    payment_plausible: { min: -200, max: 200, flagged: 0 },
    cost_plausible: { min: -200, max: 0, flagged: 0 },
    visits_plausible: { flagged: 0 },
  });
});

test('words for NULL are found, and an answer such as "unknown" is left alone', async () => {
  const rules = await suggestedFor(400, (id, upTo) => ({
    note: { 3: 'NULL', 4: '\\N', 5: 'none' }[id] ?? `note ${'abcdefgh'[upTo(8)]} of ${upTo(1000)} notes`,
    age: id % 5 ? upTo(90) : 'unknown',
  }));
  expect([rules.note_no_fake_null.flagged, rules.age_is_number.flagged]).toEqual([2, 0]);
});

test('what the newer rows do not bear out is not suggested', async () => {
  const rowAt = (isNew) => (id, upTo) => ({
    stage: isNew(id) ? 'third' : ['first', 'second'][upTo(2)],
    level: isNew(id) ? 9000 + upTo(9) : upTo(9),
    code: isNew(id) ? `${id}/B` : `A-${id}`,
  });
  const kept = (rules) => ['stage_known', 'level_plausible', 'code_shape'].filter((name) => rules[name]);
  // The very same values, spread over all the rows or only among the newest.
  expect(
    kept(
      await suggestedFor(
        500,
        rowAt((id) => id % 10 === 0),
      ),
    ),
  ).toHaveLength(3);
  const late = await suggestedFor(
    500,
    rowAt((id) => id >= 450),
  );
  expect(kept(late)).toEqual([]);
  expect([late.stage_spelling.forms, late.level_not_negative.min]).toEqual([['first', 'second', 'third'], 0]);
});

test('a small table proves no list, no uniqueness, no dependency and no full column', async () => {
  const rowAt = (id) => ({ owner_id: id * 3, zip: 10_000 + (id % 20), town: `Town ${'abcdefghij'[id % 10]}` });
  const learned = (rules) =>
    ['owner_id_unique', 'town_known', 'town_follows_zip', 'town_present'].filter((name) => rules[name]);
  expect(learned(await suggestedFor(400, rowAt))).toHaveLength(4);
  const small = await suggestedFor(60, rowAt);
  expect([learned(small), small.id_unique.flagged]).toEqual([[], 0]);
});

test('a rare value that is no slip keeps a list open, and a like name is no slip', async () => {
  const rules = await suggestedFor(400, (id, upTo) => ({
    status: id === 8 ? 'disputed' : ['paid', 'open'][upTo(2)],
    city: id === 8 ? 'Cortland' : id === 9 ? 'Portlnad' : id % 2 ? 'Portland' : `Place ${id}`,
  }));
  expect([rules.status_known, rules.status_spelling.flagged]).toEqual([undefined, 0]);
  expect(JSON.stringify(rules.city_spelling ?? {})).not.toContain('Cortland');
});

test('a key of two columns is found, and one whose load was doubled is still the key', async () => {
  const lines = await suggestedFor(600, (id) => ({ id: undefined, order_id: Math.floor(id / 3), line_no: id % 3 }));
  expect(lines.order_id_line_no_unique.fields).toEqual(['order_id', 'line_no']);
  expect((await suggestedFor(600, (id) => ({ id: id < 590 ? id : id - 10, n: 1 }))).id_unique.flagged).toBe(20);
});

test('a mere tendency among a few groups is no dependency', async () => {
  const rules = await suggestedFor(600, (id, upTo) => ({
    channel: ['web', 'shop', 'post'][id % 3],
    method: ['card', 'cash', 'cheque'][upTo(4) ? id % 3 : upTo(3)],
  }));
  expect(Object.values(rules).filter(({ kind }) => kind === 'dependency')).toEqual([]);
});

test('lists and documents get no shape, as the next may be longer', async () => {
  const rules = await suggestedFor(400, (id) => ({ tags: `[${id},2]`, extra: `{"n": ${id}}`, code: `A-${id}` }));
  expect(Object.keys(rules).filter((name) => name.endsWith('shape'))).toEqual(['code_shape']);
});

test('no list quotes people, keys or a rare address', async () => {
  const rules = await suggestedFor(1000, (id) => ({
    created_by: ['ann.marsh', 'bo.novak'][id % 2],
    api_key: ['sk_abcd', 'sk_efgh'][id % 2],
    sender: id % 100 ? 'system' : 'ann@example.com',
  }));
  expect(JSON.stringify(rules)).not.toMatch(/marsh|sk_abcd|ann@/);
});

test('a list of months or periods is not closed', async () => {
  const rules = await suggestedFor(400, (id) => ({
    month: ['Oct', 'Nov', 'Dec'][id % 3],
    term: ['Spring 2026', 'Autumn 2026'][id % 2],
    sweet: ['marzipan', 'mayo'][id % 2],
  }));
  expect(Object.keys(rules).filter((name) => name.endsWith('known'))).toEqual(['sweet_known']);
});

test('codes are held to their check digits and lists, where the name of the column agrees', async () => {
  const rules = await suggestedFor(200, (id) => ({
    account: id === 3 ? 'GB83WEST12345698765432' : ['GB82 WEST 1234 5698 7654 32', 'NO9386011117947'][id % 2],
    barcode: ['4006381333931', '036000291452'][id % 2],
    ship_country: ['DE', 'CA', 'IL'][id % 3],
    state: ['DE', 'CA', 'IL'][id % 3],
    currency: ['EUR', 'USD'][id % 2],
  }));
  expect(Object.values(rules).filter(({ kind }) => kind === 'format')).toMatchObject([
    { field: 'account', format: 'iban', flagged: 1 },
    { field: 'barcode', format: 'ean', flagged: 0 },
    { field: 'ship_country', format: 'countryAlpha2', flagged: 0 },
    { field: 'currency', format: 'currency', flagged: 0 },
  ]);
});
