import { Level } from '../../src/matching/likeness.js';
import { plainWords } from '../../src/matching/match-code.js';
import { Rows } from '../../src/matching/rows.js';
import { inSlices } from '../../src/support/steps.js';

async function levelsOf(...lines: [string, string]) {
  const rows = new Rows(lines[0].split('|').map(() => (text) => plainWords(text, 'text')));
  for (const line of lines) rows.add(line.split('|'));
  return (await inSlices(rows.collapsed(String))).records.compare(0, 1);
}

test.each([
  ['519.00', '519', 'same'],
  ['$1,200.50', '1200.5', 'same'],
  ['12.50 €', '12.5', 'same'],
  ['-$1,200.50', '-1200.5', 'same'],
  ['($500)', '−500', 'same'],
  ['€12.50', '12.5 €', 'same'],
  ['￥500', '¥500', 'same'],
  ['Gift card $50', 'Gift card 50', 'same'],
  ['Ke$ha', 'Ke€ha', 'same'],
  ['$5', '€5', 'number'],
  ['-£5.00', '(€5)', 'number'],
  ['Gift card $50', 'Gift card 50 €', 'number'],
  ['$1200', '€12', 'other'],
  ['500.00-', '-500', 'same'],
  [' +007.50', '7.5', 'same'],
  ['.5', '0.5', 'same'],
  ['-0.00', '0', 'same'],
  ['(312)', '312', 'same'],
  ['60614-', '60614', 'same'],
  ['(555) -1234', '555 -1234', 'same'],
  ['Depot - 12', 'Depot-12', 'same'],
  ['-12,50', '12,50', 'number'],
  ['-18 °C', '18 °C', 'number'],
  ['51.5, -0.12', '51.5, 0.12', 'number'],
  ['1200', '12', 'other'],
  ['1.05', '1.5', 'number'],
  ['01234', '1234', 'same'],
  ['05:00', '5:00', 'same'],
  ['2024-03-05', '5/3/2024', 'same'],
  ['2024-03-25', '03/25/2024', 'same'],
  ['25/03/2024', '3/25/2024', 'same'],
  ['1850-03-05', '5/3/1850', 'same'],
  ['2024-03-05', '5 Mar 2024', 'same'],
  ['05.03.2024', 'March 5th, 2024', 'same'],
  ['2024-03-05', '2024年3月5日', 'same'],
  ['2024-03-05', '2024-05-03', 'faint'],
  ['2024-03-05', '3 May 2024', 'faint'],
  ['1/11/2024', '11/1/2024', 'faint'],
  ['05/03/2024', '15/03/2024', 'number'],
  ['01/15/2024', '11/15/2024', 'number'],
  ['$2,500,000', '$12,500,000', 'number'],
  ['001234567', '121234567', 'faint'],
  ['02 9876 5432', '9876 5432', 'part'],
  ['+32 2 123 45 67', '02 123 45 67', 'part'],
  ['+1 808-139-1557', '808-139-1557', 'part'],
  ['+44 20 7946 0958', '020 7946 0958', 'part'],
  ['杭州市文三路45号604室', '文三路45-604', 'part'],
] as const)('%s and %s compare as %s', async (one, other, level) => {
  expect(await levelsOf(one, other)).toEqual([Level[level]]);
});

test('words before a year are no date', () => {
  expect(['Euro Cup 2024', 'Apollo 13 1995'].map((text) => plainWords(text, 'text').join(' '))).toEqual([
    'euro cup 2024',
    'apollo 13 1995',
  ]);
});

test('the initial of another name is no slip', async () => {
  const john = 'John Smith|jsmith@example.com';
  expect(await levelsOf(john, 'Mary Smith|msmith@example.com')).toEqual([Level.number, Level.number]);
  expect(await levelsOf(john, 'Mary Smith|jsmitt@example.com')).toEqual([Level.number, Level.typo]);
});
