import { parse } from 'yaml';
import { projectOn } from '../helpers/files.js';
import { byRule, chartOf } from '../helpers/project.js';
import { GOOD, scenario } from '../helpers/scenario.js';

const dayOf = (number) => new Date(Date.parse('2027-02-01') + number * 86_400_000).toISOString().slice(0, 10);
const daily = (valueAt, days = 45) =>
  `day,n\n${Array.from({ length: days }, (_, day) => `${dayOf(day)},${valueAt(day)}\n`).join('')}`;
const WINDOW = { window: { field: 'day', size: 'day' } };

test('filled history tells nobody and gives the first run its band; a point marked as expected becomes normal', async () => {
  const { mail, project, daemon, runOn, told } = await scenario(() => ({
    task: { ...WINDOW, rules: { total: { kind: 'anomaly', metric: 'sum', field: 'n', holidays: 'CZ' } } },
  }));
  const data = daily((day) => (day === 20 || day >= 36 ? 400 : 1000 + (day % 3)));
  project.write({ 'a.csv': data });
  await daemon.run('a', { from: '2027-02-01', to: '2027-03-08' });
  expect(await daemon.sql("select window_start from results where status = 'fail'")).toEqual([
    { windowStart: '2027-02-21' },
  ]);
  expect(told()).toEqual([]);

  expect((await runOn(data)).status).toBe('fail');
  expect(mail.mails[0].text).toMatch(/sum of n is 400, below the expected 9\d\d to 1,0\d\d/);
  expect(chartOf(await daemon.page('/tasks/a/rules/total')).series.map(({ label }) => label)).toEqual([
    'Value',
    'Low',
    'Expected',
    'High',
  ]);
  await daemon.send('POST', '/tasks/a/rules/total/expected', {
    result: (await daemon.sql('select max(id) as id from results'))[0].id,
  });
  await daemon.pass('1d');
  expect(byRule(await runOn(data)).total).toMatchObject({
    status: 'pass',
    message: expect.stringContaining('marked as expected'),
  });
});

test('after downtime every missed window is checked, and their events go out together', async () => {
  const { project, daemon, told, mail } = await scenario(() => ({ task: { ...WINDOW, schedule: '0 6 * * *' } }));
  project.write({ 'a.csv': daily((day) => (day === 38 ? -1 : 1)) });
  await daemon.pass('1h');
  await daemon.pass('4d');
  expect(
    (await daemon.sql('select window_start, status from results order by id')).map(
      ({ windowStart, status }) => `${windowStart.slice(8)} ${status}`,
    ),
  ).toEqual(['09 pass', '10 pass', '11 fail', '12 pass', '13 pass']);
  expect(told()).toEqual(['positive failed']);
  expect(mail.mails[0].text).toMatch(/Window: 2027-03-11/);
});

test('a window that could not be read is checked by the next run', async () => {
  const { project, daemon } = await scenario(() => ({ task: { ...WINDOW, schedule: '0 6 * * *' } }));
  await daemon.pass('1h');
  project.write({ 'a.csv': daily(() => 1) });
  await daemon.pass('1d');
  expect(
    (await daemon.sql('select window_start, status from results order by id')).map(
      ({ windowStart, status }) => `${windowStart.slice(8)} ${status}`,
    ),
  ).toEqual(['09 error', '09 pass', '10 pass']);
});

test('--from and --to go through dated files one by one, with history kept in memory', async () => {
  const files = { '20270301.csv': GOOD, '20270303.csv': 'id,n\n1,1\n' };
  const project = projectOn(files, {
    table: '{date:yyyyMMdd}.csv',
    rules: { count: { kind: 'change', metric: 'row_count', maxDecrease: '10%' } },
  });
  const { stdout } = await project.cli(['check', '--json', '--from', '2027-03-01', '--to', '2027-03-03']);
  expect(JSON.parse(stdout).runs.map(({ window, status }) => `${window} ${status}`)).toEqual([
    '2027-03-01 skip',
    '2027-03-02 error',
    '2027-03-03 fail',
  ]);
  expect((await projectOn(files, {}).cli(['check', '--from', '2027-03-01', '--to', '2027-03-03'])).stderr).toContain(
    'has no "window"',
  );
});

test('suggest prints a file to include, finds a reference, and can be run again over its own output', async () => {
  const orders = Array.from({ length: 100 }, (_, id) => `${id},${id === 5 ? 999 : id % 30},u${id}@example.com\n`);
  const customers = `id\n${Array.from({ length: 30 }, (_, id) => id).join('\n')}`;
  const project = projectOn(
    { 'orders.csv': `id,customer_id,mail\n${orders.join('')}`, 'customers.csv': customers, 'more.yaml': '' },
    {},
  );
  const tasks = {
    orders: { source: 'data', table: 'orders.csv', rules: ['orders_suggested'] },
    customers: { source: 'data', table: 'customers.csv', key: 'id' },
  };
  project.write({ 'assay.yaml': { include: 'more.yaml', sources: { data: { type: 'files', path: '.' } }, tasks } });
  const [yaml, json] = [await project.cli(['suggest', 'orders']), await project.cli(['suggest', 'orders', '--json'])];
  expect(parse(yaml.stdout)).toEqual(JSON.parse(json.stdout));
  expect(parse(yaml.stdout).fields).toEqual({ orders_mail: { sensitive: true } });
  expect(parse(yaml.stdout).ruleSets.orders_suggested[0].bind).toEqual({ orders_mail: 'mail' });
  expect(yaml.stdout).not.toContain('example.com');
  expect(yaml.stdout).toMatch(
    /# No value repeats. It flagged 0 rows[^#]*description: No two rows should have the same id\./,
  );
  expect(Object.values(parse(yaml.stdout).rules).filter(({ description }) => !description)).toEqual([]);
  expect((await project.write({ 'more.yaml': yaml.stdout }).cli(['check', 'orders'])).stdout).toMatch(
    /fail +orders_customer_id_in_customers +1 of 100 rows[^]*\n1 fail/,
  );
  expect((await project.cli(['profile', 'orders'])).stdout).toMatch(
    /mail: text, email, masked as personal[^]*Overlaps: customer_id in customers.id \(96.8%\)/,
  );
});

test('profiles are stored, drawn and compared, and the task page lists suggestions', async () => {
  const { project, daemon } = await scenario();
  await project.cli(['profile', 'a']);
  project.write({ 'a.csv': 'id,n,extra\n1,5,x\n2,,y\n' });
  await daemon.send('POST', '/tasks/a/profile');
  expect(await daemon.page('/tasks/a/profile?against=1')).toMatch(
    /missing<\/td><td>0<\/td><td>1 \(50.0%[^]*extra<\/td><td>the column<\/td><td>absent[^]*<svg class="histogram"/,
  );
  expect(await daemon.page('/tasks/a')).toMatch(/a_id_present[^]*kind: required/);
});
