import { generated } from '../../bench/matching/tables.js';
import { Register } from '../../src/matching/register.js';

const TOWNS = ['Brno', 'České Budějovice', 'Praha 4', 'Saint Albans', 'Bern', 'Born', 'Grade A+'];

test.each([
  ['BRNO ', 'Brno'],
  ['Ceske Budejovice', 'České Budějovice'],
  ['Ceske Budjovce', 'České Budějovice'],
  ['St. Albans', 'Saint Albans'],
  ['Prha 4', 'Praha 4'],
  ['Praha 5', undefined],
  ['Grade A', undefined],
  ['Barn', undefined],
  ['Ostrava', undefined],
  ['???', undefined],
])('for "%s" it proposes %s', (text, nearest) => {
  expect(new Register(TOWNS).nearest(text)).toBe(nearest);
});

test('in a long list, a slip at either end is found', () => {
  const names = [...new Set<string>(generated('papers', 3000, 0).rows.map(([, title]) => title))];
  const register = new Register(names);
  for (const name of names.slice(0, 50))
    expect([`q${name.slice(1)}`, `${name}q`].map((text) => register.nearest(text))).toEqual([name, name]);
});
