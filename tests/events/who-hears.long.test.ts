import { rmSync } from 'node:fs';
import { named } from '../helpers/project.js';
import { BAD, GOOD, POSITIVE, inShort, scenario } from '../helpers/scenario.js';

const mailTo = (...names) => ({ type: 'email', to: names.map((name) => `${name}@example.com`) });
const ownedBy = (...names) => ({ owners: { finance: { email: mailTo(...names).to } } });

async function start(config) {
  const setUp = await scenario(() => config);
  const { mail, project, configWith, daemon } = setUp;
  return {
    ...setUp,
    reconfigure: (next) => (project.write({ 'assay.yaml': configWith(next) }), daemon.reload()),
    heardBy: (name) =>
      mail.mails.filter(({ to }) => to.includes(`${name}@example.com`)).map(({ subject }) => inShort(subject)),
  };
}

const STORY = ['positive failed', 'positive resolved'];

describe('an outage that waits in the outbox', () => {
  async function outage(eventsOfB = ['mail'], owner?) {
    const setUp = await start({
      sources: { data: { type: 'files', path: 'drops' } },
      actions: { mail: { ...mailTo('team'), groupWait: '5m' }, other: mailTo('other') },
      ...ownedBy('team'),
      task: { events: ['mail'], owner },
      tasks: { b: { source: 'data', table: 'a.csv', rules: named(POSITIVE), events: eventsOfB, owner } },
    });
    const { project, daemon } = setUp;
    const restore = () => project.write({ 'drops/a.csv': GOOD });
    const lose = () => rmSync(project.path('drops'), { recursive: true });
    restore();
    await daemon.run('a');
    lose();
    await daemon.run('a');
    const silence = (task) => daemon.post('/api/silences', { task, for: '4h', reason: 'Moving' });
    return { ...setUp, restore, lose, silence };
  }

  test('is held by a silence on its task, whatever another task tells another action', async () => {
    const { daemon, silence, heardBy } = await outage(['other']);
    await silence('a');
    await daemon.run('b');
    await daemon.pass('10m');
    expect([heardBy('team').length, heardBy('other').length]).toEqual([0, 1]);
    await daemon.pass('4h');
    expect(heardBy('team')).toEqual(heardBy('other'));
  });

  test('is never heard of if it ends within the silence', async () => {
    const { daemon, silence, restore, heardBy } = await outage();
    await silence('a');
    await daemon.pass('10m');
    restore();
    await daemon.run('a');
    await daemon.pass('10m');
    await daemon.pass('4h');
    expect(heardBy('team')).toEqual([]);
  });

  test.each(['before', 'after'])('goes once if it stops a task without a silence, %s it was held', async (when) => {
    const { daemon, silence, heardBy } = await outage();
    await silence('a');
    if (when === 'after') await daemon.pass('10m');
    await daemon.run('b');
    await daemon.pass('10m');
    expect(heardBy('team')).toHaveLength(1);
    await daemon.pass('4h');
    expect(heardBy('team')).toHaveLength(1);
  });

  test("goes if it stands for an owner's mail, and stops a task of that owner without a silence", async () => {
    const { daemon, silence, heardBy } = await outage([], 'finance');
    await silence('a');
    await daemon.run('b');
    await daemon.pass('10m');
    expect(heardBy('team')).toHaveLength(1);
    await daemon.pass('4h');
    expect(heardBy('team')).toHaveLength(1);
  });

  test('keeps its held recovery through a second outage, of which only others hear', async () => {
    const { daemon, silence, restore, lose, heardBy } = await outage(['other']);
    await daemon.pass('10m');
    await silence('a');
    for (const change of [restore, lose]) {
      change();
      await daemon.run('b');
      await daemon.pass('10m');
    }
    await daemon.pass('4h');
    expect(heardBy('team')).toHaveLength(1);
    restore();
    await daemon.run('b');
    await daemon.pass('10m');
    expect(heardBy('team').slice(1)).toEqual(['source data resolved']);
  });
});

describe('an address that is added during a failure', () => {
  test.each([[['ann', 'bob']], [['bob']]])('does not get the recovery from an action to %j', async (names) => {
    const { runOn, reconfigure, heardBy } = await start({ actions: { mail: mailTo('ann') } });
    await runOn(BAD);
    await reconfigure({ actions: { mail: mailTo(...names) } });
    await runOn(GOOD);
    expect([heardBy('ann').length, heardBy('bob')]).toEqual([names.length, []]);
  });

  test('gets it after a reminder', async () => {
    const { runOn, reconfigure, heardBy, daemon } = await start({ actions: { mail: mailTo('ann') } });
    await runOn(BAD);
    await reconfigure({ actions: { mail: mailTo('ann', 'bob') } });
    await daemon.pass('8d');
    await runOn(BAD);
    await runOn(GOOD);
    expect(heardBy('bob')).toEqual(['positive still open', 'positive resolved']);
  });

  test('gets it from an action that asks only for recoveries', async () => {
    const task = { events: ['mail', { do: 'relief', when: 'resolved' }] };
    const { runOn, heardBy } = await start({ actions: { relief: mailTo('bob') }, task });
    await runOn(BAD);
    await runOn(GOOD);
    expect(heardBy('bob')).toEqual(['positive resolved']);
  });

  test("does not inherit the recovery that waits for an owner's former address", async () => {
    const task = { owner: 'finance', events: [] };
    const { runOn, reconfigure, heardBy, daemon, mail } = await start({ ...ownedBy('ann'), task });
    await runOn(BAD);
    mail.mode = 'fail';
    await runOn(GOOD);
    mail.mode = 'up';
    await reconfigure({ ...ownedBy('bob'), task });
    await daemon.pass('1m');
    expect(heardBy('bob')).toEqual([]);
  });

  test('does not inherit what waits for another team at an address that they shared', async () => {
    const teams = (finance, hr) => ({
      owners: { finance: { email: `${finance}@example.com` }, hr: { email: `${hr}@example.com`, groups: ['hr'] } },
      task: { owner: 'finance', events: [] },
      tasks: { pay: { source: 'data', table: 'a.csv', rules: named(POSITIVE), owner: 'hr' } },
    });
    const { runOn, reconfigure, daemon, mail } = await start(teams('all', 'all'));
    mail.mode = 'fail';
    await runOn(BAD);
    await daemon.run('pay');
    mail.mode = 'up';
    await reconfigure(teams('ann', 'bob'));
    await daemon.pass('1m');
    await runOn(GOOD);
    await daemon.run('pay');
    const aboutPay = (name) =>
      mail.mails.filter(({ to }) => to.includes(`${name}@example.com`)).map(({ subject }) => subject.includes('pay'));
    expect([aboutPay('ann'), aboutPay('bob')]).toEqual([
      [false, false],
      [true, true],
    ]);
  });

  test.each(['before', 'after'])('gets both in place of a mistyped one, mended %s the recovery', async (when) => {
    const { runOn, reconfigure, heardBy, daemon, mail } = await start({ actions: { mail: mailTo('ann', 'bbo') } });
    mail.refuse = { 'bbo@example.com': 450 };
    await runOn(BAD);
    if (when === 'after') await runOn(GOOD);
    await reconfigure({ actions: { mail: mailTo('ann', 'bob') } });
    if (when === 'before') await runOn(GOOD);
    await daemon.pass('1m');
    expect([heardBy('ann'), heardBy('bob')]).toEqual([STORY, STORY]);
  });
});

describe("an owner's recovery, while the failure is on its way through another action", () => {
  const through = (mail) =>
    start({
      ...ownedBy('ann'),
      actions: { mail },
      task: { owner: 'finance', events: [{ do: 'mail', when: 'failed' }] },
    });

  test.each([
    ['tried again', mailTo('ann')],
    ['tried again for that address alone', mailTo('ann', 'bob')],
    ['waiting for others to join it', { ...mailTo('ann'), groupWait: '5m' }],
  ])('follows one that is %s', async (_, action) => {
    const { runOn, heardBy, daemon, mail } = await through(action);
    mail.refuse = { 'ann@example.com': 450 };
    await runOn(BAD);
    mail.refuse = {};
    await runOn(GOOD);
    await daemon.pass('10m');
    expect(heardBy('ann')).toEqual(STORY);
  });

  test('is left out if the next failure has overtaken it', async () => {
    const { runOn, heardBy, daemon, mail } = await through(mailTo('ann'));
    await runOn(BAD);
    mail.mode = 'fail';
    await runOn(GOOD);
    mail.mode = 'up';
    await runOn(BAD);
    await daemon.pass('10m');
    expect(heardBy('ann')).toEqual(['positive failed', 'positive failed']);
    await runOn(GOOD);
    expect(heardBy('ann').slice(1)).toEqual(STORY);
  });

  test('is left out once that is given up', async () => {
    const { runOn, heardBy, daemon, mail } = await through(mailTo('ann'));
    mail.refuse = { 'ann@example.com': 450 };
    await runOn(BAD);
    await runOn(GOOD);
    await daemon.pass('25h');
    mail.refuse = {};
    await daemon.pass('2h');
    expect([heardBy('ann'), (await daemon.get('/api/deliveries?state=held')).items]).toEqual([[], []]);
  });
});
