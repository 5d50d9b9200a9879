import { explained } from '../../src/monitor/results/improvement.js';

const rule = (before, after, more = {}) => ({
  before,
  after,
  rawBefore: before,
  rawAfter: after,
  isEdited: false,
  ...more,
});

test.each([
  ['better data', [rule(90, 100)], { change: 10, fromData: 10, fromAccepting: 0, fromRules: 0 }],
  ['accepted rows', [rule(90, 100, { rawAfter: 90 })], { change: 10, fromData: 0, fromAccepting: 10, fromRules: 0 }],
  [
    'a failing rule that was dropped',
    [rule(100, 100), rule(50, null)],
    { change: 25, fromData: 0, fromRules: 25, removed: 1 },
  ],
  [
    'a rule that was loosened',
    [rule(100, 100), rule(50, 100, { isEdited: true })],
    { change: 25, fromData: 0, fromRules: 25, edited: 1 },
  ],
])('the score tells apart %s', (_, rules, expected) => {
  expect(explained('all', rules)).toMatchObject(expected);
});
