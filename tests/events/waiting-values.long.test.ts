import { recorder } from '../helpers/receiver.js';
import { POSITIVE, scenario } from '../helpers/scenario.js';

const rows = Array.from(
  { length: 600 },
  (_, id) => `ticket-${id},${['web', 'store', 'kiosk'][id % 3]},${id % 3 === 2 ? -1 : 1}\n`,
);
const TASK = { key: 'id', segments: 'channel' };
const RENAMED = { ...TASK, rules: { above_zero: { ...POSITIVE.positive, was: 'positive' } } };
const sensitive = (field) => ({ fields: { [field]: { sensitive: true } } });

/** What a mail, a webhook and a command get, if the config changes in these ways while they wait. */
async function sentAfter(...changes) {
  let actions;
  const { runOn, mail, hook, project, daemon, configWith } = await scenario(({ hook }) => {
    actions = { hook: { type: 'webhook', url: hook.url }, job: { type: 'command', run: ['./missing'] } };
    return { task: TASK, actions };
  });
  [mail.mode, hook.answer] = ['fail', 503];
  await runOn(`id,channel,n\n${rows.join('')}`);
  [mail.mode, hook.answer, actions.job.run] = ['up', 200, recorder('job')];
  for (const change of changes) {
    project.write({ 'assay.yaml': configWith({ task: TASK, actions, ...change }) });
    await daemon.reload();
  }
  await daemon.pass('1m');
  return [mail.mails[0].text + mail.mails[0].html, hook.requests.at(-1).body, project.read('job')];
}

test('a segment that is still allowed goes out with its value', async () => {
  expect(await sentAfter({})).toEqual(Array(3).fill(expect.stringContaining('kiosk')));
});

test.each([
  ['is taken out of "segments"', [{ task: { key: 'id' } }]],
  ['becomes sensitive', [sensitive('channel')]],
  ['becomes sensitive after its rule was renamed', [{ task: RENAMED }, { task: RENAMED, ...sensitive('channel') }]],
])('one whose column %s does not', async (_, changes) => {
  for (const sent of await sentAfter(...changes)) expect(sent).toMatch(/^(?![^]*kiosk)[^]*200 of 600 rows/);
});

test('nor does a key that becomes sensitive after its rule was renamed', async () => {
  for (const sent of await sentAfter({ task: RENAMED }, { task: RENAMED, ...sensitive('id') }))
    expect(sent).not.toContain('ticket-');
});
