import { matchCodes } from '../../src/matching/match-code.js';

/** The lowest sensitivity at which two values match. */
const matchesFrom = (type, a, b) =>
  ['low', 'medium', 'high'].find((sensitivity) =>
    matchCodes(a, type, sensitivity).some((code, form) => code === matchCodes(b, type, sensitivity)[form]),
  ) ?? 'never';

test.each([
  ['name', 'Dr. José Núñez', 'NUNEZ, Jose', 'low'],
  ['name', "O'Brien-Smith", 'Obrien Smith', 'low'],
  ['name', 'Jon Smyth', 'John Smith', 'medium'],
  ['name', 'Catherine Stephens', 'Kathryn Stevens', 'medium'],
  ['name', 'John Smith', 'Jane Smith', 'high'],
  ['name', 'Paul Novak', 'Paula Novak', 'high'],
  ['name', '李明', '李华', 'never'],
  ['name', 'が', 'か', 'never'],
  ['organization', 'The Acme Company, Inc.', 'ACME', 'low'],
  ['organization', 'Stavby Praha s. r. o.', 'Praha Stavby', 'low'],
  ['organization', 'Wal-Mart & Co', 'Walmart', 'low'],
  ['organization', 'Acme Foods', 'Acme Tools', 'never'],
  ['address', '12 North Main Street', '12 N. Main St.', 'low'],
  ['address', '12 Main St', '21 Main St', 'never'],
  ['address', '12/3 Main St', '3/12 Main St', 'never'],
  ['address', '12 N Main St', '12 S Main St', 'never'],
  ['phone', '+44 (0)20 7946 0000', '0044 2079460000', 'low'],
  ['phone', '+420 210 000 216', '210-000-216 ext. 5', 'medium'],
  ['phone', 'none', 'unknown', 'never'],
  ['email', 'Ann+shop@Example.com ', 'ann@example.com', 'medium'],
  ['text', '???', '!!!', 'never'],
])('as %s, "%s" and "%s" match from %s', (type, a, b, expected) => {
  expect(matchesFrom(type, a, b)).toBe(expected);
});
