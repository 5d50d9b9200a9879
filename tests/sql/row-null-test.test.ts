import { tokensOf } from '../../src/sql/lexer.js';
import { logicOf, written } from '../../src/sql/logic.js';

test.each([
  ['(a, b) is null', 'not ((a, b) is null)'],
  ['row(a, b) is not null', 'not (row(a, b) is not null)'],
  ['coalesce(a, b) is null', 'coalesce(a, b) is not null'],
])('a row may be neither null nor not null, so the opposite of %s is %s', (condition, opposite) => {
  expect(written(logicOf(tokensOf(condition), true))).toBe(opposite);
});
