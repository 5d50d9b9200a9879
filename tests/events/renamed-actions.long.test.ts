import { loadConfig } from '../../src/definitions/bind/load-config.js';
import { named, Project } from '../helpers/project.js';
import { BAD, GOOD, POSITIVE, scenario } from '../helpers/scenario.js';

/** A failure whose delivery to the action `old` is waiting. */
async function stranded() {
  const scene = await scenario(({ hook }) => ({
    actions: { old: { type: 'webhook', url: hook.url } },
    task: { events: ['old'] },
  }));
  const { hook, project, daemon, runOn, configWith } = scene;
  hook.answer = 503;
  await runOn(BAD);
  hook.answer = 200;
  const [{ id }] = await daemon.sql('select id from deliveries');
  async function replaceWith(fresh = {}, others = {}) {
    const actions = { fresh: { type: 'webhook', url: hook.url, ...fresh }, ...others };
    project.write({ 'assay.yaml': configWith({ actions, task: { events: ['fresh'] } }) });
    await daemon.reload();
  }
  const heard = () => hook.requests.map(({ body }) => JSON.parse(body)).map(({ fired }) => fired.join());
  return { ...scene, id, replaceWith, heard };
}

test('a renamed action gets the waiting failure and then the recovery, under the same id', async () => {
  const { hook, daemon, runOn, id, replaceWith, heard } = await stranded();
  await replaceWith({ was: 'old' });
  await runOn(GOOD);
  await daemon.pass('1m');
  expect(heard()).toEqual(['failed', 'resolved']);
  expect(hook.requests[0]!.headers['idempotency-key']).toBe(id);
});

test('"was" can be removed while the incident is still open', async () => {
  const { daemon, runOn, replaceWith, heard } = await stranded();
  await replaceWith({ was: 'old' });
  await daemon.pass('1m');
  await replaceWith();
  expect(await daemon.sql('select told from incidents')).toEqual([{ told: ['fresh'] }]);
  await runOn(GOOD);
  expect(heard()).toEqual(['failed', 'resolved']);
});

test('a name that is still in use keeps its deliveries, and a former name has one heir', async () => {
  const { hook, daemon, replaceWith } = await stranded();
  await replaceWith({ was: 'old' }, { old: { type: 'webhook', url: `${hook.url}/old` } });
  await daemon.pass('1m');
  expect(hook.requests.map(({ path }) => path)).toEqual(['/old']);
  const action = { type: 'webhook', url: hook.url, was: 'old' };
  await expect(
    loadConfig(new Project({ 'assay.yaml': { actions: { a: action, b: action } } }).configPath),
  ).rejects.toThrow(/actions.b.was is also the former name of "a"/);
});

test('a stranded delivery goes through another action by the API, which then hears the recovery', async () => {
  const { daemon, runOn, id, replaceWith, heard } = await stranded();
  await replaceWith({}, { rows: { type: 'file', path: 'rows.csv', records: 'failing' } });
  await daemon.pass('25h');
  expect((await daemon.get('/api/deliveries')).items).toMatchObject([
    { state: 'dead', error: expect.stringContaining('"was: old"'), alternatives: ['mail', 'fresh'] },
  ]);
  const through = (action) => daemon.post(`/api/deliveries/${id}/replay`, { action });
  await expect(through('rows')).rejects.toThrow(/writes data rows/);
  await expect(through('nobody')).rejects.toThrow(/404: There is no action/);
  await through('fresh');
  await runOn(GOOD);
  expect(heard()).toEqual(['failed', 'resolved']);
  await expect(through('mail')).rejects.toThrow(/404/);
});

test('one that is sent from the page after its incident has closed says so', async () => {
  const { mail, daemon, runOn, id, replaceWith } = await stranded();
  await replaceWith();
  await runOn(GOOD);
  expect(await daemon.page('/system/deliveries')).toMatch(/Send through another action[^]*<option value="mail">/);
  await daemon.send('POST', `/system/deliveries/${id}/replay`, { action: 'mail' });
  await daemon.settle();
  expect(mail.mails).toMatchObject([
    {
      subject: '[Assay] a: 1 of 2 rows has n below 0 (positive failed)',
      text: expect.stringContaining('It has since been resolved'),
    },
  ]);
});

test('a command that takes a delivery over starts at most once', async () => {
  const { daemon, id, replaceWith } = await stranded();
  await replaceWith({}, { job: { type: 'command', run: [process.execPath, '-e', 'process.exit(1)'] } });
  await daemon.post(`/api/deliveries/${id}/replay`, { action: 'job' });
  await daemon.pass('1m');
  expect(await daemon.sql('select action, state from deliveries')).toEqual([{ action: 'job', state: 'dead' }]);
});

test('a webhook that takes the place of a command is tried again', async () => {
  const { hook, project, daemon, runOn, configWith } = await scenario(() => ({
    actions: { old: { type: 'command', run: ['./missing'] } },
    task: { events: ['old'] },
  }));
  await runOn(BAD);
  hook.answer = 503;
  project.write({ 'assay.yaml': configWith({ actions: { fresh: { type: 'webhook', url: hook.url, was: 'old' } } }) });
  await daemon.reload();
  await daemon.pass('1m');
  expect(await daemon.sql('select action, state from deliveries')).toEqual([{ action: 'fresh', state: 'queued' }]);
});

test('a command that takes the place and the name of a webhook starts at most once', async () => {
  const { daemon, replaceWith } = await stranded();
  await replaceWith({}, { old: { type: 'command', run: [process.execPath, '-e', 'process.exit(1)'] } });
  await daemon.pass('1m');
  expect(await daemon.sql('select action, state from deliveries')).toEqual([{ action: 'old', state: 'dead' }]);
});

test.each(['a', 'b'])('a mail that a run of %s has joined cannot become the rows of one run', async (task) => {
  const { daemon, runOn } = await scenario(() => ({
    actions: {
      mail: { type: 'email', to: 'team@example.com', groupWait: '5m' },
      log: { type: 'file', path: '{task}.jsonl' },
    },
    task: { events: ['mail'] },
    tasks: { b: { source: 'data', table: 'a.csv', rules: named(POSITIVE), events: ['mail'] } },
  }));
  await runOn(BAD);
  const alternatives = async () => (await daemon.get('/api/deliveries')).items.flatMap((one) => one.alternatives);
  expect(await alternatives()).toEqual(['log']);
  await daemon.pass('1m');
  await (task === 'a' ? runOn(GOOD) : daemon.run(task));
  expect(await alternatives()).toEqual([]);
  const [{ id }] = await daemon.sql('select id from deliveries');
  await expect(daemon.post(`/api/deliveries/${id}/replay`, { action: 'log' })).rejects.toThrow(/several runs/);
});
