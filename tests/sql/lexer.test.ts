import fc from 'fast-check';
import { withZeroDivisorsAsNull } from '../../src/sql/divisors.js';
import { sqlOf, tokensOf } from '../../src/sql/lexer.js';
import { placeholdersIn } from '../../src/sql/placeholders.js';

const MYSQL = { backslashEscapes: true, hashComments: true };

test('the tokens of any text give that text back', () => {
  const piece = fc.constantFrom(...'\' " ` \\ $$ -- /* */ # {date} {a} { } e 1.5 é 😀 :: \n'.split(' '), ' ');
  fc.assert(
    fc.property(fc.array(piece), fc.constantFrom({}, MYSQL), (pieces, syntax) => {
      expect(sqlOf(tokensOf(pieces.join(''), syntax))).toBe(pieces.join(''));
    }),
    { seed: 12 },
  );
});

test.each([
  ["'it''s {a}' || {b} || \"{c}\" -- {d}", {}],
  ["/* it's {a} */ {b} /* ' */", {}],
  ["e'it\\'s {a}' || {b} || '\\'", {}],
  ["$x$ it's {a} $x$ || {b} || $$ ' $$", {}],
  ["doc #>> '{a}' = {b}", {}],
  ["'it\\'s {a}' = {b} # {c}", MYSQL],
  ['"a \\" {a}" = 1--{b}', MYSQL],
])('the only field in %s is b', (sql, syntax) => {
  expect(placeholdersIn(sql, syntax).map(({ name }) => name)).toEqual(['b']);
});

test.each([
  ['a % mode() within group (order by b) = 0', 'a % nullif(mode() within group (order by b), 0) = 0'],
  ['a / lag(b) ignore nulls over ()', 'a / lag(b) ignore nulls over ()'],
  ['{a} / {q} * 2', '{a} / nullif({q}, 0) * 2'],
  ['a / (b - c / t."d") > 0', 'a / nullif((b - c / nullif(t."d", 0)), 0) > 0'],
  ['a / -abs(b)::decimal(9, 2) ^ 2', 'a / nullif(-abs(b)::decimal(9, 2) ^ 2, 0)'],
  ['a / sum(b) filter (where c) over () and d', 'a / nullif(sum(b) filter (where c) over (), 0) and d'],
  [
    "a / case when b then 1 else 0 end > '1/0' -- a / b",
    "a / nullif(case when b then 1 else 0 end, 0) > '1/0' -- a / b",
  ],
])('the divisors of %s are found whole', (sql, guarded) => {
  expect(withZeroDivisorsAsNull(sql, () => true)).toBe(guarded);
});
