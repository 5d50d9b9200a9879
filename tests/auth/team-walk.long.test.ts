import { daemonOn } from '../helpers/daemon.js';
import { Project } from '../helpers/project.js';
import { startReceiver } from '../helpers/receiver.js';
import { pathsOf, routesOf } from '../helpers/routes.js';
import { tokenClient } from '../helpers/teams.js';

// Whatever is the team's has `zqx` in its name, and its rows have `zqxcell`.
const csv = (bad: string, column = 'note') =>
  `id,region,${column}\n${Array.from({ length: 200 }, (_, id) => (id % 4 ? `${id},north,fine` : `${id},${bad},${bad}`)).join('\n')}\n`;
const GOOD = 'id,region,note\n1,north,fine\n';
const known = (field: string, more = {}) => ({ kind: 'values', field, allowed: ['fine'], ...more });
const ofTeam = { source: 'shop', key: ['id'], owner: 'zqx_team' };

let daemon, project, config, routes, targets;
const people = {};

function configOf(url: string) {
  return {
    sources: { shop: { type: 'files', path: '.' } },
    actions: {
      chat: { type: 'webhook', url },
      zqx_chat: { type: 'webhook', url },
      start_zqx: { type: 'task', task: 'zqx_pay' },
    },
    owners: { zqx_team: { groups: ['zqx_group'], private: true, events: ['zqx_chat'] }, sales: { groups: ['sales'] } },
    fields: { zqx_grade: { description: 'zqx words' } },
    fieldSets: { zqx_fields: ['zqx_grade'] },
    metrics: { zqx_metric: { sql: 'count(*)' } },
    rules: { known: known('note'), zqx_known: known('zqx_grade'), zqx_idle: known('note', { enabled: false }) },
    ruleSets: { zqx_set: ['zqx_known', 'zqx_idle', { kind: 'required', each: 'zqx_fields' }] },
    tasks: {
      orders: { source: 'shop', table: 'orders.csv', key: ['id'], owner: 'sales', rules: ['known'], events: ['chat'] },
      zqx_pay: {
        ...ofTeam,
        table: 'zqx_pay.csv',
        tags: ['zqx_tag'],
        description: 'zqx words',
        segments: ['region'],
        dependsOn: ['orders'],
        rules: ['zqx_set', { kind: 'metric', metric: 'zqx_metric', min: 1 }],
        events: ['chat'],
      },
      zqx_all: { ...ofTeam, tables: ['zqx_part*.csv'], rules: ['known'] },
      zqx_paused: { ...ofTeam, table: 'zqx_paused.csv', rules: ['known'] },
      report: {
        source: 'shop',
        table: 'report.csv',
        key: ['id'],
        dependsOn: ['zqx_pay', 'zqx_all.zqx_part1.csv'],
        rules: ['known', { name: 'zqx_inline', kind: 'range', field: 'id', min: 2, owner: 'zqx_team' }],
        events: ['chat'],
      },
      ledger: { source: 'shop', table: 'orders.csv', events: [{ do: 'start_zqx', when: ['reminder'] }] },
    },
  };
}

async function reload(change: () => unknown) {
  change();
  project.write({ 'assay.yaml': config });
  await daemon.reload();
}

beforeAll(async () => {
  const receiver = await startReceiver();
  receiver.answer = 400;
  config = configOf(receiver.url);
  project = new Project({
    'assay.yaml': config,
    'orders.csv': GOOD,
    'report.csv': GOOD,
    'zqx_pay.csv': GOOD.replace('note', 'zqx_grade'),
    ...Object.fromEntries(['part1', 'paused', 'made', 'gone'].map((name) => [`zqx_${name}.csv`, csv('zqxcell')])),
  });
  daemon = await daemonOn(project);
  people.member = await tokenClient(daemon, 'member', 'steward', ['zqx_group']);
  for (const role of ['viewer', 'steward']) people[role] = await tokenClient(daemon, role, role, ['sales']);
  const { member } = people;

  await member.save('rules', 'zqx_own', known('note'));
  await member.save('tasks', 'zqx_first', { ...ofTeam, table: 'zqx_made.csv', rules: ['zqx_own'] });
  await member.save('tasks', 'zqx_gone', { ...ofTeam, table: 'zqx_gone.csv', rules: ['known'] });
  for (const task of ['orders', 'zqx_pay', 'report']) await daemon.run(task);
  // One fault joins the team's as a follower, and the team's other one joins a fault upstream.
  project.write({ 'zqx_pay.csv': csv('zqxcell', 'zqx_grade'), 'report.csv': csv('late') });
  for (const task of ['zqx_pay', 'report', 'zqx_first', 'zqx_gone', 'zqx_paused']) await daemon.run(task);
  await reload(() => (config.tasks.zqx_all.dependsOn = ['orders']));
  project.write({ 'zqx_part1.csv': GOOD });
  await daemon.run('zqx_all.zqx_part1.csv');
  project.write({ 'orders.csv': csv('odd'), 'zqx_part1.csv': csv('zqxcell') });
  for (const task of ['orders', 'zqx_all.zqx_part1.csv']) await daemon.run(task);

  await member.put('/api/definitions/tasks/zqx_made', {
    body: { ...ofTeam, table: 'zqx_made.csv', rules: ['zqx_own'] },
    was: 'zqx_first',
    basedOn: 1,
  });
  await member.send('DELETE', '/api/definitions/tasks/zqx_gone?basedOn=1');
  await reload(() => (config.tasks.zqx_paused.enabled = false));
  await member.post('/api/silences', { task: 'zqx_made', for: '3d', reason: 'zqx reason' });
  await member.post('/api/tasks/zqx_pay/profiles');
  await daemon.post('/api/tasks/orders/profiles');
  await daemon.start();
  await daemon.maintain();
  routes = routesOf(daemon).filter((route) => !/^\w+ \/(sign-|setup)/.test(route));
  targets = await targetsInStore();
});

const TASKS = "(select id from tasks where name like 'zqx%')";
const CHECKS = `(select id from checks where task_id in ${TASKS} or name like 'zqx%')`;
const ROWS_OF_TEAM = {
  tasks: `id in ${TASKS}`,
  checks: `id in ${CHECKS}`,
  runs: `task_id in ${TASKS}`,
  profiles: `task_id in ${TASKS}`,
  results: `check_id in ${CHECKS}`,
  violations: `check_id in ${CHECKS}`,
  incidents: `check_id in ${CHECKS}`,
  incident_entries: `incident_id in (select id from incidents where check_id in ${CHECKS})`,
  silences: `task_id in ${TASKS} or check_id in ${CHECKS}`,
  deliveries: `notice ->> 'task' like 'zqx%'`,
  definition_versions: `name like 'zqx%' or body::text like '%zqx%'`,
};

async function storeOfTeam() {
  const all = {};
  for (const [table, condition] of Object.entries(ROWS_OF_TEAM))
    all[table] = await daemon.sql(`select * from ${table} where ${condition} order by id`);
  return all;
}

async function targetsInStore() {
  const all = await storeOfTeam();
  const idsOf = (table, holds: (row) => boolean = () => true, most = 2) =>
    all[table]
      .filter(holds)
      .slice(-most)
      .map(({ id }) => id);
  for (const table in all) expect([table, all[table].length > 0]).toEqual([table, true]);
  return {
    violations: idsOf('violations', undefined, 20),
    result: idsOf('results', ({ status }) => status === 'fail')[0],
    identity: all.definition_versions.find(({ name }) => name === 'zqx_made').identity,
    ids: [
      ...new Set([
        ...idsOf('incidents', undefined, 20),
        ...idsOf('definition_versions', ({ name }) => ['zqx_first', 'zqx_gone'].includes(name), 3),
        ...idsOf('results', ({ status }) => status === 'fail'),
        ...idsOf('runs', ({ status }) => status === 'fail', 5),
        ...['silences', 'deliveries'].flatMap((table) => idsOf(table)),
      ]),
    ],
  };
}

/** All that any route reads from a request, aimed at the team's things. */
const aimedAt = (task: string) => ({
  ...{ task, tasks: [task], names: [task], on: task, addTo: task, copy: task, name: task, was: task },
  ...{ q: 'zq', state: 'all', owner: 'zqx_team', source: 'shop', table: 'zqx_pay.csv', tables: ['zqx_pay.csv'] },
  ...{ ids: targets.violations, result: targets.result, identity: targets.identity, window: '2027-03-01' },
  ...{ text: 'mine', reason: 'mine', for: '1d', until: '2027-04-01', edit: 'disable', basedOn: 2 },
  ...{ set: 'zqx_set', body: { source: 'shop', table: 'zqx_pay.csv' }, start: '{}', confirmed: true },
});
const QUERIES = [
  '',
  '?state=all&q=zq&limit=500&by=owner&days=7',
  '?section=tasks&by=tag&task=*',
  '?section=ruleSets',
  '?section=fields',
];

/** Sends each route all that names something of the team's. Returns the answers, less what they only repeat. */
async function walk(who, { reads = true, writes = true } = {}) {
  const values = {
    task: ['zqx_pay', 'zqx_made', 'zqx_paused', 'zqx_all.zqx_part1.csv', 'report', 'orders', 'zq_pay'],
    rule: ['zqx_known', 'zqx_inline', 'known'],
    section: ['tasks', 'rules'],
    name: ['zqx_pay', 'zqx_made', 'zqx_gone', 'zqx_own', 'zqx_set', 'zqx_chat', 'report', 'known'],
    id: targets.ids,
  };
  const answers: { request: string; text: string }[] = [];
  for (const route of routes) {
    const [method] = route.split(' ');
    if (!(method === 'GET' ? reads : writes)) continue;
    const isPlain = !route.includes(':');
    const aimed = new URLSearchParams(aimedAt('zqx_made') as never);
    const queries =
      method === 'GET'
        ? isPlain
          ? [...QUERIES, `?${aimed}`, '?task=zqx_paused&state=all']
          : ['', ...(route.endsWith('/new') ? [`?${aimed}`] : [])]
        : [method === 'DELETE' ? '?basedOn=2' : ''];
    const bodies =
      method === 'GET'
        ? [undefined]
        : [
            aimedAt('zqx_made'),
            ...(isPlain ? [{ ...aimedAt('zqx_pay'), all: true, to: 'me', task: undefined, owner: undefined }] : []),
          ];
    // To run an open task is the visitor's right, though it gives the team's rule there a result.
    const paths = pathsOf(
      route,
      method === 'GET' ? values : { ...values, task: values.task.filter((name) => name.startsWith('zq')) },
    );
    for (const path of paths.flatMap((one) => queries.map((query) => one + query)))
      for (const body of bodies) {
        const sent = (path + JSON.stringify(body ?? '')).match(/zqx_[a-z\d_]+/g) ?? [];
        const text = await who.answer(method, path, body);
        answers.push({
          request: `${method} ${path}`,
          text: text.replace(/zqx_[a-z\d_]+/g, (word) => (sent.includes(word) ? '' : word)),
        });
      }
  }
  return answers;
}

const finding = (answers, mark: RegExp) =>
  answers.flatMap(({ request, text }) => {
    const at = text.search(mark);
    return at < 0 ? [] : `${request}: ${text.slice(Math.max(0, at - 60), at + 60)}`;
  });

async function expectNothingFound(who, mark: RegExp, options?) {
  const before = await storeOfTeam();
  const answers = await walk(who, options);
  expect(finding(answers, mark)).toEqual([]);
  expect(finding(answers, /^5\d\d /)).toEqual([]);
  expect(await storeOfTeam()).toEqual(before);
  return answers;
}

test('a member finds the marks all over, and the faults have joined across the teams', async () => {
  const answers = await walk(people.member, { writes: false });
  const routesWith = (mark) => new Set(finding(answers, mark).map((line) => line.split(/[?:]/)[0])).size;
  expect(routesWith(/zqx/)).toBeGreaterThan(50);
  expect(routesWith(/zqxcell/)).toBeGreaterThan(10);
  const { items } = await people.member.get('/api/incidents');
  expect(items.map(({ task, affected }) => `${task} ${affected}`)).toEqual(
    expect.arrayContaining(['zqx_pay report', 'orders zqx_all.zqx_part1.csv']),
  );
});

test.each(['viewer', 'steward'])(
  'a %s of another team finds nothing of a private owner, and changes nothing of it',
  async (role) => {
    await expectNothingFound(people[role], /zqx/);
  },
);

test('what is hidden gets the answer of what never was, and what follows from it stands alone', async () => {
  const { steward } = people;
  for (const path of [
    '/api/tasks/@/windows',
    '/api/definitions/tasks/@',
    '/tasks/@/rules/known',
    '/api/runs?task=@',
    '/api/changes?name=@',
  ])
    expect((await steward.answer('GET', path.replace('@', 'zqx_paused'))).replaceAll('zqx_paused', 'zqy_absent')).toBe(
      await steward.answer('GET', path.replace('@', 'zqy_absent')),
    );
  const { items } = await steward.get('/api/incidents');
  expect(items.map(({ task, affected, joinedTo, total }) => [task, affected, joinedTo, total]).sort()).toEqual([
    ['orders', [], null, 2],
    ['report', [], null, 2],
  ]);
  expect((await steward.get('/api/improvement')).by.task.map(({ name }) => name).sort()).toEqual(['orders', 'report']);
  expect(await steward.page('/metrics')).toContain('assay_incidents_open{status="fail"} 2\n');
});

test('without `private`, others get the figures, but no rows, no changes and no buttons', async () => {
  await reload(() => (config.owners.zqx_team.private = false));
  const answers = await expectNothingFound(people.steward, /zqxcell/);
  const pages = answers.filter(({ request }) => request.startsWith('GET'));
  expect(
    finding(pages, /action="\/tasks\/(zqx|\/)|name="names" value="zqx|actions\/(zqx_chat|start_zqx)\/test/),
  ).toEqual([]);
  const { incidents, silences, deliveries, definition_versions: versions } = await storeOfTeam();
  const forms = [
    ...incidents.map(({ id }) => `/incidents/${id}/`),
    ...silences.map(({ id }) => `/silences/${id}/`),
    ...deliveries.map(({ id }) => `/deliveries/${id}/`),
    ...versions.filter(({ name }) => name.startsWith('zqx')).map(({ id }) => `/changes/${id}/`),
  ];
  expect(finding(pages, new RegExp(`action="[^"]*(${forms.join('|')})`))).toEqual([]);

  const { items } = await people.steward.get('/api/tasks/zqx_pay/rules/zqx_known/results');
  expect(items[0]).toMatchObject({ status: 'fail', failed: 50, causes: [{ withheld: ['region'] }] });
  expect(await people.steward.answer('POST', '/api/tasks/zqx_pay/run')).toMatch(/^403 .*another team/);
  expect(await people.steward.page('/tasks/zqx_pay')).toContain('Only the members of zqx_team');
  await reload(() => (config.owners.zqx_team.private = true));
});

test('it stays hidden when its tasks leave the files and its owner is renamed, and in a rejected config', async () => {
  const kept = structuredClone(config);
  await reload(() => {
    config.owners = { people: config.owners.zqx_team, sales: config.owners.sales };
    const { orders, report } = config.tasks;
    config.tasks = { orders, report: { ...report, dependsOn: [], rules: ['known'] } };
    delete config.actions.start_zqx;
  });
  project.write({ 'assay.yaml': { ...config, tasks: { zqx_broken: { source: 'zqx_nowhere' } } } });
  for (let round = 0; round < 2; round++) await daemon.pass('2s').then(daemon.maintain);
  expect(await daemon.page('/')).toContain('zqx_nowhere');
  await expectNothingFound(people.steward, /zqx/, { writes: false });
  expect(await people.member.page('/tasks/zqx_pay/rules/zqx_known')).toContain('zqxcell');
  await reload(() => (config = kept));
});

test('the same requests of a member do change it', async () => {
  const before = await storeOfTeam();
  routes = routes.filter((route) => route.includes(' /api/'));
  await walk(people.member, { reads: false });

  const after = await storeOfTeam();
  const same = Object.keys(before).filter((table) => JSON.stringify(before[table]) === JSON.stringify(after[table]));
  expect(same).toEqual([]);
});
