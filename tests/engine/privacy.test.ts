import { symlinkSync } from 'node:fs';
import { daemonOn } from '../helpers/daemon.js';
import { projectOn } from '../helpers/files.js';
import { clientOf, FILES, Project, verdicts } from '../helpers/project.js';
import { recorder, startReceiver } from '../helpers/receiver.js';

const DATA = {
  'customers.csv': 'id,email,contact,amount\n1,secret-a,secret-b,-5\n2,secret-c,secret-d,7\n',
  'bare.csv': '1,secret-e\n2,secret-f\n',
  'odd.csv': 'id^email\n1^secret-g\n',
  'dated/2027-03-10.csv': 'id,phone\n1,secret-h\n',
  'paused.csv': 'id,fax\n1,secret-i\n',
  'other.csv': 'id,contact\n1,desk\n',
  'server.key': 'secret-j\nsecret-k\n',
};
const CONFIG = {
  sources: { ...FILES, again: { type: 'files', path: 'dated' } },
  fields: { email: { sensitive: true }, private: { sensitive: true } },
  tasks: {
    customers: {
      ...{ source: 'data', table: 'customers.csv', bind: { private: 'contact' } },
      rules: [
        { name: 'positive', kind: 'range', field: 'amount', min: 0 },
        { name: 'filled', kind: 'required', each: 'id' },
      ],
    },
    bare: { source: 'data', table: 'bare.csv', headerRow: 0, bind: { email: 'column2' } },
    odd: { source: 'data', table: 'odd.csv', delimiter: '^' },
    dated: { source: 'data', table: 'dated/{date}.csv', bind: { private: 'phone' } },
    paused: { source: 'data', table: 'paused.csv', bind: { private: 'fax' }, enabled: false },
  },
};
const shows = (field) => ({ name: 'r', kind: 'length', field, max: 1 });

async function withSteward(files = {}, tasks = {}) {
  const project = new Project({ ...DATA, ...files, 'assay.yaml': { ...CONFIG, tasks: { ...CONFIG.tasks, ...tasks } } });
  symlinkSync(project.path('customers.csv'), project.path('latest.csv'));
  const daemon = await daemonOn(project);
  const { token } = await daemon.post('/api/tokens', { name: 'stewards', role: 'steward' });
  return { project, daemon, steward: clientOf(daemon.url, token) };
}

describe('a steward who tries', () => {
  let steward;
  beforeAll(async () => ({ steward } = await withSteward()));
  const tried = (task) => steward.post('/api/definitions/tasks/mine/try', { body: { source: 'data', ...task } });
  const MASKED = /•••/;
  const RECUT = /holds the sensitive .* Only a task in the config files/;

  test.each([
    ['a column that another task binds', { table: 'customers.csv', rules: [shows('contact')] }, MASKED],
    ['that file under another spelling', { table: './customers.csv', rules: [shows('contact')] }, MASKED],
    ['it through a glob', { table: 'cust*.csv', rules: [shows('contact')] }, MASKED],
    ['it through a link', { table: 'latest.csv', rules: [shows('contact')] }, MASKED],
    [
      'a dated file through another source',
      { source: 'again', table: '2027-03-10.csv', rules: [shows('phone')] },
      MASKED,
    ],
    ['the table of a paused task', { table: 'paused.csv', rules: [shows('fax')] }, MASKED],
    ['a copy of a task, options and all', { table: 'bare.csv', headerRow: 0, rules: [shows('column2')] }, MASKED],
    ['to read without the header', { table: 'customers.csv', headerRow: 0, rules: [shows('column2')] }, RECUT],
    ['a row as the header', { table: 'customers.csv', headerRow: 2, rules: [shows('x')] }, RECUT],
    ['another delimiter', { table: 'customers.csv', delimiter: '|', rules: [shows('id,email,contact,amount')] }, RECUT],
    ['fixed widths', { table: 'customers.csv', widths: [1, 30], rules: [shows('x')] }, RECUT],
    ["to leave out a task's options", { table: 'odd.csv', rules: [shows('id^email')] }, RECUT],
    [
      'a file that is not data',
      { table: 'server.key', headerRow: 0, rules: [shows('column1')] },
      /not named as a data/,
    ],
    [
      'a scheme of standard forms',
      {
        table: 'other.csv',
        rules: [
          {
            name: 'r',
            kind: 'standard',
            field: 'id',
            scheme: { table: 'customers.csv', variant: 'id', standard: 'email' },
          },
        ],
      },
      MASKED,
    ],
    [
      'a reconciliation',
      {
        table: 'other.csv',
        key: 'id',
        rules: [{ name: 'r', kind: 'reconcile', with: 'customers.csv', fields: ['contact'] }],
      },
      MASKED,
    ],
  ])('%s sees no sensitive value', async (_, task, outcome) => {
    const answer = JSON.stringify(await tried(task));
    expect(answer).toMatch(outcome);
    expect(answer).not.toContain('secret');
  });

  test.each([
    ['a reconciliation', { kind: 'reconcile', with: 'customers.csv', fields: [] }],
    ['a control total', { kind: 'metric', metric: 'row_count', equals: 'customers.csv' }],
  ])("%s gets no labels from the other table's sensitive column", async (_, rule) => {
    const rules = [{ name: 'r', groupBy: 'contact', ...rule }];
    const answer = await tried({ table: 'other.csv', key: 'id', rules });
    expect(JSON.stringify(answer)).not.toContain('secret');
    expect(verdicts(answer).r).toContain('"contact" is sensitive in the other table');
  });

  test('a column of the same name in another file sees it, and may state the header that was guessed', async () => {
    expect(JSON.stringify(await tried({ table: 'other.csv', rules: [shows('contact')] }))).toContain('desk');
    expect(verdicts(await tried({ table: 'customers.csv', headerRow: 1, rules: [shows('id')] })).r).toBe('pass 0/2');
  });

  test("a rule on a file's task is held to the same", async () => {
    const scheme = { table: 'customers.csv', headerRow: 0, variant: 'column1', standard: 'column2' };
    const body = { kind: 'standard', field: 'column1', scheme };
    expect(verdicts(await steward.post('/api/definitions/rules/r/try', { body, on: 'bare' })).r).toMatch(RECUT);
  });
});

describe('beside tasks with patterns, dates and numbered columns, a steward', () => {
  let project, daemon, steward;
  beforeAll(async () => {
    const files = {
      'fixed.txt': '1 secret-l\n2 secret-m\n',
      'split.csv': '1,secret@n\n2,secret@o\n',
      'plain.csv': 'id,phone\n1,desk\n',
      'dated/day=2027-03-10/part.csv': 'id,pager\n1,secret-q\n',
      'torn.csv': 'id,"note\n1,x\n',
      'wide.txt': 'Stock, by shop\n\nid shop\n1  desk\n',
      'caret.csv': 'id^shop\n1^desk, left\n',
      'many/a.csv': 'id,mobile\n1,secret-p\n',
    };
    const numbered = { source: 'data', headerRow: 0, bind: { email: 'column2' } };
    ({ project, daemon, steward } = await withSteward(files, {
      all: { source: 'data', tables: ['*', '!bare.csv'], enabled: false },
      many: { source: 'data', tables: 'many/*.csv', bind: { private: 'mobile' } },
      daily: { source: 'data', table: '{date}.csv', bind: { private: 'phone' } },
      days: { source: 'data', table: 'dated/day={date}', bind: { private: 'pager' } },
      fixed: { ...numbered, table: 'fixed.txt', widths: [2, 8] },
      split: { ...numbered, table: 'split.csv' },
    }));
  });
  const tried = async (task, field) =>
    JSON.stringify(
      await steward.post('/api/definitions/tasks/mine/try', {
        body: { source: 'data', ...task, rules: [shows(field)] },
      }),
    );

  test.each([
    ['a file that is not data', { table: 'server.key' }, 'secret-j'],
    ['a file that "tables" leaves out, without its options', { table: 'bare.csv' }, 'secret-e'],
    ['other widths beside a broken file', { table: '{customers,torn}.csv', headerRow: 0, widths: [30] }, 'column1'],
    ['other widths under the same names', { table: 'fixed.txt', headerRow: 0, widths: [9, 1] }, 'column1'],
    ['another delimiter under the same names', { table: 'split.csv', headerRow: 0, delimiter: '@' }, 'column1'],
  ])('cannot read %s', async (_, task, field) => {
    expect(await tried(task, field)).toContain('Only a task in the config files');
  });

  test('sees no bound column in a folder that a date names', async () => {
    expect(await tried({ source: 'again', table: 'day=2027-03-10' }, 'pager')).toContain('•••');
  });

  test.each([
    { table: 'wide.txt', headerRow: 3, widths: [3, 4] },
    { table: 'caret.csv', delimiter: '^' },
  ])('may cut $table, which has nothing sensitive', async (task) => {
    expect(await tried(task, 'shop')).toContain('desk');
  });

  test('sees a file that no date could name', async () => {
    expect(await tried({ table: 'plain.csv' }, 'phone')).toContain('desk');
  });

  test('sees no bound column when another match of its pattern cannot be read', async () => {
    symlinkSync(new Project(DATA).path('other.csv'), project.path('many/outside.csv'));
    expect(await tried({ table: 'many/a.csv' }, 'mobile')).toContain('•••');
  });

  test("is not offered a first row's cells as columns", async () => {
    await steward.send('POST', '/definitions/tables/pick', { table: 'data\nbare.csv' });
    const stored = await daemon.everything();
    expect(stored).toMatch(/column1\W+column2/);
    expect(stored).not.toContain('secret-e');
  });
});

test('a steward may change how a task reads its rows, and make a bound column sensitive by name', async () => {
  const { steward } = await withSteward();
  const save = async (path, request) => (await steward.send('PUT', `/api/definitions/${path}`, request)).status;
  const task = { source: 'data', table: 'other.csv', bind: { email: 'contact' } };
  expect(await save('tasks/other', { body: task })).toBe(200);
  expect(await save('tasks/other', { body: { ...task, footerRows: 1 }, basedOn: 1 })).toBe(200);
  expect(await save('tasks/other', { body: { ...task, headerRow: 0 }, basedOn: 2 })).toBe(403);
  expect(await save('fields/contact', { body: { sensitive: true } })).toBe(200);
});

test('a steward cannot uncover a column by a rename, a deletion or another binding, and an admin can', async () => {
  const { daemon, steward } = await withSteward();
  const task = { source: 'data', table: 'other.csv', bind: { email: 'contact' } };
  const put = (client, path, request) => client.send('PUT', `/api/definitions/${path}`, request);
  await put(daemon, 'fields/amount', { body: { sensitive: true } });
  await put(daemon, 'tasks/other', { body: task });
  const attempts = [
    (client) => put(client, 'fields/amount', { body: {}, basedOn: 1 }),
    (client) => client.send('DELETE', '/api/definitions/fields/amount?basedOn=1&confirmed=true'),
    (client) => put(client, 'tasks/other', { body: { ...task, bind: {} }, basedOn: 1 }),
    (client) => client.send('DELETE', '/api/definitions/tasks/other?basedOn=1'),
  ];
  for (const attempt of attempts) expect((await attempt(steward)).status).toBe(403);
  await put(daemon, 'fields/note', { body: { sensitive: true } });
  expect((await put(steward, 'fields/remark', { body: { sensitive: true }, was: 'note', basedOn: 1 })).status).toBe(
    403,
  );
  expect((await put(steward, 'tasks/renamed', { body: task, was: 'other', basedOn: 1 })).status).toBe(200);
  expect((await attempts[0](daemon)).status).toBe(200);
});

test("nothing made in the dashboard changes what a file's task checks, but it can mask a field", async () => {
  const { daemon, steward } = await withSteward();
  const save = async (path, body) =>
    expect((await steward.send('PUT', `/api/definitions/${path}`, { body })).status).toBe(200);
  const before = verdicts(await daemon.run('customers'));
  expect(Object.values(before).sort()).toEqual(['fail 1/2', 'pass 0/2']);
  await save('fields/amount', { missing: ['-5'], sensitive: true });
  await save('fieldSets/id', ['email']);
  const after = await daemon.run('customers');
  expect(verdicts(after)).toEqual(before);
  expect(await daemon.page('/tasks/customers/rules/positive')).toContain('•••');

  await save('tasks/mine', { source: 'data', table: 'customers.csv', rules: CONFIG.tasks.customers.rules.slice(0, 1) });
  expect(verdicts(await daemon.run('mine')).positive).toBe('pass 0/1');
});

test.each([
  ['are masked in messages', {}, false],
  ['go out if their field says so', { who: { sensitive: false } }, true],
])('keys and labels that are email addresses %s', async (_, fields, areSent) => {
  const hook = await startReceiver();
  const rules = { plain: { kind: 'required', field: 'v' }, grouped: { kind: 'required', field: 'v', groupBy: 'who' } };
  const actions = { hook: { type: 'webhook', url: hook.url }, job: { type: 'command', run: recorder('job.json') } };
  const task = { key: ['n', 'who'], owner: 'desk@example.org', rules, events: ['hook', { do: 'job', when: 'failed' }] };
  const project = projectOn({ 't.csv': "n,who,v\n1,zoë.o'hara+x@example.com,\n2,nobody,\n" }, task, {
    fields,
    actions,
  });
  await (await daemonOn(project)).run('t');

  const [{ body }] = hook.requests;
  expect([body.includes('hara'), body.includes('•••')]).toEqual([areSent, !areSent]);
  expect(body).toMatch(/desk@example.org.*n 2, who nobody/);
  expect(project.read('job.json')).toContain('hara');
});
