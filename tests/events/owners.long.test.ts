import { loadConfig } from '../../src/definitions/bind/load-config.js';
import { FILES, Project } from '../helpers/project.js';
import { BAD, GOOD, inShort, POSITIVE, scenario } from '../helpers/scenario.js';

const RULES = {
  ...POSITIVE,
  small: { kind: 'range', field: 'n', max: 5, owner: 'tax', runbook: 'https://wiki.example.com/vat' },
};
const BOTH_BAD = 'id,n\n1,-1\n2,9\n';

async function owned(owners, task = {}, more = () => ({})) {
  const setUp = await scenario((servers) => ({
    owners,
    task: { owner: 'finance', rules: RULES, events: [], ...task },
    ...more(servers),
  }));
  const mails = () =>
    setUp.mail.mails
      .splice(0)
      .map(({ to, subject }) => `${to} ${inShort(subject)}`)
      .sort();
  return { ...setUp, mails };
}

test("each owner is mailed about its own rules, with the runbook, and the task's owner about the table", async () => {
  const { runOn, mails, mail, daemon } = await owned({
    finance: { email: 'f@example.com' },
    tax: { email: ['t@example.com'] },
  });
  await runOn(BOTH_BAD);
  const { text } = mail.mails.find(({ subject }) => subject.includes('small'));
  expect(text).toMatch(/for tax[^]*Runbook: https:\/\/wiki.example.com\/vat/);
  expect(await daemon.page(new URL(/http\S+/.exec(text)[0]).pathname)).toMatch(
    /<h1>1 of 2 rows[^]*>small<[^]*wiki.example.com[^]*Acknowledge/,
  );
  expect(mails()).toEqual(['f@example.com positive failed', 't@example.com small failed']);
  await runOn('id,n\n');
  expect(mails()).toEqual(['f@example.com a.csv has no rows']);
});

test.each([[{}], [{ tax: {} }]])("a rule whose owner cannot be told is left to its task's: %j", async (others) => {
  const { runOn, mails } = await owned({ finance: { email: 'f@example.com' }, ...others });
  await runOn(BOTH_BAD);
  expect(mails()).toEqual(['f@example.com positive, small failed']);
});

test('an address that two owners share gets one mail', async () => {
  const { runOn, mails } = await owned({
    finance: { email: 'both@example.com' },
    tax: { email: 'Tax <Both@example.com>' },
  });
  await runOn(BOTH_BAD);
  expect(mails()).toEqual(['both@example.com positive, small failed']);
});

test('so does one that an action has too, and it hears of the recovery', async () => {
  const task = { rules: POSITIVE, events: [{ do: 'mail', when: ['failed'] }] };
  const { runOn, mails } = await owned({ finance: { email: 'team@example.com' } }, task);
  await runOn(BAD);
  await runOn(GOOD);
  expect(mails()).toEqual(['team@example.com positive failed', 'team@example.com positive resolved']);
});

test("an owner's events fire for its own rules", async () => {
  const { runOn, hook } = await owned({ tax: { events: ['chat'] } }, {}, (servers) => ({
    actions: { chat: { type: 'webhook', url: servers.hook.url } },
  }));
  await runOn(BOTH_BAD);
  expect(hook.requests.map(({ body }) => JSON.parse(body).events)).toMatchObject([[{ rule: 'small', owner: 'tax' }]]);
});

test.each([
  [{ owners: { a: { email: 'a@example.com' } } }, 'owners.a.email sends mail, so the config needs smtp'],
  [{ owners: { a: { events: ['chat'] } } }, 'owners.a.events[0].do'],
  [
    { rules: { r: { ...POSITIVE.positive, runbook: 'javascript:alert(1)' } } },
    'must be an address that starts with http',
  ],
])('%j is refused', async (config, message) => {
  await expect(loadConfig(new Project({ 'assay.yaml': config }).configPath)).rejects.toThrow(message);
});

describe('selecting', () => {
  const on = { source: 'data', table: 'a.csv', rules: [{ name: 'r', ...POSITIVE.positive }] };
  const tasks = {
    mart_sales: { ...on, owner: 'finance', tags: ['nightly', 'gold'] },
    mart_vat: { ...on, tags: 'nightly', rules: [{ name: 'r', ...POSITIVE.positive, owner: 'tax' }] },
    raw: { ...on, owner: 'finance' },
  };

  test.each([
    [['check', 'mart_*'], 'mart_sales mart_vat'],
    [['check', '--tag', 'nightly', '--owner', 'finance'], 'mart_sales'],
    [['run', '--owner', 'tax', '--owner', 'finance', '*a?'], 'mart_vat raw'],
    [['check', '--tag', 'nighty'], 'No enabled task has the tag "nighty". Did you mean "nightly"?'],
    [['check', 'raw', '--tag', 'gold'], 'No task has all that was asked for.'],
  ])('%j gives %s', async (args, expected) => {
    const project = new Project({ 'a.csv': GOOD, 'assay.yaml': { sources: FILES, tasks } }).withStore();
    const { stdout, stderr } = await project.cli([...args, '--json']);
    expect(
      stdout
        ? JSON.parse(stdout)
            .runs.map(({ task }) => task)
            .join(' ')
        : stderr.trim(),
    ).toBe(expected);
  });

  test('on the pages and in the API', async () => {
    const { daemon, project } = await scenario(() => ({ tasks }));
    project.write({ 'a.csv': BAD });
    for (const task of Object.keys(tasks)) await daemon.run(task);
    const namesIn = async (path) => (await daemon.get(path)).items.map(({ name, task }) => name ?? task).sort();
    expect(await namesIn('/api/tasks?task=mart_*&tag=gold')).toEqual(['mart_sales']);
    expect(await namesIn('/api/incidents?owner=tax')).toEqual(['mart_vat']);
    const page = await daemon.page('/?owner=finance&tag=nightly');
    expect([page.includes('mart_sales'), page.includes('mart_vat')]).toEqual([true, false]);
  });
});

test("a replay goes to an owner's mended address, which then hears the recovery", async () => {
  const task = { owner: 'finance', events: [] };
  const withAddresses = (...email) => ({ owners: { finance: { email } }, task });
  const { runOn, mail, daemon, project, configWith } = await scenario(() =>
    withAddresses('ann@example.com', 'bbo@example.com'),
  );
  mail.refuse = { 'bbo@example.com': 550 };
  await runOn(BAD);
  await daemon.pass('25h');
  project.write({ 'assay.yaml': configWith(withAddresses('ann@example.com', 'bob@example.com')) });
  await daemon.reload();
  await daemon.post('/api/deliveries/replay');
  await daemon.settle();
  await runOn(GOOD);
  const to = (address) =>
    mail.mails.filter((one) => String(one.to) === address).map(({ subject }) => inShort(subject).split(' ').at(-1));
  expect([to('ann@example.com'), to('bob@example.com')]).toEqual(Array(2).fill(['failed', 'resolved']));
});

test("a rule that its owner's events leave out goes to the task's, whose job does not start", async () => {
  const owners = {
    finance: { email: 'f@example.com', events: [{ do: 'chat', when: ['passed'] }] },
    tax: { events: [{ do: 'chat', rules: ['smal'] }] },
    other: { email: 'o@example.com' },
  };
  const rules = { ...RULES, positive: { ...POSITIVE.positive, owner: 'other' } };
  const { runOn, mails, hook } = await owned(owners, { rules }, (servers) => ({
    actions: { chat: { type: 'webhook', url: servers.hook.url } },
  }));
  await runOn(BAD);
  await runOn(BOTH_BAD);
  expect([mails(), hook.requests]).toEqual([['f@example.com small failed', 'o@example.com positive failed'], []]);
});
