import { characterPattern, meaningOf, wordPattern } from '../../src/profiling/profile/meaning.js';
import { agreementsAmong, coded } from '../../src/profiling/profile/relations.js';

test('a pattern keeps the kind of each character, or of each run of them', () => {
  expect([characterPattern('Žluť 42-b'), wordPattern('Žluť 42-b')]).toEqual(['Aaaa 99*a', 'Aa 9*a']);
});

test.each([
  ['contact', 'ann@example.com', 'email', true],
  ['mobile', '210000216', 'phone', true],
  ['order_no', '210000216', undefined, false],
  ['lastName', 'Novak', undefined, true],
])('a column %s that holds %s means %s', (name, value, meaning, isPersonal) => {
  expect(meaningOf(name, new Map([[value, 10]]))).toEqual({ meaning, isPersonal });
});

test('an agreement counts the rows that differ from their group, all of a tie, and no lone or empty row', () => {
  const times = (count, row) => Array(count).fill(row);
  const rows = [
    ...times(20, ['a', 'Brno']),
    ['a', 'Brmo'],
    ['a', null],
    ...times(2, ['b', 'Praha']),
    ...times(2, ['b', 'Brno']),
    ['c', 'Praha'],
  ];
  const [shops, cities] = [rows.map(([shop]) => shop), rows.map(([, city]) => city)];
  const [agreement] = agreementsAmong([coded('shop', shops), coded('city', cities)]);
  expect(agreement).toMatchObject({ rows: 25, groups: 2, pairs: 5, dissenting: 5, dissentingAnyway: 3 });
  expect([...agreement.usual]).toEqual([0, -1, -1]);
});

test.each([
  ['address_id', false],
  ['emailVerified', false],
  ['has_phone', false],
  ['billing_address', true],
  ['passport_id', true],
  ['secret_key', true],
  ['address_key', false],
])('a column is personal by the name %s: %s', (name, isPersonal) => {
  expect(meaningOf(name, new Map([['7', 10]])).isPersonal).toBe(isPersonal);
});
