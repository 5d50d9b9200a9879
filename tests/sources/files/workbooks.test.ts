import { unzipSync, zipSync } from 'fflate';
import { accountOf, projectOn, workbook } from '../../helpers/files.js';
import { verdicts } from '../../helpers/project.js';

/** A cell is text, a number, null, or its own XML. */
function sheet(...rows) {
  const cell = (value) => {
    if (value === null) return '<c/>';
    if (typeof value === 'number') return `<c><v>${value}</v></c>`;
    return value.startsWith('<') ? value : `<c t="inlineStr"><is><t>${value}</t></is></c>`;
  };
  return rows.map((cells, index) => (cells ? `<row r="${index + 1}">${cells.map(cell).join('')}</row>` : '')).join('');
}
const formula = (stored) => `<c><f>A1</f><v>${stored}</v></c>`;
const read = (sheets, traits = {}, options = {}) => accountOf('a.xlsx', workbook(sheets, traits), options);
const textOf = ({ rows }) => rows.join(' ');

describe('formulas', () => {
  const totals = (...stored) => ({ one: sheet(['n', 'total'], ...stored.map((value) => [12, formula(value)])) });
  const calculation = 'fullCalcOnLoad="1"';

  test.each([
    [calculation, 0],
    [calculation, ''],
    ['calcMode="manual" calcOnSave="0"', 0],
  ])('with %s and results of %j were never computed', async (calculation, stored) => {
    const files = { 'a.xlsx': workbook(totals(stored, stored), { calculation }) };
    const run = await projectOn(files, { rules: { r: { kind: 'range', field: 'total', max: 15 } } }).evaluate();
    expect(verdicts(run).r).toMatch(/^error The formulas in column B of a.xlsx were never computed/);
  });

  test('a computed 0 is read, and so are results that the writer was given', async () => {
    expect(textOf(await read(totals(0, 0)))).toBe('n,total 12,0 12,0');
    expect(textOf(await read(totals(0, 24), { calculation }))).toBe('n,total 12,0 12,24');
  });

  test("XlsxWriter's 0 is never taken for a result, though it was given others", async () => {
    const traits = { calculation: `calcId="124519" ${calculation}` };
    expect(textOf(await read(totals(12, 24), traits))).toBe('n,total 12,12 12,24');
    await expect(read(totals(12, 0), traits)).rejects.toThrow(/column B of a.xlsx were never computed, or not all/);
  });

  test.each([0, ''])('those of a title or a footer do not matter (%j)', async (stored) => {
    const one = sheet([formula(stored)], ['k', 'n'], ['a', 1], ['b', 2], ['Total', formula(stored)]);
    expect(await read({ one }, { calculation }, { footerRows: 1 })).toMatchObject({
      rows: { length: 3 },
      malformed: [],
    });
  });
});

describe('merged cells', () => {
  test.each([
    ['down', ['A2:A4'], [['k', 'v'], ['eu', 1], [null, 2], undefined, ['us', 4]], 'k,v eu,1 eu,2 eu, us,4'],
    ['both ways', ['B2:C3'], [['k', 'a', 'b'], ['x', 1], ['y']], 'k,a,b x,1,1 y,1,1'],
    ['in a title', ['A1:C1'], [['Sales'], ['k', 'a', 'b'], ['x', 'y', 'z']], 'k,a,b x,y,z'],
    [
      'in a header of two rows',
      ['A1:A2', 'B1:B2', 'C1:D1'],
      [
        ['k', 'n', 'Size'],
        [null, null, 'w', 'h'],
        ['x', 1, 2, 3],
      ],
      'k,n,w,h x,1,2,3',
    ],
    ['over a whole record', ['A2:A3', 'B2:B3'], [['k', 'v'], ['x', 1], [], ['y', 2]], 'k,v x,1 y,2'],
    [
      'to widen the last column',
      ['B1:C1', 'B2:C2'],
      [
        ['k', 'v'],
        ['x', 1],
      ],
      'k,v x,1',
    ],
  ])('%s', async (_, merged, rows, expected) => {
    const account = await read({ one: sheet(...rows) }, { merged });
    expect([textOf(account), account.malformed]).toEqual([expected, []]);
  });

  test('a merged label does not disguise totals', async () => {
    const one = sheet(['k', 'name', 'v'], ['x', 'y', 1], ['Total', null, 1]);
    expect((await read({ one }, { merged: ['A3:B3'] })).malformed).toEqual([expect.stringContaining('totals')]);
  });
});

test('durations keep their sign and their days', async () => {
  const days = [-2 / 24, -1.5, 1.25, 1.9999999999, -1e-12];
  const one = sheet(['d'], ...days.map((value) => [`<c s="3"><v>${value}</v></c>`]));
  expect(textOf(await read({ one }))).toBe('d -02:00:00 -36:00:00 30:00:00 48:00:00 00:00:00');
});

test('in one column, each empty row is a missing value, and a hidden row is read', async () => {
  const one = sheet(['v'], [1], undefined, undefined, [2]).replace('r="5"', 'r="5" hidden="1"');
  expect((await read({ one })).rows).toEqual([['v'], ['1'], [null], [null], ['2']]);
});

test('other sheets are named, and one with the same columns fails until a sheet is chosen', async () => {
  const data = sheet(['k', 'v'], ['x', 1]);
  const sheets = { Jan: data, Feb: data, Notes: sheet(['Made by us']), Spare: '', hidden: data };
  expect(await read(sheets)).toMatchObject({
    malformed: [expect.stringMatching(/^sheet "Feb" has more rows/)],
    passedOver: ['sheet "Notes"', 'hidden sheet "hidden"'],
  });
  expect(await read(sheets, {}, { sheet: 'Jan' })).toMatchObject({ malformed: [], passedOver: [] });
});

test('a cover sheet does not pass for the table behind it', async () => {
  const sheets = { Cover: sheet(['Sales'], ['Made by us']), Data: sheet(['k', 'v'], ['x', 1]) };
  expect((await read(sheets)).malformed).toEqual([expect.stringMatching(/^sheet "Data" holds a table/)]);
});

test('a workbook whose sheets are all hidden says so, and one can be named', async () => {
  const sheets = { hidden: sheet(['k', 'v'], ['x', 1]) };
  await expect(read(sheets)).rejects.toThrow('Every sheet of a.xlsx is hidden');
  expect(textOf(await read(sheets, {}, { sheet: 'hidden' }))).toBe('k,v x,1');
});

test('a cell whose text the workbook has lost is damage, and no empty cell', async () => {
  const one = sheet(['k', 'v'], ['<c t="s"><v>0</v></c>', 1], ['<c t="s"><v>1</v></c>', 2]);
  await expect(read({ one }, { strings: '<si><t>x</t></si>' })).rejects.toThrow('is damaged');
});

test('a sheet that the workbook lists and has lost is damage, and no empty table', async () => {
  const { 'xl/worksheets/sheet0.xml': _, ...parts } = unzipSync(workbook({ one: sheet(['k'], ['x']) }));
  await expect(accountOf('a.xlsx', zipSync(parts))).rejects.toThrow('is damaged');
});
