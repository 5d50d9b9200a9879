import { daemonOn } from '../helpers/daemon.js';
import { projectOn } from '../helpers/files.js';
import { byRule, verdicts } from '../helpers/project.js';

const COUNT = { count: { kind: 'metric', metric: 'row_count', min: 0 } };
const POSITIVE = { positive: { kind: 'range', field: 'n', min: 0 } };
const WITH_DATE = 'id,date,n\n1,2027-03-09,-1\n2,2027-03-10,5\n3,,5\n';
const RANGE = { from: '2027-03-09', to: '2027-03-10' };

test.each([
  ['{date} is not null', 2],
  ["{date} between '2027-03-10' and '2027-03-31'", 1],
  ["{date} in ('2027-03-09')", 1],
  ['day({date}) = 9', 1],
  ["cast({date} as date) < date '2027-03-10'", 1],
  ['{n} = 5 -- not by {date}', 2],
])('beside a column named date, "%s" reads no date of the run', async (where, count) => {
  const project = projectOn({ 'a.csv': WITH_DATE }, { where, rules: COUNT });
  expect(verdicts(await project.evaluate())).toEqual({ count: `pass ${count}` });
  await expect(project.evaluate({ range: RANGE })).rejects.toThrow('mean nothing to it');
});

test('a row that has gone from such a table is fixed, on any later day', async () => {
  const project = projectOn({ 'a.csv': WITH_DATE }, { key: 'id', where: '{date} is not null', rules: POSITIVE });
  const daemon = await daemonOn(project);
  await daemon.run('t');
  await daemon.pass('1d');
  project.write({ 'a.csv': WITH_DATE.replace('1,2027-03-09,-1\n', '') });
  expect(byRule(await daemon.run('t')).positive.violations).toEqual({ new: 0, open: 0, fixed: 1 });
});

test("without such a column it is the run's date on either side, and each day is checked apart", async () => {
  const data = { 'a.csv': WITH_DATE.replace('date', 'day') };
  for (const where of ['{date} = day', 'day = {date}']) {
    const runs = await projectOn(data, { where, rules: POSITIVE }).evaluateWindows({ range: RANGE });
    expect(runs.map(verdicts)).toEqual([{ positive: 'fail 1/1' }, { positive: 'pass 0/1' }]);
  }
});

test('where only the table can tell, a range over a task that reads no date is an error', async () => {
  const run = await projectOn({ 'a.csv': WITH_DATE }, { where: '{date} > id', rules: COUNT }).evaluate({
    range: RANGE,
  });
  expect(verdicts(run).count).toMatch(/^error .*mean nothing to it/);
});

test('a query that takes {date} for a column is refused', async () => {
  const run = await projectOn(
    { 'a.csv': WITH_DATE },
    { query: 'select * from "a.csv" where {date} is null', rules: COUNT },
  ).evaluate();
  expect(verdicts(run).count).toContain('Write date for its column');
});
