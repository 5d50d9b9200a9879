import { parse } from 'yaml';
import { loadConfig } from '../../src/definitions/bind/load-config.js';
import { profileTask } from '../../src/profiling/profile-task.js';
import { withSources } from '../../src/sources/open-sources.js';
import { maskWith } from '../../src/support/mask.js';
import { onEveryBackend } from '../helpers/backends.js';
import { inOwnClient } from '../helpers/own-client.js';
import { byRule, FILES, NOW, verdicts } from '../helpers/project.js';

const PEOPLE = {
  columns: ['id:integer', 'who', 'mail', 'extra'],
  rows: [
    [1, 'Ann Lee', 'ann@a.com', '{"kg": 1.5, "on": "2027-03-09", "tags": "x;y"}'],
    [2, 'LEE, Bob', 'bob@A.com', '{"kg": 10, "on": "2027-03-09", "tags": "z"}'],
    [3, 'Dr. Ann Lee', 'ann@b.org', '{"kg": "heavy", "on": "2027-03-08"}'],
    [4, 'Madonna', 'madonna', '{"kg": 2, "on'],
    [5, 'Mr & Mrs Smith', null, '{}'],
    [6, '???', 'x@b.org', null],
    [7, null, 'y@b.org', '{"kg": -1, "on": "2027-03-09", "tags": "\\"x"}'],
  ],
};
const bind = {
  given: { part: 'given', of: 'who', as: 'name' },
  surname: { part: 'family', of: 'who', as: 'name' },
  domain: { part: 'domain', of: 'mail', as: 'email' },
  kg: { part: 'kg', of: 'extra', as: 'json' },
  on: { part: 'on', of: 'extra', as: 'json' },
  tags: { part: 'tags', of: 'extra', as: 'json' },
  tag: { part: 1, of: 'tags', as: 'list' },
  loud: { sql: 'upper({surname})' },
};
const task = { bind, key: 'id' };

onEveryBackend((check, prepare) => {
  test('a row rule fails the rows that cannot be taken apart, and its SQL lists them', async () => {
    const rules = ({ names }) => ({
      required: { kind: 'required', field: 'surname' },
      values: { kind: 'values', field: 'surname', allowed: ['Lee'] },
      unique: { kind: 'unique', field: 'surname' },
      range: { kind: 'range', field: 'kg', min: 0 },
      type: { kind: 'type', field: 'on', type: 'date' },
      expression: { kind: 'expression', expect: '{kg} < 5' },
      ofPart: { kind: 'length', field: 'tag', max: 1 },
      ofSql: { kind: 'pattern', field: 'loud', match: '^LEE$' },
      reference: { kind: 'reference', field: 'surname', in: { table: names, column: 'name' } },
      dependency: { kind: 'dependency', field: 'surname', from: ['given'] },
      own: { kind: 'required', field: 'mail', bind: { mail: { part: 'tld', of: 'mail', as: 'email' } } },
    });
    const project = await prepare(PEOPLE, rules, { task, others: { names: { columns: ['name'], rows: [['Lee']] } } });
    const run = await project.evaluate();
    expect(verdicts(run)).toEqual({
      required: 'fail 4/7',
      values: 'fail 3/5',
      unique: 'fail 4/5',
      range: 'fail 3/5',
      type: 'fail 1/5',
      expression: 'fail 3/5',
      ofPart: 'fail 2/4',
      ofSql: 'fail 2/5',
      reference: 'fail 3/5',
      dependency: 'fail 2/5',
      own: 'fail 2/7',
    });
    const { required, values, range } = byRule(run);
    expect([required.message, range.message]).toEqual([
      '4 of 7 rows fail: 2 have no surname, and 2 have no surname, since who cannot be read as a name',
      '3 of 5 rows fail: 1 has kg below 0, and 2 have a value in kg that is not a valid number (or extra cannot be read as JSON)',
    ]);
    expect(values.columns).toEqual(['who']);
    expect(values.sample.rows.map(({ key, fields }) => [...key, ...fields]).sort()).toEqual([
      ['2', 'LEE'],
      ['5', 'Mr & Mrs Smith'],
      ['6', '???'],
    ]);

    const { data } = parse(project.read('assay.yaml')).sources;
    const listed = run.results.filter(({ rowsSql }) => rowsSql);
    expect(listed.includes(values)).toBe(!['files', 'odbc'].includes(data.type));
    for (const { rule, failed, rowsSql } of listed)
      expect([rule, (await inOwnClient(data, rowsSql)).length]).toEqual([rule, failed]);
  });

  test('in a copy, a value that cannot be taken apart equals no other', async () => {
    const there = { source: 'near', table: 'near.csv', bind: { surname: bind.surname } };
    const rules = {
      reference: { kind: 'reference', field: 'surname', in: { ...there, column: 'surname' } },
      reconcile: { kind: 'reconcile', key: ['id'], fields: ['surname'], with: [there], where: '{id} in (1, 5)' },
      duplicates: { kind: 'duplicates', match: ['surname'] },
    };
    const project = await prepare(PEOPLE, rules, { task, sources: { near: FILES.data } });
    const run = await project.write({ 'near.csv': 'id,who\n1,"Lee, A."\n5,Mr & Mrs Smith\n' }).evaluate();
    expect(verdicts(run)).toMatchObject({ reference: 'fail 3/5', reconcile: 'fail 1/2', duplicates: 'fail 3/3' });
    expect(byRule(run).well_formed.message).toBe(
      'Some rows went unchecked: duplicates passed over 2 rows in which who cannot be read as a name',
    );
  });

  test('filters, groups and metrics take parts, and well_formed tells what they pass over', async () => {
    const rules = {
      filtered: { kind: 'required', field: 'who', where: "{domain} = 'b.org'" },
      knowing: { kind: 'required', field: 'who', where: "{domain} is not null and {domain} = 'a.com'" },
      grouped: { kind: 'required', field: 'who', groupBy: ['domain'] },
      families: { kind: 'metric', metric: 'distinct_count', field: 'surname', max: 2 },
      weight: { kind: 'metric', metric: 'weight', max: 20, where: '{id} < 3' },
      query: { kind: 'sql', query: "select * from {table} where {given} = 'Ann'" },
    };
    const run = await check(PEOPLE, rules, { task, metrics: { weight: { sql: 'sum({kg})' } } });
    expect(verdicts(run)).toEqual({
      filtered: 'fail 1/3',
      knowing: 'pass 0/2',
      'grouped[a.com]': 'pass 0/2',
      'grouped[b.org]': 'fail 1/3',
      'grouped[(missing)]': 'pass 0/2',
      families: 'pass 2',
      weight: 'pass 11.5',
      query: 'fail 2/7',
      well_formed: 'fail null',
    });
    expect(byRule(run).well_formed.message.split(/[:;] /).slice(1)).toEqual([
      'the "where" of filtered passed over 1 row in which mail cannot be read as a mail address',
      'families passed over 2 rows in which who cannot be read as a name',
      'query passed over 2 rows in which who cannot be read as a name',
    ]);
  });

  test("a task's filter and window take parts", async () => {
    const rules = { rows: { kind: 'metric', metric: 'row_count', min: 1 } };
    const run = await check(PEOPLE, rules, { task: { ...task, window: 'on' } });
    expect(verdicts(run).rows).toBe('pass 3');
    expect(byRule(run).well_formed.message).toContain('no window holds the 1 row whose on is not a valid date');
    const filtered = await check(PEOPLE, rules, { task: { ...task, where: "{surname} = 'Lee'" } });
    expect(verdicts(filtered).rows).toBe('pass 2');
    expect(byRule(filtered).well_formed.message).toContain('the "where" of the task passed over 2 rows');
  });

  test('a part of a sensitive field is masked, and so is what a sensitive part is taken from', async () => {
    const rules = {
      part: { kind: 'length', field: 'surname', max: 1, groupBy: ['given'] },
      whole: { kind: 'length', field: 'extra', max: 1 },
      sibling: { kind: 'length', field: 'on', max: 1 },
    };
    const fields = { who: { sensitive: true }, tag: { sensitive: true } };
    const run = await check(PEOPLE, rules, { task, fields });
    expect(run.results.map(({ status }) => status)).not.toContain('error');
    expect(byRule(run).sibling.sample.rows[0].fields[0]).toMatch(/^•••/);
    expect(JSON.stringify(run.results)).not.toMatch(/Lee|LEE|Bob|Smith|heavy|2027-03-08/);
  });

  test('a profile has the parts, and masks those of a personal column', async () => {
    const { kg, domain } = bind;
    const config = await loadConfig((await prepare(PEOPLE, {}, { task: { bind: { kg, domain } } })).configPath);
    const { profile } = await withSources(config.sources, {}, (sources) =>
      profileTask(config.tasks.get('t'), config, { sources, now: NOW, mask: maskWith() }),
    );
    expect(profile.columns.slice(-2)).toMatchObject([
      { name: 'kg', partOf: ['extra'], type: 'number', missing: 2, invalid: 2, min: '-1', max: '10' },
      { name: 'domain', partOf: ['mail'], isPersonal: true, missing: 1, invalid: 1, distinct: 2 },
    ]);
    expect(JSON.stringify(profile)).not.toContain('b.org');
  });
});
