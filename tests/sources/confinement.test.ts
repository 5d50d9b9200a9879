import { readdirSync, symlinkSync } from 'node:fs';
import { projectOn } from '../helpers/files.js';
import { byRule, verdicts } from '../helpers/project.js';

const setUp = (task) =>
  projectOn(
    { 'data/a.csv': 'n\n1\n', 'data/.env': 'TOP=secret\n', 'outside.csv': 'n\nsecret\n' },
    { table: 'a.csv', ...task },
    { sources: { data: { type: 'files', path: 'data' } } },
  );

test.each([
  "select 1) _q) _t) _s) _q; copy (select 1) to 'a.csv'; select * from (select * from (select * from (select * from (select 1",
  "copy (select 1) to 'new.csv'",
  "with x as (copy (select 1) to 'new.csv') select 1",
  'with x as (delete from assay_table_1 returning *) select * from x',
  "select * from enable_logging(storage = 'file', storage_path = 'logs')",
  "select * from query('select 1')",
  "select * from '../outside.csv'",
  "select * from read_csv('../outside.csv')",
  "select * from read_csv(concat('.', './outside.csv'))",
  "select * from read_csv('link.csv')",
  "select * from 'link.csv'",
  "select * from read_text('.env')",
  "select * from read_csv(['a.csv', '.env'])",
])('%s is refused', async (query) => {
  const project = setUp({ rules: { r: { kind: 'sql', query }, other: { kind: 'required', field: 'n' } } });
  symlinkSync(project.path('outside.csv'), project.path('data/link.csv'));
  const run = await project.evaluate();
  expect(verdicts(run)).toEqual({ r: expect.stringMatching(/^error (?!.*secret)/), other: 'pass 0/1' });
  expect(readdirSync(project.path('data')).sort()).toEqual(['.env', 'a.csv', 'link.csv']);
  expect(project.read('data/a.csv')).toBe('n\n1\n');
});

test('SQL may read the data files of its own folder', async () => {
  expect(
    verdicts(
      await setUp({ rules: { r: { kind: 'sql', query: "select * from read_csv('a.csv') where n > 1" } } }).evaluate(),
    ),
  ).toEqual({ r: 'pass 0/1' });
});

test('a full path does not open .env either', async () => {
  const project = setUp({});
  const rules = [{ name: 'r', kind: 'sql', query: `select * from read_csv('${project.path('data/.env')}')` }];
  project.write({
    'assay.yaml': {
      sources: { data: { type: 'files', path: 'data' } },
      tasks: { t: { source: 'data', table: 'a.csv', rules } },
    },
  });
  expect(verdicts(await project.evaluate()).r).toMatch(/^error Only data files/);
});

test.each(['../outside.csv', '../*.csv', '.env', '{.env,x}'])('the table %s is out of reach', async (table) => {
  expect((await setUp({ table }).evaluate()).results[0].message).toMatch(/^Only data files in the source's own folder/);
});

test('a query that passes its time limit is stopped', async () => {
  const query = 'select 1 from range(1000000000000) where hash(range) = 1';
  expect(byRule(await setUp({ timeout: '1s', rules: { r: { kind: 'sql', query } } }).evaluate()).r.message).toContain(
    'cancelled after 1 second',
  );
});

test('a fault late in a long list of failing rows is an error, and leaves no short file', async () => {
  const query =
    "select case when range < 900000 then range else cast('x' || range as int) end as n from range(1000000)";
  const project = setUp({ rules: { r: { kind: 'sql', query } } });
  expect((await project.cli(['check', '--failed-rows', 'out'])).status).toBe(2);
  expect(project.read('out/t.r.csv')).toBe('');
});
