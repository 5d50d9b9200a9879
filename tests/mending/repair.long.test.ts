import { linkSync, statSync, symlinkSync, chmodSync } from 'node:fs';
import { seededRandom } from '../../src/support/random.js';
import { daemonOn } from '../helpers/daemon.js';
import { projectOn } from '../helpers/files.js';
import { verdicts } from '../helpers/project.js';
import { copyOf } from '../helpers/repair.js';

const standard = (field, scheme, more = {}) => ({ kind: 'standard', field, scheme, ...more });
const dependency = (from, field, more = {}) => ({ kind: 'dependency', from, field, ...more });
const required = (field, value, more = {}) => ({ kind: 'required', field, default: value, ...more });
const SPELLING = standard('town', { Brno: ['Brnno', 'BRNO'] });

/** Rows are set apart by spaces. */
async function repaired(table, rules, { task = {}, config = {}, files = {}, ...options } = {}) {
  const csv = `${table.replaceAll(' ', '\n')}\n`;
  const project = projectOn({ 'a.csv': csv, ...files }, { rules, ...task }, config);
  const account = await copyOf(project, 'out/fixed.csv', options);
  expect(project.read('a.csv')).toBe(csv);
  return { rows: project.lines('out/fixed.csv').join(' '), account };
}

test('a default is proposed, and the row fails until it is filled in', async () => {
  const project = projectOn({ 'a.csv': 'id,land\n1,\n2,SK\n' }, { key: 'id', rules: { land: required('land', 'CZ') } });
  const [result] = (await project.evaluate()).results;
  expect(result).toMatchObject({ status: 'fail', failed: 1, sample: { rows: [{ key: ['1'], proposed: 'CZ' }] } });
  await expect(repaired('id,land 1,', { land: required('land', ' ') })).rejects.toThrow('must not be blank');
});

test('spellings are put right before they are counted, whatever the order of the rules', async () => {
  expect(
    await repaired('zip,town 1,Brnno 1,Brnno 1,BRNO 1,Brno 1,Zlin 1,Zlin 1,Zlin', {
      usual: dependency('zip', 'town'),
      spelling: SPELLING,
    }),
  ).toEqual({
    rows: `zip,town${' 1,Brno'.repeat(7)}`,
    account: ['usual changes town in 3 rows.', 'spelling changes town in 3 rows.'],
  });
});

test('a chain is followed to its end, through a filled gap too', async () => {
  const rules = {
    money: dependency('land', 'money'),
    spelling: standard('land', { CZ: ['CZE'], CZE: ['Czechia'] }),
    land: required('land', 'Czechia'),
  };
  expect((await repaired('land,money CZ,CZK CZ,CZK ,EUR SK,EUR', rules)).rows).toBe(
    'land,money CZ,CZK CZ,CZK CZ,CZK SK,EUR',
  );
});

test('a default gives way to the usual value, and never outvotes one', async () => {
  const rules = { town: required('town', '?'), usual: dependency('zip', 'town') };
  const { rows, account } = await repaired('zip,town 1,Brno 1,Brno 1, 2,Zlin 2, 2,', rules);
  expect(rows).toBe('zip,town 1,Brno 1,Brno 1,Brno 2,Zlin 2,? 2,?');
  expect(account[1]).toMatch(/leaves 1 failing: 1 that only values filled in/);
});

test('the first of two proposals stands if both rules then pass, and a cell that they fight over stays', async () => {
  const rules = {
    first: standard('a', { one: ['x'], p: ['q'] }),
    second: standard('a', { two: ['x'], q: ['p', 'r'] }),
    other: required('b', 'filled'),
    useless: required('c', 'n/a'),
  };
  const config = { fields: { c: { missing: ['n/a'] } } };
  const { rows, account } = await repaired('a,b,c x,,1 r,,1 s,1, s,1,n/a', rules, { config });
  expect(rows).toBe('a,b,c one,filled,1 r,filled,1 s,1, s,1,n/a');
  expect(account.join('\n')).toMatch(/second .* 1 where no proposed value passes[^]*useless .* 0 rows, .* 2 where no/);
});

test('a file with nothing to mend is copied as it is', async () => {
  const table = 'id,town,land 1,Zlin,CZ 2,Tabor,CZ';
  expect((await repaired(table, { spelling: SPELLING, land: required('land', 'CZ') })).rows).toBe(table);
});

test('an empty file is called so', async () => {
  const project = projectOn({ 'a.csv': '' }, { rules: { land: required('land', 'CZ') } });
  await expect(copyOf(project, 'fixed.csv')).rejects.toThrow('a.csv is empty');
});

test('a rule with nothing to mend sits beside one that has, on the same column', async () => {
  const rules = { spelling: SPELLING, town: required('town', 'Zlin'), usual: dependency('id', 'town') };
  expect((await repaired('id,town 1,Zlin 2,Tabor 3,', rules)).rows).toBe('id,town 1,Zlin 2,Tabor 3,Zlin');
});

test('a tie has no proposal, and groups and filters are kept to', async () => {
  const rules = { usual: dependency('zip', 'town', { groupBy: 'land', where: "{town} <> 'keep'" }) };
  const table = 'id,land,zip,town 1,a,1,X 2,a,1,X 3,a,1,Y 4,a,1,keep 5,b,1,Y 6,b,1,Z 7,a,1,W';
  expect(await repaired(table, rules, { task: { where: '{id} < 7' } })).toEqual({
    rows: table.replace('3,a,1,Y', '3,a,1,X'),
    account: ['usual changes town in 1 row, and leaves 2 failing: 2 with no value to propose.'],
  });
});

test('a date or a truth value is written as its column spells them', async () => {
  const config = { fields: { day: { type: 'date', format: 'dd.MM.yyyy' }, paid: { type: 'boolean' } } };
  const rules = { day: dependency('k', 'day'), paid: dependency('k', 'paid') };
  expect((await repaired('k,day,paid 1,31.12.2026,yes 1,31.12.2026,yes 1,01.02.2026,no', rules, { config })).rows).toBe(
    `k,day,paid${' 1,31.12.2026,yes'.repeat(3)}`,
  );
});

test('a renamed column is written, and a field of SQL, a key and a guess are not', async () => {
  const rules = {
    spelling: SPELLING,
    trimmed: standard('short', { A: ['a'] }),
    ids: standard('id', { 9: ['1'] }),
    twins: { kind: 'duplicates', match: [{ field: 'name', as: 'name' }] },
    later: required('name', 'nobody', { where: "{town} = 'Brno'" }),
  };
  const task = { key: 'id', bind: { town: 'City', short: { sql: 'left(name, 1)' } } };
  const table = 'id,City,name 1,BRNO,anna 2,Brno,Anna 3,Brno,Anna';
  expect(await repaired(table, rules, { task })).toEqual({
    rows: table.replace('BRNO', 'Brno'),
    account: [
      'spelling changes City in 1 row.',
      'later changes name in 0 rows.',
      expect.stringMatching(/^later reads City through SQL.*second repair/),
      expect.stringMatching(/^trimmed is left out: short is not a whole column/),
      expect.stringMatching(/^ids is left out: id is part of the key/),
      expect.stringMatching(/^twins is left out: its proposals are guesses/),
    ],
  });
  expect((await repaired(table, rules, { task, rules: ['twins'] })).rows).toBe(table.replace('anna', 'Anna'));
});

describe('with parts', () => {
  const bind = { domain: { part: 'domain', of: 'mail', as: 'email' }, tag: { part: 1, of: 'tags', as: 'list' } };
  const MOVED = standard('mail', { 'c@y.cz': ['c@x.cz'] });

  test('a part is not written, and a row that cannot be taken apart is counted as failing', async () => {
    const rules = {
      usual: dependency('domain', 'firm'),
      tags: standard('tag', { A: ['a'] }),
      tag: required('tag', 'A'),
    };
    const table = 'mail,firm,tags a@x.cz,X,a;b b@x.cz,X,;b c@x.cz,Y, nonsense,Y, rubbish,,';
    expect(await repaired(table, rules, { task: { bind } })).toEqual({
      rows: table.replace('c@x.cz,Y', 'c@x.cz,X'),
      account: [
        'usual changes firm in 1 row, and leaves 1 failing: 1 with no value to propose.',
        expect.stringMatching(/^tags is left out: tag is not a whole column/),
        expect.stringMatching(/^tag is left out: tag is not a whole column/),
      ],
    });
  });

  test.each([
    ['from', dependency('domain', 'firm')],
    ['groupBy', dependency('k', 'firm', { groupBy: ['domain'] })],
  ])('a row whose whole is mended is not corrected by its old part, in "%s"', async (_, usual) => {
    const table = 'k,mail,firm 1,a@x.cz,X 1,b@x.cz,X 1,c@x.cz,Y 1,d@x.cz,Z';
    const { rows, account } = await repaired(table, { usual, moved: MOVED }, { task: { bind } });
    expect(rows).toBe('k,mail,firm 1,a@x.cz,X 1,b@x.cz,X 1,c@y.cz,Y 1,d@x.cz,X');
    expect(account[2]).toMatch(/^usual reads mail through SQL or a part/);
  });

  test("a member of a JSON file's object is a column, and is written in its place", async () => {
    const line = '{"a": {"colour": "rd", "tags": ["rd"]}}\n';
    const own = { colour: { part: 'colour', of: 'a', as: 'json' }, tag: { part: 'tags[0]', of: 'a', as: 'json' } };
    const rules = { colours: standard('colour', { red: ['rd'] }), tags: standard('tag', { red: ['rd'] }) };
    const project = projectOn({ 'a.jsonl': line }, { bind: own, rules });
    await copyOf(project, 'fixed.jsonl');
    expect(project.read('fixed.jsonl')).toBe(line.replace('rd', 'red'));
  });

  test('a column that the key is taken from stays', async () => {
    await expect(repaired('mail c@x.cz', { moved: MOVED }, { task: { bind, key: 'domain' } })).rejects.toThrow(
      'the key, which is never changed, is made from mail',
    );
  });
});

test('a scheme may be another table', async () => {
  const files = { 'towns.csv': 'variant,standard\nBrnno,Brno\n' };
  const rules = { spelling: standard('town', { table: 'towns.csv' }) };
  expect((await repaired('id,town 1,Zlin 2,Brnno', rules, { files })).rows).toBe('id,town 1,Zlin 2,Brno');
});

test('the windows that a run watches are repaired, each by itself, and others when they are asked for', async () => {
  const days = (old, first, second) =>
    `day,k,v 2027-01-01,1,${old} 2027-03-08,1,A 2027-03-08,1,A 2027-03-08,1,${first} 2027-03-09,1,B 2027-03-09,1,B 2027-03-09,1,${second} 2027-03-10,1,`;
  const rules = { usual: dependency('k', 'v'), filled: required('v', 'Z') };
  const task = { window: 'day' };
  const { rows, account } = await repaired(days('', 'B', 'A'), rules, { task });
  expect([rows, account[0]]).toEqual([days('', 'A', 'B'), 'It covers the windows from 2027-03-02 to 2027-03-09.']);
  expect((await repaired(days('', 'B', 'A'), rules, { task, from: '2027-01-01', until: '2027-03-08' })).rows).toBe(
    days('Z', 'A', 'A'),
  );
  expect((await repaired(days('', 'B', 'A'), rules, { task, from: '2027-01-01' })).rows).toBe(days('Z', 'A', 'B'));
});

test.each([
  ['no rule proposes', { range: { kind: 'range', field: 'id', min: 5 } }, {}, /No rule .* proposes values/],
  ['the rule is unknown', { spelling: SPELLING }, { rules: ['speling'] }, /Did you mean "spelling"/],
  ['it is a query', { spelling: SPELLING }, { task: { query: 'select * from "a.csv"' } }, /reads a query/],
  [
    'a folder holds the value',
    { land: standard('land', { CZ: ['cz'] }) },
    { task: { table: 'in' }, files: { 'in/land=cz/b.csv': 'id\n1\n' } },
    /name of a folder/,
  ],
  ['it has no windows', { spelling: SPELLING }, { from: '2027-01-01' }, /no windows/],
  [
    'a column is sensitive',
    { spelling: SPELLING },
    { config: { fields: { id: { sensitive: true } } } },
    /"id", which is sensitive/,
  ],
  [
    'it has several files',
    { spelling: SPELLING },
    { task: { table: '*.csv' }, files: { 'b.csv': 'id,town\n' } },
    /reads 2 files/,
  ],
])('it is refused if %s', async (_, rules, options, message) => {
  await expect(repaired('id,town 1,BRNO', rules, options)).rejects.toThrow(message);
});

test('the copy replaces no source, by any name, and is as private as the file', async () => {
  const files = { 'in/a.csv': 'id,town\n1,BRNO\n', 'towns.csv': 'variant,standard\nBRNO,Brno\n' };
  const project = projectOn(files, {
    table: 'in/a*.csv',
    rules: { spelling: standard('town', { table: 'towns.csv' }) },
  });
  symlinkSync(project.path('in'), project.path('link'));
  linkSync(project.path('in/a.csv'), project.path('hard.csv'));
  for (const name of ['in/a.csv', 'link/a.csv', 'hard.csv', 'in/a_fixed.csv', 'towns.csv'])
    await expect(copyOf(project, name)).rejects.toThrow('is source data');
  await expect(copyOf(project, 'fixed.json')).rejects.toThrow('must end in .csv');
  expect(Object.keys(files).map((name) => project.read(name))).toEqual(Object.values(files));
  chmodSync(project.path('in/a.csv'), 0o600);
  for (let round = 0; round < 2; round++) await copyOf(project, 'fixed.csv');
  expect(statSync(project.path('fixed.csv')).mode & 0o777).toBe(0o600);
});

test('the command leaves accepted rows alone, and says when a rule could not be checked', async () => {
  const rules = { spelling: SPELLING, lost: required('gone', 'x') };
  const project = projectOn(
    { 'a.csv': 'id,town\n1,BRNO\n2,BRNO\n' },
    { key: 'id', rules },
    { fields: { id: { sensitive: true } } },
  );
  const daemon = await daemonOn(project);
  await daemon.run('t');
  expect(await daemon.page('/violations')).toContain('assay repair t --to FILE');
  await daemon.post('/api/violations/accept', { ids: [1], reason: 'So on the sign', until: '2099-01-01' });
  await daemon.stop();

  const { status, stdout, stderr } = await project.cli(['repair', 't', '--to', 'fixed.csv', '--sensitive', 'reveal']);
  expect([status, stdout, project.read('fixed.csv')]).toEqual([2, '', 'id,town\n1,BRNO\n2,Brno\n']);
  expect(stderr).toMatch(/leaves 1 failing: 1 accepted\.\nlost could not be checked\. There is no column "gone"/);
  expect((await project.cli(['repair', 't'])).stderr).toContain('--to FILE');
});

test('whatever the data, just the rows that it says it leaves still fail', async () => {
  const random = seededRandom(7);
  const pick = (...values) => values[Math.floor(random() * values.length)];
  const rules = {
    byZip: dependency('zip', 'town'),
    byTown: dependency('town', 'land'),
    byStreet: dependency('street', 'town'),
    spelling: SPELLING,
    land: required('land', 'CZ'),
    town: required('town', 'Brnno'),
  };
  for (let round = 0; round < 3; round++) {
    const row = () => [
      pick(1, 2, 3, 4, 5, 6),
      pick('a', 'b', '', '', ''),
      pick('Brno', 'BRNO', 'Brnno', 'Zlin', 'Zlin', ''),
      pick('CZ', 'CZ', 'SK', ''),
    ];
    const { rows, account } = await repaired(
      ['zip,street,town,land', ...Array.from({ length: 30 }, row)].join(' '),
      rules,
    );
    const after = verdicts(await projectOn({ 'a.csv': rows.replaceAll(' ', '\n') }, { rules }).evaluate());
    expect(Object.keys(rules).map((name) => /\d+/.exec(after[name])![0])).toEqual(
      account.map((line) => /leaves (\d+)/.exec(line)?.[1] ?? '0'),
    );
  }
});
