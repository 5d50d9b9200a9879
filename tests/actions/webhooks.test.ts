import { signature } from '../../src/actions/webhook/webhook.js';
import { BAD, GOOD, scenario } from '../helpers/scenario.js';

const hooked = (options, task = {}) =>
  scenario(({ hook }) => ({
    actions: { hook: { type: 'webhook', url: `${hook.url}/services/private-path?sig=private%2Dquery`, ...options } },
    task: { events: ['hook'], ...task },
  }));
const delivery = async (daemon) => (await daemon.get('/api/deliveries')).items[0];
const BY_GROUP = { rules: { sum: { kind: 'metric', metric: 'sum', field: 'n', min: 0, groupBy: 'g' } } };
const groups = (count, label, n: (index: number) => number) =>
  `g,n\n${Array.from({ length: count }, (_, index) => `${label}${1000 + index},${n(index)}\n`).join('')}`;

test('a Teams failure inside a 200 is tried again, or given up, by the status in it', async () => {
  const { hook, daemon, runOn } = await hooked({ format: 'teams' });
  const failure = (status) =>
    `Webhook message delivery failed with error: Microsoft Teams endpoint returned HTTP error ${status}`;
  hook.says = failure(429);
  await runOn(BAD);
  expect(await delivery(daemon)).toMatchObject({ state: 'queued', error: expect.stringContaining('answered 429') });
  hook.says = '1';
  await daemon.pass('10s');
  expect(await delivery(daemon)).toMatchObject({ state: 'sent', attempts: 2 });
  hook.says = failure(413);
  await runOn(GOOD);
  expect(await delivery(daemon)).toMatchObject({ state: 'dead', attempts: 1 });
});

test('Retry-After is kept to, a reason shows without the secrets in it, and an archived channel is given up', async () => {
  const { hook, daemon, runOn } = await hooked({ format: 'slack', headers: { Authorization: 'Bearer private-token' } });
  const says = 'Slow down, private-token at /services/private-path?sig=private-query';
  Object.assign(hook, { answer: 429, says, headers: { 'retry-after': '120' } });
  await runOn(BAD);
  await daemon.pass('119s');
  expect(hook.calls).toBe(1);
  expect((await delivery(daemon)).error).toContain('answered 429: Slow down');
  expect((await daemon.everything()) + daemon.logs).not.toContain('private');

  Object.assign(hook, { answer: 410, says: 'channel_is_archived' });
  await daemon.pass('1s');
  expect(await daemon.page('/')).toMatch(/hook: 1 delivery given up[^]*answered 410: channel_is_archived/);
});

test.each(['teams', 'slack'])('a %s message in Japanese is cut by bytes, and counts the rest', async (format) => {
  const rule = { ...BY_GROUP.rules.sum, description: '売上の合計は負になりません。'.repeat(50) };
  const { hook, runOn } = await hooked({ format }, { rules: { sum: rule } });
  await runOn(groups(30, '東京', () => -1));
  const { body } = hook.requests[0]!;
  const shown = body.match(/\]: failed/g)!.length;
  expect(Buffer.byteLength(body)).toBeLessThanOrEqual(26_000);
  expect(Buffer.byteLength(body)).toBeGreaterThan(22_000);
  expect(body).toContain(`And ${30 - shown} more.`);
});

test('a JSON body keeps to its limit, counts what is cut, and keeps a failure among recoveries', async () => {
  const { hook, runOn } = await hooked({}, BY_GROUP);
  await runOn(groups(400, 'shop', (index) => (index < 399 ? -1 : 1)));
  await runOn(groups(400, 'shop', (index) => (index < 399 ? 1 : -1)));
  await runOn(groups(400, 'shop', () => 1));
  for (const { body } of hook.requests) expect(Buffer.byteLength(body)).toBeLessThanOrEqual(100_000);
  const [first, second, third] = hook.requests.map(({ body }) => JSON.parse(body));
  expect(first.events.length).toBeGreaterThan(150);
  expect(first.omitted).toEqual({ events: 399 - first.events.length, results: 399 });
  expect(second.events.filter(({ event }) => event === 'failed')).toMatchObject([{ group: 'shop1399' }]);
  expect([third.events.length, third.results.length, third.omitted]).toEqual([1, 1, undefined]);
});

test('a signature matches the Standard Webhooks test vector, and a plain secret its whsec_ form', () => {
  const content = 'msg_p5jXN8AQM9LWM0D4loKWxJek.1614265330.{"test": 2432232314}';
  expect(signature('whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw', content)).toBe(
    'v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=',
  );
  expect(signature('secret', content)).toBe(signature('whsec_c2VjcmV0', content));
});
