import { straysOf } from '../../src/profiling/suggest/spellings.js';

const straysIn = (counts: Record<string, number>) =>
  Object.fromEntries(
    straysOf(
      Object.entries(counts).map(([value, count]) => ({ value, count })),
      new Set(),
    ),
  );

test('slips, case and a rare legal form go with the usual spelling', () => {
  expect(straysIn({ Volkswagen: 100, VOLKSWAGEN: 60, 'Volkswagen AG': 9, Volkswagn: 2 })).toEqual({
    VOLKSWAGEN: 'Volkswagen',
    'Volkswagen AG': 'Volkswagen',
    Volkswagn: 'Volkswagen',
  });
});

test.each([
  ['Category A', 'Category B', 5],
  ['Clinical phase II', 'Clinical phase III', 5],
  ['Rating A+', 'Rating A-', 5],
  ['Hotel ****', 'Hotel ***', 80],
  ['Price in €', 'Price in $', 80],
  ['Access', 'Access Limited', 80],
])('"%s" and "%s" are two things', (usual, other, count) => {
  expect(straysIn({ [usual]: 100, [other]: count })).toEqual({});
});

test('two values with many spellings are not each a slip of the other', () => {
  const spellings = ['Marsden', 'Marsten'].flatMap((name) =>
    Array.from({ length: 9 }, (_, dots) => [name + '.'.repeat(dots), 1]),
  );
  expect(new Set(Object.values(straysIn(Object.fromEntries(spellings))))).toEqual(new Set(['Marsden', 'Marsten']));
});
