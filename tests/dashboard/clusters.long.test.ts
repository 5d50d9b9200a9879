import { daemonOn } from '../helpers/daemon.js';
import { FILES, Project } from '../helpers/project.js';
import { tokenClient } from '../helpers/teams.js';

const PEOPLE = `id,shop,given,family,born
1,a,Jonathan,Whitfield,1959-04-12
2,a,Jonathan,Whitfield,1959-04-12
3,a,Jonathon,Whitfield,1959-04-12
4,a,Olga,Petrova,1971-03-02
5,a,<b>Olga</b>,Petrova,1971-03-02
6,a,Ravi,Kumar,1988-11-23
7,a,Amara,Okafor,1995-01-30
`;
const WITH_GAP = `${PEOPLE}8,a,,Whitfield,1959-04-12\n`;
const RULES = {
  weights: { kind: 'duplicates', similar: ['given', 'family', 'born'] },
  codes: { kind: 'duplicates', match: ['family', 'born'] },
};
let daemon, project, config;

async function reload(change: () => unknown) {
  change();
  project.write({ 'assay.yaml': config });
  await daemon.reload();
}

beforeAll(async () => {
  const taskOf = (name) => ({
    source: 'data',
    table: `${name}.csv`,
    key: ['id', 'shop'],
    rules: [{ name: 'r', ...RULES[name] }],
  });
  config = { sources: FILES, tasks: { weights: taskOf('weights'), codes: taskOf('codes') } };
  project = new Project({ 'assay.yaml': config, 'weights.csv': PEOPLE, 'codes.csv': PEOPLE });
  daemon = await daemonOn(project);
});

describe.each(Object.keys(RULES))('clusters by %s', (task) => {
  const failing = async () => (await daemon.get(`/api/violations?task=${task}`)).items;
  const idOf = async (key) => (await failing()).find((row) => row.key.id === key).id;
  const failed = async () => (await daemon.run(task)).results[0].failed;
  const verdicts = async () => (await daemon.get(`/api/violations/distinctions?task=${task}`)).items;

  test('a cluster is shown with its reasons, and leads to the next', async () => {
    expect(await failed()).toBe(5);
    const cluster = await daemon.get(`/api/violations/clusters/${await idOf('2')}`);
    expect(cluster.rows.map(({ key }) => key.id).sort()).toEqual(['1', '2', '3']);
    expect(cluster.rows[0].fields._why).toMatch(/^same .*family, born/);
    const next = await daemon.get(`/api/violations/clusters/${cluster.next}`);
    expect(next).toMatchObject({ size: 2, next: null });
    expect(await daemon.page(`/violations/clusters/${cluster.next}`)).not.toContain('<b>');
  });

  test('a viewer sees none, and a verdict must be on the rows that were seen', async () => {
    const [id, stranger] = [await idOf('1'), await idOf('4')];
    const viewer = await tokenClient(daemon, `viewer_${task}`, 'viewer', []);
    expect((await viewer.request(`/api/violations/clusters/${id}`)).status).toBe(403);
    const path = `/api/violations/clusters/${id}`;
    await expect(daemon.post(path, { ids: [stranger] })).rejects.toThrow('400: Choose the rows');
    await expect(daemon.post(path, { ids: [id], seen: [id, await idOf('2')] })).rejects.toThrow('409');
    expect(await verdicts()).toEqual([]);
  });

  test('"not the same" holds in later runs and in check, and leaves the others together', async () => {
    const id = await idOf('1');
    for (const _ of ['once', 'twice']) await daemon.post(`/api/violations/clusters/${id}`, { ids: [id] });
    expect(await verdicts()).toHaveLength(1);
    expect([await failed(), await failed()]).toEqual([4, 4]);
    expect((await failing()).map(({ key }) => key.id).sort()).toEqual(['2', '3', '4', '5']);
    expect((await project.cli(['check', task])).stdout).toContain('4 of 7 rows');
    expect((await daemon.request(`/api/violations/clusters/${id}`)).status).toBe(404);
  });

  test('a new row that is like both sides does not bring them together', async () => {
    project.write({ [`${task}.csv`]: `${PEOPLE}0,a,Jonathan,Whitfield,1959-04-12\n` });
    await failed();
    const clusterOf = async (key) => (await failing()).find((row) => row.key.id === key)?.fields._cluster;
    expect(await clusterOf('0')).toBeDefined();
    expect(await clusterOf('1')).not.toBe(await clusterOf('2'));
    project.write({ [`${task}.csv`]: PEOPLE });
  });

  test('it outlasts a rename, another order of the key, a key that turns sensitive, and two years', async () => {
    await reload(() =>
      Object.assign(config.tasks[task], { key: ['shop', 'id'], rules: [{ name: 's', was: 'r', ...RULES[task] }] }),
    );
    expect(await failed()).toBe(4);
    await reload(() => {
      config.tasks[task].bind = { shop: 'shop' };
      config.fields = { shop: { sensitive: true } };
    });
    expect(await failed()).toBe(4);
    await daemon.pass('730d');
    await daemon.maintain();
    expect(await failed()).toBe(4);
  });

  test("another team's steward neither sees it nor takes it back", async () => {
    await reload(() => {
      config.owners = { crm: { groups: ['crm'] } };
      config.tasks[task].owner = 'crm';
    });
    const outsider = await tokenClient(daemon, `outsider_${task}`, 'steward', ['sales']);
    const [[verdict], id] = [await verdicts(), await idOf('2')];
    expect((await outsider.get(`/api/violations/distinctions?task=${task}`)).items).toEqual([]);
    const answers = [
      await outsider.request(`/api/violations/clusters/${id}`),
      await outsider.send('POST', `/api/violations/clusters/${id}`, { ids: [id] }),
      await outsider.send('DELETE', `/api/violations/distinctions/${verdict.id}`),
    ];
    expect([answers.map(({ status }) => status), await verdicts()]).toEqual([[404, 404, 404], [verdict]]);
  });

  test('it can be taken back, once', async () => {
    const [{ id, author, rows }] = await verdicts();
    expect([author, rows.length]).toEqual([expect.any(String), 3]);
    const undo = async () => (await daemon.send('DELETE', `/api/violations/distinctions/${id}`)).status;
    expect([await undo(), await undo(), await failed()]).toEqual([200, 404, 5]);
  });

  test('with all rows chosen no two are the same, until the task has another key', async () => {
    const ids = [await idOf('1'), await idOf('2'), await idOf('3')];
    await daemon.post(`/api/violations/clusters/${ids[0]}`, { ids });
    expect(await failed()).toBe(2);
    await reload(() => (config.tasks[task].key = ['id']));
    expect([await failed(), await verdicts()]).toEqual([5, []]);
  });
});

test('a gap in a row of a cluster is listed as one', async () => {
  project.write({ 'weights.csv': WITH_GAP });
  await daemon.run('weights');
  expect(await daemon.page('/violations?task=weights')).toContain('given</span> <em class="muted">missing</em>');
});

test('rows without a key do not bring their clusters onto one page', async () => {
  project.write({ 'weights.csv': `${PEOPLE},,Ravi,Kumar,1988-11-23\n,,Amara,Okafor,1995-01-30\n` });
  await daemon.run('weights');
  const { items } = await daemon.get('/api/violations?task=weights');
  const { id } = items.find(({ key }) => key.id === '6');
  expect((await daemon.get(`/api/violations/clusters/${id}`)).rows.map(({ key }) => key.id)).toEqual(['6']);
});

test('a verdict and its undoing reach an earlier window, which is then left alone', async () => {
  const dayBefore = (days) => new Date(+daemon.clock.time - days * 86_400_000).toISOString().slice(0, 10);
  const day = dayBefore(1);
  const rows = PEOPLE.trim().split('\n').slice(4);
  project.write({
    'daily.csv': ['id,shop,given,family,born,day', ...rows.map((row) => `${row},${day}`)].join('\n'),
  });
  await reload(() => {
    const window = { field: 'day', size: 'day' };
    config.tasks.daily = { source: 'data', table: 'daily.csv', key: 'id', window, rules: [RULES.codes] };
  });
  const failing = async () => {
    await daemon.run('daily');
    return (await daemon.get('/api/violations?task=daily')).items;
  };
  const checks = async () => (await daemon.sql('select checks from task_windows where label = $1', [day]))[0].checks;
  const [{ id }] = await failing();
  await daemon.pass('2d');

  await daemon.post(`/api/violations/clusters/${id}`, { ids: [id] });
  expect(await failing()).toEqual([]);
  const [verdict] = (await daemon.get('/api/violations/distinctions?task=daily')).items;
  await daemon.send('DELETE', `/api/violations/distinctions/${verdict.id}`);
  const again = await failing();
  expect(again.map(({ key }) => key.id).sort()).toEqual(['4', '5']);

  await daemon.post(`/api/violations/clusters/${again[0].id}`, { ids: [again[0].id] });
  expect(await failing()).toEqual([]);
  const settled = await checks();
  await failing();
  expect(await checks()).toBe(settled);
});

describe('clusters in groups, of sensitive rows', () => {
  const TABLE = `email,shop,given,family,born
jw1@x.org,a,Jonathan,Whitfield,1959-04-12
jw2@x.org,a,Jonathon,Whitfield,1959-04-12
jw3@x.org,b,Jonathan,Whitfield,1959-04-12
jw4@x.org,b,Jonathan,Whitfield,1959-04-12
op1@x.org,a,Olga,Petrova,1971-03-02
op2@x.org,a,Olga,Petrova,1971-03-02
`;
  const failing = async () => (await daemon.get('/api/violations?task=private')).items;
  const failed = async () => (await daemon.run('private')).results.map((result) => result.failed);

  beforeAll(async () => {
    project.write({ 'private.csv': TABLE, 'families.csv': 'family\nWhitfeld\n' });
    await reload(() => {
      config.fields = { email: { sensitive: true }, family: { sensitive: true } };
      config.tasks.private = {
        source: 'data',
        table: 'private.csv',
        key: 'email',
        rules: [{ name: 'r', ...RULES.weights, groupBy: 'shop' }],
        consolidate: { rule: 'r', to: 'best.csv', sensitive: 'reveal' },
      };
      config.tasks.listed = {
        source: 'data',
        table: 'private.csv',
        key: 'email',
        rules: [{ kind: 'reference', field: 'family', in: { table: 'families.csv' }, match: 'similar' }],
      };
    });
  });

  test('each has its own page, and no value is shown or reported', async () => {
    const reports = [await daemon.run('private'), await daemon.run('listed')];
    let shown = JSON.stringify(reports) + (await daemon.page('/violations?task=listed'));
    const sizes: number[] = [];
    for (const { id } of await failing()) {
      sizes.push((await daemon.get(`/api/violations/clusters/${id}`)).size);
      shown += await daemon.page(`/violations/clusters/${id}`);
    }
    expect(sizes).toEqual([2, 2, 2, 2, 2, 2]);
    expect(shown).toContain('same family, born');
    expect(shown).not.toMatch(/whitf|petrova|@x\.org/i);
  });

  test('"not the same" reaches consolidate, and outlasts a restart', async () => {
    const { id } = (await failing()).find(({ fields }) => fields.given === 'Jonathon');
    await daemon.post(`/api/violations/clusters/${id}`, { ids: [id] });
    expect(await daemon.page('/violations/distinctions')).not.toContain('@x.org');
    expect((await project.cli(['consolidate', 'private'])).stdout).toContain('Wrote 4 records');
    await daemon.stop();
    daemon = await daemonOn(project, { now: daemon.clock.time });
    expect(await failed()).toEqual([2, 2]);
  });
});
