import { rmSync } from 'node:fs';
import { byRule, verdicts } from '../helpers/project.js';
import { POSITIVE, scenario } from '../helpers/scenario.js';

async function byRun(task = {}) {
  const setUp = await scenario(() => ({ task: { window: { field: 'id', size: 'run' }, key: 'id', ...task } }));
  const { daemon } = setUp;
  return {
    ...setUp,
    /** The values of the rows from id 1 on. */
    run: (...values) => setUp.runOn(`id,n\n${values.map((n, index) => `${index + 1},${n}\n`).join('')}`),
    states: async () =>
      (await daemon.get('/api/violations?state=all')).items.map(({ key, state }) => `${key.id} ${state}`).sort(),
    incidents: async () => (await daemon.get('/api/incidents?state=all')).items.map(({ closure }) => closure ?? 'open'),
  };
}

test('each run covers the new rows, and none is no failure', async () => {
  const rules = { ...POSITIVE, some: { kind: 'metric', metric: 'row_count', min: 1 } };
  const { run, told, project, daemon } = await byRun({ rules });
  expect(verdicts(await run(1, 1, 1))).toEqual({ positive: 'pass 0/3', some: 'pass 3' });
  expect(verdicts(await run(1, 1, 1, 1))).toEqual({ positive: 'pass 0/1', some: 'pass 1' });
  expect([(await run(1, 1, 1, 1)).status, told()]).toEqual(['pass', []]);
  await daemon.stop();
  expect(await project.cli(['run'])).toMatchObject({ status: 0, stdout: expect.stringContaining('No new rows') });
  project.write({ 'a.csv': 'id,n\n1,-1\n4,1\n5,-1\n' });
  for (const command of ['check', 'run'])
    expect((await project.cli([command])).stdout).toContain('1 of 1 row has n below 0');
});

test('the ledger carries a bad row, and the incident lasts until it is mended', async () => {
  const { run, told, states, incidents, daemon } = await byRun();
  await run(1, -1);
  expect(byRule(await run(1, -1, 1)).positive).toMatchObject({
    status: 'pass',
    message: 'The one row passes; 1 row of earlier runs still fails',
    violations: { new: 0, open: 1, fixed: 0 },
  });
  await run(1, -1, 1, -1);
  await run(1, 1, 1, -1);
  expect([await states(), await incidents()]).toEqual([['2 fixed', '4 open'], ['open']]);
  await run(1, 1, 1, 1);
  expect(told()).toEqual(['positive failed', 'positive failed', 'positive resolved']);
  expect((await daemon.get('/api/improvement')).trend.at(-1).score).toBe(50);
});

test('without a key, nothing is called mended', async () => {
  const { run, told, incidents } = await byRun({ key: [] });
  await run(-1);
  await run(-1);
  expect(await incidents()).toEqual(['open']);
  await run(-1, 1);
  expect([told(), await incidents()]).toEqual([['positive failed'], ['unmended']]);
});

test('an outage or an emptied table loses no row, and mends none', async () => {
  const { run, told, project, daemon, states } = await byRun();
  await run(-1);
  rmSync(project.path('a.csv'));
  await daemon.run('a');
  expect(verdicts(await run()).has_rows).toBe('fail 0');
  expect(verdicts(await run(-1, 1)).positive).toBe('pass 0/1');
  expect(await states()).toEqual(['1 open']);
  expect(told()).not.toContainEqual(expect.stringContaining('positive resolved'));
});

test('rows that a rule could not check are covered again', async () => {
  const { run, runOn } = await byRun();
  await run(1);
  expect((await runOn('id,m\n1,1\n2,-1\n')).status).toBe('error');
  expect(verdicts(await run(1, -1, 1)).positive).toBe('fail 1/2');
});

test('ids that begin again are all covered', async () => {
  const { run } = await byRun();
  await run(1, 1, 1);
  expect(verdicts(await run(-1, 1)).positive).toBe('fail 1/2');
  expect(verdicts(await run(-1, 1, 1)).positive).toBe('pass 0/1');
});

describe('on a time of update', () => {
  const updated = async () => {
    const setUp = await byRun({ window: { field: 'at', size: 'run' } });
    return { ...setUp, run: async (...rows) => verdicts(await setUp.runOn(`id,n,at\n${rows.join('\n')}\n`)).positive };
  };

  test('a row that is sent again and still fails is not told again', async () => {
    const { run, told, states } = await updated();
    await run('1,-1,2027-03-01 10:00');
    expect(await run('1,-2,2027-03-01 11:00')).toBe('fail 1/1');
    await run('1,2,2027-03-01 12:00');
    expect([told(), await states()]).toEqual([['positive failed', 'positive resolved'], ['1 fixed']]);
  });

  test('a mistyped year hides no later row', async () => {
    const { run } = await updated();
    const rows = ['1,1,2027-03-01 10:00', '2,1,2072-03-01 10:00'];
    await run(...rows);
    expect(await run(...rows, '3,-1,2027-03-02 10:00')).toBe('fail 1/2');
  });
});

test('history cannot be filled', async () => {
  const { daemon } = await byRun();
  await expect(daemon.run('a', { from: '2027-03-01', to: '2027-03-02' })).rejects.toThrow('a window of the size run');
});

describe('nothing is called mended', () => {
  test('by a rule that can be checked again', async () => {
    const { run, runOn, told, incidents, daemon } = await byRun();
    await run(-1);
    await runOn('id,m\n1,-1\n2,1\n');
    await run(-1, 1);
    expect([told(), await incidents()]).toEqual([['positive failed', 'There is no column "n"'], ['open']]);
    expect((await daemon.get('/api/tasks')).items[0].status).toBe('fail');
  });

  test.each([
    ['has no key', { key: 'code' }, 'id,n,code\n1,-1,\n', 'id,n,code\n1,-1,\n2,1,b\n'],
    ['lies past the limit of the ledger', { ledgerLimit: 1 }, 'id,n\n1,-1\n2,-1\n', 'id,n\n1,1\n2,-1\n3,1\n'],
  ])('if a failing row %s', async (_, task, first, second) => {
    const { runOn, told, incidents } = await byRun(task);
    for (const data of [first, first, second]) await runOn(data);
    expect([told(), await incidents()]).toEqual([['positive failed'], ['unmended']]);
  });

  test('once the key is gone', async () => {
    const { run, told, incidents, project, configWith, daemon } = await byRun();
    await run(-1);
    await run(-1);
    project.write({ 'assay.yaml': configWith({ task: { window: { field: 'id', size: 'run' } } }) });
    await daemon.reload();
    await run(-1);
    expect([told(), await incidents()]).toEqual([['positive failed'], ['unmended']]);
  });
});

test('a row whose acceptance ends is told again', async () => {
  const { run, told, daemon } = await byRun();
  await run(-1);
  await daemon.post('/api/violations/accept', { all: true, reason: 'Known', until: '2027-03-11' });
  await run(-1);
  await daemon.pass('3d');
  await run(-1);
  expect(told()).toEqual(['positive failed', 'positive resolved', 'positive failed']);
});

test('the highest value is dropped when its field becomes sensitive', async () => {
  const { runOn, daemon, project, configWith } = await byRun();
  await runOn('id,n\n987654321,1\n');
  project.write({
    'assay.yaml': configWith({ fields: { id: { sensitive: true } }, task: { window: { field: 'id', size: 'run' } } }),
  });
  await daemon.reload();
  expect(await daemon.everything()).not.toContain('987654321');
});
