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

test.each([
  ['North Dakota', 'South Dakota'],
  ['Harbour Lane', 'Harbour Road'],
  ['Station St', 'Station Ct'],
  ['Block B', 'Block A'],
  ['Vitamin', 'Vitamin D'],
  ['Phase III', 'Phase II'],
  ['Cable 1.5 m', 'Cable 15 m'],
  ['Mill Road 12/3', 'Mill Road 123'],
  ['Level -1', 'Level 1'],
  ['Grade A-', 'Grade A'],
  ['Hotel ***', 'Hotel ****'],
  [`${'long '.repeat(60)}apples`, `${'long '.repeat(60)}plums`],
])('"%s" is no slip of "%s"', (text, entry) => {
  expect(new Register([entry]).nearest(text)).toBeUndefined();
});

test.each(['Harbour Raod', 'Harbor Rd', 'Harb our Road'])('"%s" is one', (text) => {
  expect(new Register(['Harbour Road', 'Harbour Lane']).nearest(text)).toBe('Harbour Road');
});

test('in a long list, a slip at either end is found', () => {
  const names = [...new Set<string>(generated('papers', 3000, 0).rows.map(([, title]) => title))];
  const register = new Register(names);
  for (const name of names.slice(0, 50))
    expect([`q${name.slice(1)}`, `${name}q`].map((text) => register.nearest(text))).toEqual([name, name]);
});
