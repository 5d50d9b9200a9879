import { gzipSync } from 'node:zlib';
import { accountOf, projectOn, readTable } from '../../helpers/files.js';
import { byRule, verdicts } from '../../helpers/project.js';

const POSITIVE = { r: { kind: 'range', field: 'v', min: 0 } };
const lines = (count, lineOf) => Array.from({ length: count }, (_, index) => `${lineOf(index + 1)}\n`).join('');
const table = (text) => text.split(' ').map((row) => row.split(','));
const starting = (...places) => places.map((place) => expect.stringMatching(new RegExp(`^${place}`)));

/** Packing a file sends it to the careful reader, which must agree with the fast one. */
async function read(text, options = {}) {
  const account = await accountOf('a.csv', text, options);
  expect(await accountOf('a.csv.gz', gzipSync(text), options)).toEqual(account);
  return account;
}

describe('stray quotes', () => {
  test('the rows between two of them fail well_formed', async () => {
    const item = (row) => ({ 35: '"Big box', 70: 'Pipe 12"' })[row] ?? 'Nail';
    const text = `id,item,v\n${lines(100, (row) => `${row},${item(row)},${row === 50 ? -1 : 1}`)}`;
    const run = await projectOn({ 'a.csv': text }, { rules: POSITIVE }).evaluate();
    expect(verdicts(run)).toEqual({ r: 'pass 0/64', well_formed: 'fail 36/100' });
    expect(byRule(run).well_formed).toMatchObject({
      message: expect.stringMatching(
        /^36 lines went unchecked: line 36 opens a quote that runs on to line 71(?!.*box)/,
      ),
      counts: { lines: 101, header: 1, blank: 0, checked: 64, reported: 36, passedOver: 0 },
    });
  });

  test.each([
    ['neighbours', 'id,item,v\n1,"Big box,oops\n2,Pipe 12",6\n3,a,7\n', 2],
    ['the first column', 'item,v\n"Big box,oops\nPipe 12",6\na,7\n', 2],
    ['the last column', 'v,item\n1,a\n2,"Big box\n3,Pipe 12"\n', 3],
    ['text alone', 'name,item,city\nAnn,"Big box,Brno\nBob,Pipe 12",Praha\n', 2],
    ['two columns, around a bad value of several words', 'item,v\n"Big box,-5 kg\nPipe 12",6\na,7\n', 2],
    ['two columns between tabs', 'item\tv\n"Big box\tnot known\nPipe 12"\t6\na\t7\n', 2],
    ['a quoted export that lost a closing quote', 'item,v\n"Box, red,-5\n"Pipe",6\n"Nail",7\n', 2],
    ['a quoted export, where the row has no value', 'item,v\n"Box,\n"Pipe",6\n"Nail",7\n', 2],
    ['a quoted export, where the row is cut short', 'item,v,w\n"Box\n"Pipe",6,1\n"Nail",7,1\n', 2],
    ['one column', 'item\na\n"Big box\nb\nPipe 12"\n', 3],
    ['a file that has spaces after its commas', 'id, item, v\n1, "Big box, 5\n2, Pipe 12", 6\n', 2],
    ['a file with a comma after each row', 'id,item,\n1,"Big box,\n2,a,\n3,Pipe 12",\n', 2],
    ['two columns, around a missing value', 'item,v\n"Big box,\nPipe 12",6\na,7\n', 2],
    ['two columns, around several bad values', 'item,v\n"Big box,oops\nNail,oops\nPipe 12",6\na,7\nb,8\n', 2],
    ['two columns, around what may be one number', 'item,v\n"Pipe 12,200 in cash\nNail",6\na,7\n', 2],
    ['the header', 'v,"item\n-1,a\n2,Pipe 12"\n3,b\n', 1],
    ['a file with notes and empty lines above', 'id,item,v\n1,"a\n\nb",1\n\n\n2,"Big box,5\n3,Pipe 12",6\n', 7],
  ])('are found in %s', async (_, text, line) => {
    expect((await read(text)).malformed).toEqual(starting(`line ${line} opens a quote`));
  });

  test('a note may quote someone on each line', async () => {
    expect((await read('id,note\n1,"""Soon""\n""Never"""\n')).malformed).toEqual([]);
  });

  test('a letter may end in a comma', async () => {
    expect((await read('id,body\n1,"Hi team\nBest regards,"\n2,a\n')).malformed).toEqual([]);
  });

  test('a footer cannot hide them', async () => {
    const { malformed, passedOver } = await read('v,item\n1,a\n-2,"Big box\n3,Pipe 12"\n', { footerRows: 1 });
    expect({ malformed, passedOver }).toEqual({ malformed: starting('line 3 opens'), passedOver: [] });
  });

  test('multilineCells says that such a cell is meant', async () => {
    expect(await read('id,log\n1,"a\n2,b"\n', { multilineCells: 'accept' })).toEqual({
      rows: [
        ['id', 'log'],
        ['1', 'a\n2,b'],
      ],
      malformed: [],
      passedOver: [],
    });
  });
});

describe('above the header', () => {
  test.each([
    ['# exported 2026-01-01, by job, v2\n', 'id,v,w 1,2,3 4,5,6', ['line 1 (comment)']],
    ['# exported by job,host a,v2\n', 'a,b,c x,y,z', ['line 1 (comment)']],
    ['Sales, north, final\n', 'x,y 1,2 3,4', ['line 1 (title)']],
    ['Sales,north,final\n', 'x,y 1,2 3,4', ['line 1 (title)']],
    ['Sales, north, final\n', 'name,city Ann,Brno', ['line 1 (title)']],
    ['Sales, north\nDraft, not final\n', 'x,y 1,2 3,4', ['lines 1 to 2 (title)']],
    ['Sales,north\n\n', 'x,y 1,2 3,4', ['line 1 (title)']],
    ['Sales, north, final\n', 'a,b,c,d 1,2,3,4', ['line 1 (title)']],
    ['Sales, north\n', 'v 1 2', ['line 1 (title)']],
    [
      'sep=,\nReport,Sales\nFrom,2027-01-01\nTo,2027-02-01\nRows,1\n\n',
      'a,b,c 1,2,3',
      ['line 1 (sep= line)', 'lines 2 to 5 (title)'],
    ],
    ['Sales, north, final\n', '2026,2027 1,2 3,4', ['line 1 (title)']],
    ['Account,12345\nOpening,100\nClosing,250\n\n', 'a,b,c 1,2,3', ['lines 1 to 3 (title)']],
    [lines(15, (row) => `This is sentence ${row} of the terms.`), 'a,b,c 1,2,3', ['lines 1 to 15 (title)']],
    ['#version,2\n#host,a\n', 'a,b,c 1,2,3', ['lines 1 to 2 (comment)']],
    ['Currency,EUR\nFrom,2027-01-01\nTo,2027-02-01\n\n', 'day,currency,v 1,EUR,3 2,EUR,4', ['lines 1 to 3 (title)']],
    ['Report,Sales\nRegion,North\nYear,2027\n\n', 'day,region,sales 1,N,3 2,N,4', ['lines 1 to 3 (title)']],
    ['Report,Sales\nYear,2027\nMonth,3\n\n', 'a,b,c 1,2,3', ['lines 1 to 3 (title)']],
    ['Sales\nNorth\n2027\n\n', 'id,sales,v 1,2,3', ['lines 1 to 3 (title)']],
    ['Source,Census\nUpdated,2027-01-01\n\n', 'land,code,2025,2026 Aruba,AW,1,2 Chad,TD,3,4', ['lines 1 to 2 (title)']],
    ['', 'region,2026,2027 N,1,2 S,x,y W,3,4', []],
    ['', '#id,name 1,Ann', []],
    ['', '#,name Ann,Brno', []],
    ['', 'name,v Ann,oops Bob,1', []],
  ])('%j is named, and %s is read', async (top, text, passedOver) => {
    expect(await read(`${top}${text.replaceAll(' ', '\n')}\n`)).toEqual({
      rows: table(text),
      malformed: [],
      passedOver,
    });
  });

  test('a bad row after an empty line is not taken for the header', async () => {
    expect((await read('name,v\nAnn,5\n\nBob,oops\nCy,1\n')).rows).toEqual(table('name,v Ann,5 Bob,oops Cy,1'));
  });

  test('a title changes no verdict, and is not quoted', async () => {
    const run = await projectOn({ 'a.csv': 'Secret plan\n\nid,v\n1,2\n' }, { rules: POSITIVE }).evaluate();
    expect(run.status).toBe('pass');
    expect(byRule(run).well_formed).toMatchObject({
      status: 'pass',
      message: 'Passed over: line 1 (title)',
      counts: { lines: 4, header: 1, blank: 1, checked: 1, reported: 0, passedOver: 1 },
    });
  });

  test.each(['K-1,Nail,-5', 'K-1,Nail,oops', 'K-1,,-5'])('the row %s is not taken for a title', async (row) => {
    const run = projectOn({ 'a.csv': `Sales\n\n${row}\n\ncode,item,v\nK-2,Pipe,6\nK-3,Box,7\n` }, { rules: POSITIVE });
    expect((await run.evaluate()).status).toMatch(/fail|error/);
  });

  const sales = 'id,name,v\n1,Ann,5\n2,Cy,6\n';
  test.each(['9,Bob,-5,', '9,Smith, Bob,-5', '9,-5', '9, Bob, -5'])('nor is the damaged row %s', async (row) => {
    const run = projectOn({ 'a.csv': `${row}\n${sales}` }, { rules: POSITIVE });
    expect((await run.evaluate()).status).toMatch(/fail|error/);
  });

  test.each([
    'Name,Monthly sales\nOwner,Ann',
    'Sales report,Generated 2027-01-01,Page 1',
    'Sales report,,\n2027-01-01,2027-01-31,',
  ])('%j is a title', async (title) => {
    expect(await read(`${title}\n\n${sales}`)).toMatchObject({ malformed: [], rows: { length: 3 } });
  });

  const wide = `id,v,w,x\n${lines(50, (row) => `${row},1,2,3`)}`;
  test.each([
    ['the same first heading', `id,v\n${lines(37, (row) => `${row},-1`)}\n`, 38],
    ['one row', 'id,v\n1,-1\n', 2],
    ['other headings', 'part,n\nbolt,5\nnut,7\n', 3],
    ['only words', `name,city\n${lines(20, () => 'Ann,Brno')}`, 21],
    ['one column', 'id\n1\n2\n', 3],
    ['one row under a later heading of the other', 'name,v\nAnn,-1\n', 2],
    ['a few words under such a heading', 'name,v\nAnn,oops\nBob,oops\n', 3],
    ['rows that start like labels', 'week,v\nWeek 1,-1\nWeek 2,-1\n', 3],
    ['a missing value', 'name,v\nAnn,\n', 2],
    ['no heading', lines(6, (row) => `K-${row},-1`), 6],
    ['a short row', 'name,v\nAnn\nBob,-1\n', 3],
    ['dates', 'name,born\nAnn,2001-01-01\nBob,2002-01-01\nCy,2003-01-01\n', 4],
    ['rows that start with #', 'colour,v\n#ff0000,-1\n#aa0000,-1\n', 3],
    ['a column named #', '#,v\nA,-1\n', 2],
    ['another delimiter', 'id;v;w;x\n1;-1;2;3\n2;-1;2;3\n', 3],
    ['another delimiter and quotes', '"name"\t"v"\n"Ann"\t"-1"\n', 2],
    ['one column of words', 'id\noops\nnone\n', 3],
    ['one value under a later heading', 'v\n-1\n', 2],
    ['one column under a later heading', 'v\n-1\n-2\n', 3],
    ['empty cells to its right', 'id,v,,\n1,-1,,\n2,-1,,\n,,,\n', 3],
  ])('a small table with %s fails, unless headerRow is set', async (_, small, last) => {
    const headerRow = small.split('\n').length;
    expect((await read(small + wide)).malformed).toEqual(
      starting(`lines 1 to ${last} look like data, above the header on line ${headerRow}`),
    );
    expect(await read(small + wide, { headerRow })).toMatchObject({
      malformed: [],
      passedOver: [`lines 1 to ${last} (above "headerRow")`],
    });
  });
});

describe('among the rows', () => {
  test.each([
    ['id,v', 'repeats the header'],
    [' ID ,V', 'repeats the header'],
    ['\ufeff"id","v"', 'repeats the header'],
    ['v,id', 'looks like the header of another table'],
    ['id,value', 'looks like the header of another table'],
  ])('%j is not data', async (header, fault) => {
    expect(await read(`id,v\n1,a\n${header}\n3,c\n`)).toMatchObject({
      rows: table('id,v 1,a 3,c'),
      malformed: starting(`line 3 ${fault}`),
    });
  });

  test('a header is found among text alone, whatever its names hold', async () => {
    expect((await read("Zoë's (a+b),c\nx,y\nZOË'S (a+b),c\n")).malformed).toEqual(starting('line 3 repeats'));
  });

  test('repeatedHeaders allows the same header, and no other', async () => {
    expect(await read('id,v\n1,a\nid,v\n3,c\nv,id\n4,d\n', { repeatedHeaders: 'skip' })).toMatchObject({
      malformed: starting('line 5 looks like the header'),
      passedOver: ['line 3 (repeated header)'],
    });
  });

  test.each(['name,type name,text id,type', '0,1 1,0 0,1', 'id,v ```,a 2,b', 'id,v 1,n/a 2,3', 'v oops 1'])(
    'all of %s is data',
    async (text) => {
      expect(await read(text.replaceAll(' ', '\n'))).toEqual({ rows: table(text), malformed: [], passedOver: [] });
    },
  );

  test.each([',kg,', ',$,', 'name,EUR,', 'text,decimal,date', ',crates,', ',-,', '[-],[m/s],[d]'])(
    'the units %s fail until unitRows is set',
    async (units) => {
      const [text, rows] = [`k,v,day\n${units}\na,1,2027-03-01\n`, table('k,v,day a,1,2027-03-01')];
      expect(await read(text)).toEqual({ rows, malformed: starting('line 2 .*units'), passedOver: [] });
      expect(await read(text, { unitRows: 1 })).toEqual({ rows, malformed: [], passedOver: ['line 2 (units)'] });
      expect((await read(text, { unitRows: 0 })).rows).toHaveLength(3);
    },
  );

  test('code fences and underlines are named', async () => {
    expect((await read('```csv\nid,v\n1,2\n```\n')).passedOver).toEqual(['line 1 (code fence)', 'line 4 (code fence)']);
    expect((await accountOf('a.txt', 'id v\n-- ---\n1  2\n', { widths: [3, 3] })).passedOver).toEqual([
      'line 2 (underline)',
    ]);
  });
});

describe('under the rows', () => {
  test.each([
    ['id,v\n1,2\n3,4\nEnd of report\n', 1, ['line 4 (footer)']],
    ['id,v\n1,2\n3,4\n\nTotal,6\n\n', 1, ['line 5 (footer)']],
    ['id,v\n1,2\n3,4\nTotal,6\n"Printed\ntoday"\n', 2, ['lines 4 to 6 (footer)']],
  ])('the footer of %j costs no row', async (text, footerRows, passedOver) => {
    expect(await read(text, { footerRows })).toEqual({ rows: table('id,v 1,2 3,4'), malformed: [], passedOver });
  });

  test('totals are found above thousands of empty rows', async () => {
    expect((await read(`k,v\na,1\nTotal,1\n${',\n'.repeat(3000)}`)).malformed).toEqual(
      starting('line 3 looks like totals'),
    );
  });

  test('totals are found above a note', async () => {
    expect((await read('k,v\na,1\nTotal,1\nSource: us,\n')).malformed).toEqual(
      starting('line 3 looks like totals: set "footerRows" to 2'),
    );
  });
});

describe('several files', () => {
  const files = { 'a.csv': 'id,v\n1,2\n', 'b.csv': 'Sales\nid,v\n3,4\n' };

  test.each([{ table: '*.csv' }, { query: 'from "a.csv" union all from "b.csv"' }])('%j adds them up', async (task) => {
    expect(byRule(await projectOn(files, { ...task, rules: POSITIVE }).evaluate()).well_formed).toMatchObject({
      message: 'Passed over: b.csv: line 1 (title)',
      counts: { lines: 5, header: 2, checked: 2, passedOver: 1 },
    });
  });

  test('every rule whose SQL names a malformed file is an error', async () => {
    const rule = (limit) => ({ kind: 'sql', query: `select * from "c.csv" where v = '${limit}'` });
    const project = projectOn({ ...files, 'c.csv': 'id,v\n1,2\n3\n' }, { rules: { first: rule(8), second: rule(9) } });
    const error = expect.stringContaining('error c.csv is not well formed');
    expect(verdicts(await project.evaluate())).toEqual({ first: error, second: error });
  });
});

test('a heading that starts with "# of" is no comment', async () => {
  const project = projectOn({ 't.csv': '# of items sold,shop\nmany,Brno\nfew,Graz\n' }, {});
  expect((await readTable(project, 't.csv')).rows[0]).toEqual(['# of items sold', 'shop']);
});
