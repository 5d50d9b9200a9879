import { createHmac } from 'node:crypto';
import { chmodSync } from 'node:fs';
import { nextAttempt } from '../../src/events/deliveries/backoff.js';
import { named } from '../helpers/project.js';
import { recorder } from '../helpers/receiver.js';
import { BAD, GOOD, POSITIVE, inShort, scenario } from '../helpers/scenario.js';

const states = async (daemon) =>
  (await daemon.sql('select action, state from deliveries order by seq')).map(
    ({ action, state }) => `${action} ${state}`,
  );

test('the wait doubles from ten seconds to an hour, and ends after a day', () => {
  const waits = [];
  for (let now = new Date(0), next; (next = nextAttempt(waits.length + 1, new Date(0), now)); now = next)
    waits.push((next - now) / 1000);
  expect(waits.slice(0, 11)).toEqual([10, 20, 40, 80, 160, 320, 640, 1280, 2560, 3600, 3600]);
  expect(Math.floor(waits.reduce((a, b) => a + b) / 3600)).toBe(24);
});

test('a broken action keeps its order, delays no other, dies after a day and can be replayed', async () => {
  const { hook, daemon, runOn, told } = await scenario(({ hook }) => ({
    actions: { hook: { type: 'webhook', url: `${hook.url}/private-path` } },
  }));
  hook.answer = 302;
  await runOn(BAD);
  await runOn('id,n\n');
  expect(told()).toEqual(['positive failed', 'a.csv has no rows']);
  expect(hook.calls).toBe(1);
  await daemon.pass('25h');
  expect(await states(daemon)).toEqual(['mail sent', 'hook dead', 'mail sent', 'hook dead']);
  expect(await daemon.page('/')).toMatch(/hook: 2 deliveries given up[^]*answered 302. Redirects are not followed/);
  expect((await daemon.everything()) + daemon.logs).not.toContain('private-path');

  hook.answer = 200;
  const dead = await daemon.sql("select id from deliveries where state = 'dead' order by seq");
  for (const { id } of dead.toReversed()) await daemon.send('POST', `/system/deliveries/${id}/replay`);
  await daemon.settle();
  expect(hook.requests.map(({ headers }) => headers['idempotency-key'])).toEqual(dead.map(({ id }) => id));
  expect(await daemon.page('/')).not.toContain('given up');
});

test('a partly refused mail is tried again for that recipient alone, and their later mail waits its turn', async () => {
  const { mail, daemon, runOn } = await scenario(() => ({
    actions: { mail: { type: 'email', to: ['a@example.com', 'B <b@example.com>', 'gone@example.com'] } },
  }));
  mail.refuse = { 'b@example.com': 450, 'gone@example.com': 550 };
  await runOn(BAD);
  mail.refuse = { 'gone@example.com': 550 };
  await runOn(GOOD);
  await daemon.pass('1m');
  expect(mail.mails.map(({ to, subject }) => `${to} ${inShort(subject).split(' ').at(-1)}`)).toEqual([
    'a@example.com failed',
    'a@example.com resolved',
    'b@example.com failed',
    'b@example.com resolved',
  ]);
  expect(mail.mails[2].messageId).toBe(mail.mails[0].messageId);
  expect(await daemon.page('/')).toContain('refused gone@example.com');
});

test('groupWait merges the mail of several runs, and a template overrides the body', async () => {
  const { mail, project, daemon, runOn, configWith } = await scenario();
  const b = { source: 'data', table: 'a.csv', rules: named(POSITIVE), events: ['mail'] };
  const actions = { mail: { type: 'email', to: 'team@example.com', groupWait: '5m', template: 'mail.hbs' } };
  project.write({
    'mail.hbs': '{{#each events}}<p>{{task}} {{failed}}</p>{{/each}}',
    'assay.yaml': configWith({ actions, tasks: { b } }),
  });
  await daemon.reload();
  await runOn(BAD);
  await daemon.run('b');
  expect(mail.mails).toEqual([]);
  await daemon.pass('5m');
  expect(mail.mails).toMatchObject([
    {
      subject: '[Assay] a: 1 of 2 rows has n below 0 (positive failed; also in b)',
      html: expect.stringContaining('<p>a 1</p><p>b 1</p>'),
    },
  ]);
});

test('a command runs at most once and its output is kept, unless it is idempotent or never started', async () => {
  const failing = "console.log('no luck'); process.exit(3)";
  const { project, daemon, runOn } = await scenario(() => ({
    actions: {
      once: { type: 'command', run: recorder('once', failing) },
      again: { type: 'command', run: recorder('again', failing), idempotent: true },
      late: { type: 'command', run: ['./late.sh'] },
      slow: { type: 'command', run: recorder('slow', 'setInterval(() => {}, 1000)'), timeout: '1s' },
    },
  }));
  await runOn(BAD);
  chmodSync(project.write({ 'late.sh': '#!/bin/sh\ncat >> late\n' }).path('late.sh'), 0o755);
  await daemon.pass('1m');
  expect(['once', 'again', 'late'].map((name) => project.lines(name).length)).toEqual([1, 2, 1]);
  expect(await states(daemon)).toEqual(['mail sent', 'once dead', 'again queued', 'late sent', 'slow dead']);
  expect(await daemon.page('/system/deliveries')).toMatch(/its time limit[^]*exit status 3[^]*no luck/);
});

test('events go only to the actions that ask for them', async () => {
  const command = (name) => ({ type: 'command', run: recorder(name) });
  const { project, daemon, runOn, told } = await scenario(() => ({
    actions: { publish: command('publish'), other: command('other'), next: { type: 'task', task: 'b' } },
    task: {
      rules: { positive: { ...POSITIVE.positive, warnAbove: 0, failAbove: 1 }, id: { kind: 'required', field: 'id' } },
      events: [
        { do: 'mail', when: ['failed', 'resolved'] },
        { do: 'publish', when: 'passed' },
        { do: 'other', rules: 'id' },
        'next',
      ],
    },
    tasks: { b: { source: 'data', table: 'a.csv' } },
  }));
  for (const data of [BAD, GOOD, 'id,n\n1,-1\n2,-1\n', 'id\n1\n', GOOD]) await runOn(data);
  expect(told()).toEqual(['positive failed', 'positive resolved']);
  expect(project.lines('publish').map((line) => JSON.parse(line).status)).toEqual(['warn', 'pass', 'pass']);
  expect(project.read('other')).toBe('');
  expect(await daemon.sql("select state from runs where trigger = 'task'")).toEqual([{ state: 'done' }]);
});

test('names and cells stay text in mail, headers, webhooks, files and command input', async () => {
  const nasty = ['=1+1', '<script>', "'; drop table", 'x\r\nBcc: eve@example.com', '<!channel>'];
  const { mail, hook, project, runOn } = await scenario(({ hook }) => ({
    actions: {
      json: { type: 'webhook', url: `${hook.url}/json`, secret: 'signing-key' },
      slack: { type: 'webhook', url: `${hook.url}/slack`, format: 'slack' },
      teams: { type: 'webhook', url: `${hook.url}/teams`, format: 'teams' },
      job: {
        type: 'command',
        run: [...recorder('job', "fs.writeFileSync('argument', process.argv[1])"), '$(touch run); *'],
      },
      audit: { type: 'file', path: 'audit.csv' },
    },
    task: { rules: { '=cmd|<b>': { kind: 'metric', metric: 'sum', field: 'n', min: 0, groupBy: 'g' } } },
  }));
  await runOn(`g,n\n${nasty.map((cell) => `"${cell}",-1.5`).join('\n')}\n`);
  const body = (path) => hook.requests.find((request) => request.path === path);

  expect(mail.mails[0]).toMatchObject({
    to: ['team@example.com'],
    html: expect.stringContaining('&lt;script&gt;'),
    headers: expect.not.arrayContaining(['bcc']),
  });
  expect(mail.mails[0].html).not.toMatch(/<script|<b>/);
  expect(body('/slack').body).not.toMatch(/<!channel|<script/);
  expect(
    JSON.parse(body('/teams').body).attachments[0].content.body.every(({ type }) => type === 'RichTextBlock'),
  ).toBe(true);
  expect(JSON.parse(project.read('job')).events.map(({ group }) => group)).toEqual(
    expect.arrayContaining(nasty.slice(0, 3)),
  );
  expect(project.read('argument')).toBe('$(touch run); *');
  expect(project.read('audit.csv')).toMatch(/,'=cmd\|<b>,'=1\+1,.*,-1.5,/);

  const { headers, body: signed } = body('/json');
  const expected = createHmac('sha256', 'signing-key')
    .update(`${headers['webhook-id']}.${headers['webhook-timestamp']}.${signed}`)
    .digest('base64');
  expect(headers['webhook-signature']).toBe(`v1,${expected}`);
});

test('the test button sends a real mail, starts no job, and names a fault', async () => {
  const { mail, project, daemon } = await scenario(() => ({
    actions: { job: { type: 'command', run: recorder('job') }, gone: { type: 'command', run: './gone' } },
  }));
  const tried = (name) => daemon.send('POST', `/system/actions/${name}/test`);
  expect([(await tried('mail')).status, (await tried('job')).status]).toEqual([303, 303]);
  expect(await (await tried('gone')).text()).toContain('there is no such program');
  expect(mail.subjects).toEqual(['[Assay] Test of mail']);
  expect(project.read('job')).toBe('');
});

test('a digest comes once for each slot, with the score, the movers and the open incidents', async () => {
  const { mail, daemon, runOn } = await scenario(
    () => ({ digest: { do: 'mail', schedule: '0 8 * * *' }, task: { events: [] } }),
    { now: new Date('2027-03-10T09:00Z') },
  );
  await runOn(GOOD);
  await daemon.maintain();
  await daemon.pass('1d');
  await runOn(BAD);
  for (let round = 0; round < 2; round++) await daemon.pass('5s').then(daemon.maintain);
  expect(mail.subjects).toEqual(['[Assay] Digest: score 50.0, 1 open incident']);
  expect(mail.mails[0].text).toMatch(/1 day ago it was 100[^]*a: positive: worse[^]*From 100 to 50.0[^]*1 of 2 rows/);
});
