import { scenario } from '../helpers/scenario.js';

const visible = (html) =>
  html
    .replace(/<(pre|textarea|style)[^]*?<\/\1>/g, ' ')
    .replace(/<[^>]*?\b(?:title|aria-label|type="search" name="q" value)="([^"]*)"[^>]*>/g, ' $1 ')
    .replace(/<[^>]+>/g, ' ');

test('pages and mails speak plainly of events, states, hours, repeated keys and the score', async () => {
  const { daemon, runOn, mail, hook } = await scenario(({ hook }) => ({
    digest: { do: 'mail', schedule: '0 8 * * *' },
    actions: { hook: { type: 'webhook', url: hook.url } },
    task: {
      ...{
        key: 'id',
        window: { field: 'at', size: 'hour' },
        events: ['mail', { do: 'hook', when: ['failed', 'newViolations'] }],
      },
      rules: { positive: { kind: 'range', field: 'n', min: 0 }, once: { kind: 'unique', field: 'id' } },
    },
  }));
  const rows = (...ids) => `id,at,n\n${ids.map((id) => `${id},2027-03-10 04:30:00,-1\n`).join('')}`;
  hook.answer = 400;
  await daemon.maintain();
  await runOn(rows(1, 1));
  hook.answer = 500;
  await runOn(rows(1, 1, 2));
  await daemon.pass('1h');
  await daemon.run('a');
  for (const span of ['3h', '1d']) await daemon.pass(span).then(daemon.maintain);

  const paths = [
    '/',
    '/incidents',
    '/incidents/1',
    '/incidents/3',
    '/tasks/a',
    '/tasks/a/rules/positive',
    '/violations',
    '/improvement',
  ];
  const system = ['/system', '/system/deliveries', '/system/actions'];
  const answers = await Promise.all([...paths, ...system].map((path) => daemon.request(path)));
  expect(answers.map(({ status }) => status)).toEqual(answers.map(() => 200));
  const texts = [
    ...(await Promise.all(answers.map(async (one) => visible(await one.text())))),
    ...mail.mails.map(({ text }) => text),
  ];
  const jargon =
    /.{0,40}(\[object|newViolations|\bdead\b|\bqueued\b|\dT\d\d:|repeat one|\d: score|was [\d.]+ \d).{0,40}/g;
  expect(texts.join('\n').match(jargon)).toBeNull();
  expect(mail.mails.at(-1).text).toMatch(/Quality score [\d.]+[^]*1 day ago it was [\d.]+\./);
});
