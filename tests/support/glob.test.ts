import fc from 'fast-check';
import picomatch from 'picomatch';
import { globMatcher } from '../../src/support/glob.js';

test('it matches what the usual library does', () => {
  const piece = fc.constantFrom('a', 'b', 'é', '_', '*', '?', '[ab]', '[!a]', '[a-c]', '{a,b*}', '{_,a{b,c}}');
  const stepOf = (item) =>
    fc.array(item, { minLength: 1, maxLength: 4 }).map((pieces) => pieces.join('').replace(/\*+/g, '*'));
  const pathOf = (step) => fc.array(step, { minLength: 1, maxLength: 3 });
  const patterns = fc
    .tuple(fc.constantFrom('', '**/', 'a/**/'), pathOf(stepOf(piece)))
    .map(([start, steps]) => start + steps.join('/'));
  const names = pathOf(stepOf(fc.constantFrom('a', 'b', 'c', '_'))).map((steps) => steps.join('/'));
  let matched = 0;
  fc.assert(
    fc.property(patterns, fc.array(names, { minLength: 20, maxLength: 20 }), (pattern, some) => {
      const matches = some.filter((name) => picomatch.isMatch(name, pattern, { posix: true }));
      matched += matches.length;
      expect(some.filter(globMatcher(pattern))).toEqual(matches);
    }),
    { seed: 13, numRuns: 500 },
  );
  expect(matched).toBeGreaterThan(100);
});

test.each(['*?'.repeat(14), '*a'.repeat(400), '{a,*}'.repeat(190), '**/'.repeat(300) + '*'])(
  'a pattern with many choices ends',
  (start) => {
    const matches = globMatcher(`${start}z`);
    expect([matches('a'.repeat(500)), matches(`${'a'.repeat(500)}z`)]).toEqual([false, true]);
  },
);
