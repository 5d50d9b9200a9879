import { rmSync } from 'node:fs';
import { clientOf } from '../helpers/project.js';
import { recorder } from '../helpers/receiver.js';
import { BAD, GOOD, POSITIVE, inShort, scenario } from '../helpers/scenario.js';

const textOf = (html) => html.replace(/<[^>]*>/g, ' ').replace(/\s+/g, ' ');
const silence = (daemon, terms = { for: '4h' }) =>
  daemon.post('/api/silences', { task: 'a', reason: 'Reloading', ...terms });
const deliveries = async (daemon, state) => (await daemon.get(`/api/deliveries?state=${state}`)).items;
const replayEach = async (daemon) => {
  for (const { id } of await deliveries(daemon, 'dead'))
    await daemon.post(`/api/deliveries/${id}/replay`).then(daemon.settle);
};

describe('a silence', () => {
  test.each([
    ['id', 'positive failed on new rows'],
    [[], 'positive still open'],
  ])('is followed by one mail with what is still wrong, with the key %j', async (key, subject) => {
    const { runOn, daemon, told, mail } = await scenario(() => ({ task: { key } }));
    await runOn(BAD);
    await silence(daemon);
    await runOn(`${BAD}3,-1\n`);
    await daemon.pass('5h');
    await daemon.run('a');
    await daemon.run('a');
    expect([told(), mail.mails[1].text]).toEqual([
      ['positive failed', subject],
      expect.stringContaining('2 of 3 rows'),
    ]);
  });

  test('holds a recovery until it ends, while audit rows are written', async () => {
    const { runOn, daemon, told, project } = await scenario(() => ({
      actions: { audit: { type: 'file', path: 'audit.jsonl' } },
    }));
    await runOn(BAD);
    await silence(daemon);
    await runOn(GOOD);
    expect([told(), project.lines('audit.jsonl').length]).toEqual([['positive failed'], 2]);
    await daemon.send('DELETE', '/api/silences/1');
    await daemon.settle();
    expect(told()).toEqual(['positive failed', 'positive resolved']);
  });

  test('drops a recovery that has not lasted', async () => {
    const { runOn, daemon, told } = await scenario();
    await runOn(BAD);
    await silence(daemon);
    await runOn(GOOD);
    await runOn(BAD);
    await daemon.pass('5h');
    expect(told()).toEqual(['positive failed']);
  });

  test("holds its part of a mail that is waiting, and no other task's", async () => {
    const b = { source: 'data', table: 'a.csv', events: ['mail'], rules: [{ name: 'other', ...POSITIVE.positive }] };
    const { runOn, daemon, mail } = await scenario(() => ({
      actions: { mail: { type: 'email', to: 'team@example.com', groupWait: '5m' } },
      tasks: { b },
    }));
    await runOn(BAD);
    await daemon.run('b');
    await silence(daemon);
    await daemon.pass('10m');
    expect(mail.subjects).toEqual(['[Assay] b: 1 of 2 rows has n below 0 (other failed)']);
    expect(textOf(await daemon.page('/incidents/1'))).toContain('Told mail Held back');
    await daemon.pass('4h');
    expect(mail.subjects[1]).toBe('[Assay] a: 1 of 2 rows has n below 0 (positive failed)');
    expect(mail.mails[0].messageId).not.toBe(mail.mails[1].messageId);
  });

  test('may end at any time, which the pages and the timeline show', async () => {
    const { runOn, daemon } = await scenario(() => ({ timezone: 'Europe/Prague' }));
    await runOn(BAD);
    await silence(daemon, { until: '2027-03-15T08:00' });
    expect(await daemon.get('/api/silences')).toMatchObject([{ until: '2027-03-15T07:00:00.000Z' }]);
    expect(await daemon.page('/incidents')).toContain('15 Mar 2027, 08:00');
    expect(await daemon.page('/incidents/1')).toContain('Until 15 Mar 2027, 08:00 CET, with the whole task: Reloading');
    await expect(silence(daemon, { until: '2027-03-01T08:00' })).rejects.toThrow('until a time to come');
  });
});

describe('with one of two recipients refused', () => {
  async function refusing() {
    const mailTo = (...to) => ({ actions: { mail: { type: 'email', to } } });
    const setUp = await scenario(() => mailTo('ann@example.com', 'bbo@example.com'));
    setUp.mail.refuse = { 'bbo@example.com': 550 };
    await setUp.runOn(BAD);
    await setUp.daemon.pass('25h');
    await setUp.daemon.pass('2h');
    const heard = () => setUp.mail.mails.map(({ to, subject }) => `${to} ${inShort(subject).split(' ').at(-1)}`);
    return { ...setUp, mailTo, heard };
  }

  test('the incident says so, and a replay goes to the mended address', async () => {
    const { daemon, project, configWith, mailTo, heard } = await refusing();
    expect(textOf(await daemon.page('/incidents/1'))).toContain('Told mail Sent mail, for bbo@example.com Given up');
    project.write({ 'assay.yaml': configWith(mailTo('ann@example.com', 'bob@example.com')) });
    await daemon.reload();
    await replayEach(daemon);
    expect(heard()).toEqual(['ann@example.com failed', 'bob@example.com failed']);
  });

  test('the recovery goes only to the one who heard', async () => {
    const { runOn, mail, heard } = await refusing();
    mail.refuse = {};
    await runOn(GOOD);
    expect(heard()).toEqual(['ann@example.com failed', 'ann@example.com resolved']);
  });
});

test.each([
  ['down the list', replayEach],
  ['all at once', (daemon) => daemon.post('/api/deliveries/replay').then(daemon.settle)],
])('a replay %s leaves out what is no longer true', async (_, replay) => {
  const { runOn, daemon, hook } = await scenario(({ hook }) => ({
    actions: { hook: { type: 'webhook', url: hook.url } },
  }));
  hook.answer = 410;
  for (const data of [BAD, GOOD, BAD]) await runOn(data);
  hook.answer = 200;
  await replay(daemon);
  expect(hook.requests.flatMap(({ body }) => JSON.parse(body).events)).toMatchObject([
    { event: 'failed', incident: 2 },
  ]);
  expect(await deliveries(daemon, 'dead')).toEqual([]);
});

test('a recovery says how long it lasted, and whether the rows were only accepted', async () => {
  const { runOn, daemon, mail } = await scenario(() => ({ task: { key: 'id' } }));
  await runOn(BAD);
  await daemon.post('/api/violations/accept', { all: true, reason: 'Known', until: '2027-04-01' });
  await daemon.pass('3h');
  await daemon.run('a');
  expect(mail.mails[1]).toMatchObject({
    subject: '[Assay] a: positive accepted',
    text: expect.stringContaining('It lasted 3 hours.'),
  });
  expect(mail.mails[1].text).not.toContain('First rows');
});

test('a job shows how it ended, and where its output was cut', async () => {
  const run = [process.execPath, '-e', "console.log('x'.repeat(100_000))"];
  const { runOn, daemon } = await scenario(() => ({ actions: { reload: { type: 'command', run } } }));
  await runOn(BAD);
  expect(textOf(await daemon.page('/incidents/1'))).toContain('reload Succeeded');
  const { token } = await daemon.post('/api/tokens', { name: 'steward', role: 'steward' });
  const outputOf = async (client) => (await client.get('/api/deliveries?action=reload')).items[0].output;
  expect(await outputOf(daemon)).toMatch(/^Exit status 0\n\[The start of the output is cut\]\nx/);
  expect(await outputOf(clientOf(daemon.url, token))).toBe('Exit status 0');
});

test('acknowledging keeps the note that was typed, and the name of whoever was first', async () => {
  const { runOn, daemon } = await scenario();
  await runOn(BAD);
  const { token } = await daemon.post('/api/tokens', { name: 'first', role: 'steward' });
  await clientOf(daemon.url, token).send('POST', '/incidents/1/acknowledge', { text: 'Asked the vendor' });
  await daemon.post('/api/incidents/1/acknowledge');
  const { acknowledgedBy, timeline } = await daemon.get('/api/incidents/1');
  expect(acknowledgedBy).toContain('first');
  expect(timeline.slice(0, 3)).toMatchObject([
    { kind: 'acknowledged' },
    { kind: 'acknowledged' },
    { text: 'Asked the vendor' },
  ]);
});

test("a task's incidents include the outage of its source", async () => {
  const { daemon, project } = await scenario(() => ({ sources: { data: { type: 'files', path: 'drops' } } }));
  project.write({ 'drops/a.csv': GOOD });
  await daemon.run('a');
  rmSync(project.path('drops'), { recursive: true });
  await daemon.run('a');
  expect((await daemon.get('/api/incidents?task=a')).items).toMatchObject([{ source: 'data' }]);
});

test('a recovery that a silence has held is told once the fault that came back is gone again', async () => {
  const { runOn, daemon, told } = await scenario();
  await runOn(BAD);
  await silence(daemon);
  await runOn(GOOD);
  await runOn(BAD);
  await daemon.pass('5h');
  await runOn(GOOD);
  expect(told()).toEqual(['positive failed', 'positive resolved']);
});

describe('of two rules that fail in one message', () => {
  const rules = { ...POSITIVE, small: { kind: 'range', field: 'n', max: 8 } };
  const [BOTH, SMALL] = ['id,n\n1,-1\n2,9\n', 'id,n\n1,1\n2,9\n'];

  test('one that is mended and one that is silenced make a replay wait quietly', async () => {
    const { runOn, daemon, hook } = await scenario(({ hook }) => ({
      actions: { hook: { type: 'webhook', url: hook.url } },
      task: { rules },
    }));
    hook.answer = 410;
    await runOn(BOTH);
    await runOn(SMALL);
    await daemon.post('/api/incidents/2/silence', { for: '4h', reason: 'Known' });
    await replayEach(daemon);
    expect(await deliveries(daemon, 'held')).toMatchObject([{ about: 'a: 1 of 2 rows has n above 8 (small failed)' }]);
  });

  test('one that is mended during a silence is never heard of', async () => {
    const actions = { mail: { type: 'email', to: 'team@example.com', groupWait: '5m' } };
    const { runOn, daemon, told } = await scenario(() => ({ actions, task: { rules } }));
    await runOn(BOTH);
    await silence(daemon);
    await daemon.pass('10m');
    await runOn(SMALL);
    await daemon.pass('10m');
    await daemon.pass('5h');
    expect(told()).toEqual(['small failed']);
  });
});

test('a job starts once for a run, also in a silence', async () => {
  const { runOn, daemon, project } = await scenario(() => ({
    actions: { job: { type: 'command', run: recorder('job.jsonl') } },
    task: { events: [{ do: 'job', when: ['resolved', 'passed'] }] },
  }));
  await runOn(BAD);
  await silence(daemon);
  await runOn(GOOD);
  await daemon.pass('5h');
  expect(project.read('job.jsonl').match(/"fired"/g)).toHaveLength(1);
});
