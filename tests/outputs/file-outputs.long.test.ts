import { appendFileSync, existsSync, readdirSync } from 'node:fs';
import { Readable } from 'node:stream';
import { appendWhole } from '../../src/actions/file/writer.js';
import { loadConfig } from '../../src/definitions/bind/load-config.js';
import { runWithLostRecord } from '../helpers/lost-record.js';
import { FILES, named, Project, verdicts } from '../helpers/project.js';
import { BAD, GOOD, POSITIVE, scenario } from '../helpers/scenario.js';

const RULES = {
  ...POSITIVE,
  city: { kind: 'dependency', from: 'zip', field: 'city' },
  third: { kind: 'sql', query: "select id from {table} where id = '3'" },
};
const DATA = 'id,n,zip,city\n1,5,A,Brno\n2,-6,A,Brno\n3,-7,A,=Brnno\n4,,B,Praha\n';

test('data rows come with their attributes, by row or by violation', async () => {
  const columns = {
    id: 'id',
    twice: { sql: '2 * {n}' },
    rule: '$rule',
    column: '$column',
    version: '$version',
    fix: '$proposed',
    ok: '$passed',
    bad: '$failedPercent',
  };
  const { project, runOn } = await scenario(() => ({
    task: { rules: RULES },
    actions: {
      clean: { type: 'file', path: 'out/{task}_{date}.csv', records: 'passing' },
      bad: { type: 'file', path: 'out/bad.csv', records: 'failing' },
      each: { type: 'file', path: 'out/each.jsonl', records: 'failing', per: 'violation', columns },
      all: {
        type: 'file',
        path: 'out/all.csv',
        records: 'all',
        limit: 3,
        columns: { id: 'id', failed: '$failed', share: '$passedPercent', at: '$time' },
      },
      split: { type: 'file', path: 'rules/{rule}.csv', records: 'failing', columns: { id: 'id' } },
    },
  }));
  const { id } = await runOn(DATA);
  expect(project.read('out/a_2027-03-10.csv')).toBe('id,n,zip,city\n1,5,A,Brno\n4,,B,Praha\n');
  expect(project.lines('out/bad.csv')).toEqual([
    'id,n,zip,city,_run,_failed_rules',
    `2,-6,A,Brno,${id},positive`,
    `3,-7,A,'=Brnno,${id},"positive, city, third"`,
  ]);
  expect(project.lines('out/each.jsonl').map((line) => Object.values(JSON.parse(line)))).toEqual([
    ['2', -12, 'positive', 'n', '1', null, 2, 33.33],
    ['3', -14, 'positive', 'n', '1', null, 0, 100],
    ['3', -14, 'city', 'city', '1', 'Brno', 0, 100],
    ['3', -14, 'third', 'id', '1', null, 0, 100],
  ]);
  expect(project.lines('out/all.csv').slice(1)).toEqual(
    ['1,0,100', '2,1,66.67', '3,3,0'].map((start) => `${start},2027-03-10T05:00:01Z`),
  );
  expect(readdirSync(project.path('rules')).filter((name) => !name.startsWith('.'))).toEqual([
    'city.csv',
    'positive.csv',
    'third.csv',
  ]);
});

test('append adds, overwrite replaces, onlyIfAny creates nothing but still empties, and an error writes no passing rows', async () => {
  const failing = { type: 'file', records: 'failing', columns: { id: 'id' }, onlyIfAny: true };
  const { project, runOn } = await scenario(() => ({
    actions: {
      log: { ...failing, path: 'log.csv' },
      now: { ...failing, path: 'now.csv', mode: 'overwrite' },
      clean: { type: 'file', path: 'clean.csv', records: 'passing', mode: 'overwrite' },
      audit: { type: 'file', path: 'audit.jsonl' },
    },
  }));
  await runOn(GOOD);
  expect(['log.csv', 'now.csv'].map((name) => existsSync(project.path(name)))).toEqual([false, false]);
  for (const data of [BAD, BAD]) await runOn(data);
  expect([project.read('log.csv'), project.read('now.csv')]).toEqual(['id\n2\n2\n', 'id\n2\n']);
  for (const data of [GOOD, 'id\n9\n']) await runOn(data);
  expect([project.read('now.csv'), project.read('clean.csv')]).toEqual(['id\n', GOOD]);
  expect(project.lines('audit.jsonl').map((line) => JSON.parse(line).status)).toEqual([
    'pass',
    'fail',
    'fail',
    'pass',
    'error',
  ]);
});

test('a failure to write is an error result that someone is told of, and half an append is taken back', async () => {
  const { project, runOn, told } = await scenario(() => ({
    actions: { log: { type: 'file', path: 'log.csv', records: 'failing', columns: { id: 'id' } } },
  }));
  project.write({ 'log.csv': 'other,columns\n' });
  expect(verdicts(await runOn(BAD)).rows_written).toMatch(/^error .*log.csv has other columns/);
  project.write({ 'log.csv': 'id\n7\n8', '.log.csv.lock': '5' });
  await runOn(BAD);
  expect(project.read('log.csv')).toBe('id\n7\n2\n');
  expect(told()).toEqual(['rows_written could not be checked; positive failed', 'rows_written resolved']);
});

test('rows are appended once, although the store never heard that they were', async () => {
  const rows = { type: 'file', path: 'log.csv', columns: { id: 'id' } };
  const { project, daemon, runOn } = await scenario(() => ({
    actions: {
      bad: { ...rows, records: 'failing' },
      good: { ...rows, records: 'all' },
      audit: { type: 'file', path: 'audit.csv' },
    },
  }));
  project.write({ 'a.csv': BAD });
  await runWithLostRecord(daemon, 'a');
  expect(project.read('log.csv')).toBe('id\n2\n1\n2\n');

  // However much has been added since, and also once the journal has been set aside.
  appendFileSync(project.path('audit.csv'), '\n'.repeat(5_000_000));
  appendFileSync(project.path('.audit.csv.lock'), '0 other\n'.repeat(10_000));
  for (let round = 0; round < 2; round++) {
    await daemon.sql("update deliveries set state = 'queued' where action = 'audit'");
    await daemon.settle();
  }
  expect([project.lines('audit.csv').length, project.read('.audit.csv.lock')]).toEqual([2, '']);
  await runOn(BAD);
  expect([project.lines('log.csv').length, project.lines('audit.csv').length]).toEqual([7, 3]);
});

test('rows are appended once, although their action is renamed before the run is taken up again', async () => {
  const rows = { type: 'file', path: 'log.csv', records: 'failing', columns: { id: 'id' } };
  const { project, daemon, configWith } = await scenario(() => ({ actions: { old: rows } }));
  project.write({ 'a.csv': BAD });
  async function meanwhile() {
    expect(project.read('log.csv')).toBe('id\n2\n');
    project.write({ 'assay.yaml': configWith({ actions: { fresh: { ...rows, was: 'old' } } }) });
    await daemon.reload();
  }
  await runWithLostRecord(daemon, 'a', { meanwhile });
  expect(project.read('log.csv')).toBe('id\n2\n');
});

test('an append is there once, whichever byte of it or of its receipt was the last to be written', async () => {
  const project = new Project();
  const append = (id, text) =>
    appendWhole(project.path('log'), { header: 'h\n', lines: Readable.from([text]), id }, new AbortController().signal);
  await append('first', '1\n');
  const [before, earlier] = [project.read('log'), project.read('.log.lock')];
  await append('second', '2\n3\n');
  const [after, journal] = [project.read('log'), project.read('.log.lock')];
  const startsOf = (text, from) =>
    Array.from({ length: text.length - from + 1 }, (_, more) => text.slice(0, from + more));
  const begun = earlier + before.length;
  for (const [log, lock] of [
    ...startsOf(after, before.length).map((text) => [text, begun]),
    ...startsOf(journal, begun.length).map((text) => [after, text]),
  ]) {
    project.write({ log, '.log.lock': lock });
    await append('second', '2\n3\n');
    await append('first', '1\n');
    expect(project.read('log')).toBe('h\n1\n2\n3\n');
  }
});

test('a sensitive column is written only if the action says how', async () => {
  const output = (name, sensitive?) => ({ type: 'file', path: `${name}.csv`, records: 'failing', sensitive });
  const { project, runOn } = await scenario(() => ({
    fields: { mail: { sensitive: true } },
    actions: { masked: output('masked', 'mask'), open: output('open', 'reveal'), unsaid: output('unsaid') },
  }));
  expect(verdicts(await runOn('id,n,mail\n1,-1,ann@secret\n')).rows_written).toMatch(
    /unsaid: its column "mail" is sensitive/,
  );
  expect(['masked', 'open', 'unsaid'].map((name) => project.lines(`${name}.csv`)[1]?.slice(0, 8))).toEqual([
    '1,-1,•••',
    '1,-1,ann',
    undefined,
  ]);
  expect((await project.cli(['validate'])).stdout).toContain('action unsaid: its column "mail" is sensitive');
});

test.each([
  [{ type: 'file', path: 'a.csv', records: 'passing', mode: 'overwrite' }, /would write to the very data/],
  [{ type: 'file', path: 'x.csv', records: 'failing' }, /include the sensitive "n"/],
  [{ type: 'file', path: 'x.csv', limit: 5 }, /is for data rows/],
  [{ type: 'file', path: '{tusk}.csv' }, /may hold only/],
  [{ type: 'file', path: 'x.csv', records: 'all', columns: { r: '$rules' } }, /Did you mean "\$rule"/],
  [{ type: 'task', task: 'a' }, /in a circle: a → a/],
])('the action %j is a config error', async (action, message) => {
  const tasks = { a: { source: 'data', table: 'a.csv', rules: named(POSITIVE), events: ['out'] } };
  const project = new Project({
    'assay.yaml': { sources: FILES, fields: { n: { sensitive: true } }, actions: { out: action }, tasks },
  });
  await expect(loadConfig(project.configPath)).rejects.toThrow(message);
});
