import { EMPTY, pipeline } from '../helpers/pipeline.js';
import { chartOf, clientOf } from '../helpers/project.js';
import { BAD, GOOD, scenario } from '../helpers/scenario.js';

const textOf = (html) =>
  html
    .replace(/<[^>]+>/g, ' ')
    .replaceAll('&quot;', '"')
    .replace(/\s+/g, ' ');
const sectionOf = (html, id) => textOf(new RegExp(`id="${id}">([^]*?)</section>`).exec(html)[1]);

/** 600 rows, of which those of one channel in one country fail. */
function orders(channel = 'kiosk', isBad = true) {
  const rows = Array.from({ length: 600 }, (_, id) => {
    const segment = [['web', 'store', channel][id % 3], ['Norway', 'Chile', 'Ghana', 'Nepal'][id % 4]];
    return `${id},${segment},${isBad && id % 12 === 2 ? -1 : 1}\n`;
  });
  return `id,channel,country,n\n${rows.join('')}`;
}

async function withCause(task = {}, root = {}, data = orders()) {
  const setUp = await scenario(({ hook }) => ({
    ...root,
    task: { key: 'id', ...task },
    actions: {
      hook: { type: 'webhook', url: hook.url },
      chat: { type: 'webhook', url: hook.url, format: 'slack' },
      log: { type: 'file', path: 'log.jsonl' },
    },
  }));
  const { daemon, mail, hook, project } = setUp;
  const run = await setUp.runOn(data);
  const { token } = await daemon.post('/api/tokens', { name: 'vera', role: 'viewer' });
  const viewer = clientOf(daemon.url, token);
  const paths = [
    '/incidents/1',
    '/incidents',
    '/',
    '/tasks/a',
    '/tasks/a/rules/positive',
    '/system/deliveries',
    '/api/deliveries',
    '/api/incidents/1',
    `/api/runs/${run.id}`,
    '/api/tasks/a/rules/positive/results',
  ];
  return {
    ...setUp,
    run,
    viewer,
    /** All that has left the daemon, or that a viewer can read. */
    told: async () =>
      JSON.stringify([mail.mails, hook.requests, project.read('log.jsonl'), await Promise.all(paths.map(viewer.page))]),
  };
}

describe("a segment's values", () => {
  test('are for stewards, and reach no message and no viewer', async () => {
    const { run, daemon, viewer, told, mail } = await withCause();
    expect(run.results[0].causes).toEqual([{ where: { channel: 'kiosk', country: 'Ghana' }, checked: 50, failed: 50 }]);
    expect(sectionOf(await daemon.page('/incidents/1'), 'causes')).toMatch(
      /"kiosk".* Of failing rows 100% \(50 of 50\) Of passing rows 0.0% \(0 of 550\)/,
    );
    expect(await told()).not.toMatch(/kiosk|Ghana/);
    expect(mail.mails[0].text).toMatch(
      /Where \w+ has one value and \w+ has one value, 50 of 50 rows fail, against 0 of the other 550/,
    );
    expect(sectionOf(await viewer.page('/incidents/1'), 'causes')).toContain('channel has one value');
  });

  test('do, for the columns under "segments", which may be named as fields', async () => {
    const { told, mail, viewer, run } = await withCause({ segments: 'outlet', bind: { outlet: 'Channel' } });
    expect(mail.mails[0].text).toContain('Where channel is "kiosk" and country has one value');
    expect((await viewer.get(`/api/runs/${run.id}`)).runs[0].results[0].causes).toMatchObject([
      { where: { channel: 'kiosk' }, withheld: ['country'] },
    ]);
    expect(await told()).not.toContain('Ghana');
  });

  test('do not, for a column that only has the name of a coarser field', async () => {
    const task = { segments: 'channel', bind: { channel: { sql: 'left("Channel", 1)' } } };
    expect(await (await withCause(task, {}, orders().replace('channel', 'Channel'))).told()).not.toContain('kiosk');
  });

  test('do for such a field, but not for its column if the SQL is broken, or came later', async () => {
    const coarse = (name) => ({ segments: 'channel', bind: { channel: { sql: `${name}(channel, 2)` } } });
    expect((await withCause(coarse('left'))).mail.mails[0].text).toContain('channel is "ki"');
    const { told, project, configWith, daemon } = await withCause(coarse('lefft'));
    project.write({ 'assay.yaml': configWith({ task: { key: 'id', ...coarse('left') } }) });
    await daemon.reload();
    expect(await told()).not.toContain('kiosk');
  });

  test('are masked if they are sensitive, whatever "segments" says', async () => {
    const { daemon, told } = await withCause({ segments: 'channel' }, { fields: { channel: { sensitive: true } } });
    expect((await told()) + (await daemon.everything())).not.toContain('kiosk');
  });

  test('are masked in a message if they are mail addresses', async () => {
    const { mail, hook } = await withCause({ segments: 'channel' }, {}, orders('ann@example.org'));
    expect(mail.mails[0].text).toContain('Where channel is "');
    expect(JSON.stringify([mail.mails, hook.requests])).not.toContain('ann@');
  });

  test('leave the store once their column becomes sensitive', async () => {
    const { daemon, project, configWith } = await withCause({ segments: 'channel' });
    expect(await daemon.everything()).toContain('kiosk');
    project.write({ 'assay.yaml': configWith({ task: { key: 'id' }, fields: { channel: { sensitive: true } } }) });
    await daemon.reload();
    expect(await daemon.everything()).not.toContain('kiosk');
  });

  test('stay text on the page and in the mail', async () => {
    const { daemon, mail } = await withCause({ segments: 'channel' }, {}, orders('<b>x</b>'));
    for (const html of [await daemon.page('/incidents/1'), mail.mails[0].html])
      expect([html.includes('&lt;b&gt;x'), html.includes('<b>x')]).toEqual([true, false]);
  });
});

test('the page keeps the causes and the chart after the end, and shows rows only to stewards and while it is open', async () => {
  const { daemon, viewer, runOn } = await withCause();
  const pages = async () => [await daemon.page('/incidents/1'), await viewer.page('/incidents/1')];
  await runOn(orders());
  expect((await pages()).map((html) => html.includes('<h2>Failing rows'))).toEqual([true, false]);
  await runOn(orders('kiosk', false));
  await runOn(orders('phone'));
  const [html] = await pages();
  expect([sectionOf(html, 'causes'), html.includes('<h2>Failing rows')]).toEqual([
    expect.stringContaining('kiosk'),
    false,
  ]);
  expect(chartOf(html).series[0].points.map(({ y }) => y)).toEqual([50, 50, 0, 50]);
});

test('it shows no cause of a window that has been mended', async () => {
  const { daemon, runOn } = await scenario(() => ({ task: { key: 'id', window: 'day' } }));
  const days = (isBad) =>
    `${orders('kiosk', isBad)
      .replace(/^(\d.*)$/gm, '$1,2027-03-10')
      .replace(',n', ',n,day')}9999,web,Chile,-1,2027-03-09\n`;
  await runOn(days(true));
  await daemon.pass('1d');
  await runOn(days(true));
  expect(sectionOf(await daemon.page('/incidents/1'), 'causes')).toMatch(/In 2027-03-10.*kiosk/);
  await runOn(days(false));
  expect(await daemon.page('/incidents/1')).not.toContain('kiosk');
});

test('it lists the changes of columns, the edits and the upstream runs just before, and no older ones', async () => {
  const { load, night, daemon, project, config } = await pipeline();
  await night();
  load('id,n,old\n1,5,x\n', ['revenue']);
  await night();
  await night();
  await night();
  load('id,n,extra\n1,5,x\n', ['orders']);
  load('id,n\n1,5\n', ['revenue']);
  config.tasks.revenue.rules[0].min = 6;
  project.write({ 'assay.yaml': config });
  await daemon.pass('1h');
  await daemon.reload();
  await night();
  const changes = sectionOf(await daemon.page('/incidents/1'), 'changes');
  for (const line of [
    'In revenue, old has gone',
    'In orders, extra is new',
    'revenue was changed in the config files',
    'Upstream run orders Pass',
  ])
    expect(changes).toContain(line);
  expect(changes).not.toContain('old is new');
});

test('an incident shows what it has affected, each of those what it is part of, and a task what is around it', async () => {
  const { load, night, daemon } = await pipeline();
  load(EMPTY, ['orders', 'revenue']);
  await night();
  expect(sectionOf(await daemon.page('/incidents/1'), 'affected')).toContain('revenue.csv has no rows');
  expect(textOf(await daemon.page('/incidents/2'))).toContain(
    'This is part of incident 1 , in orders: orders.csv has no rows',
  );
  expect(sectionOf(await daemon.page('/tasks/revenue'), 'lineage').trim()).toBe(
    'Dependencies Depends on orders Fail revenue Fail Feeds board Pass',
  );
  expect(sectionOf(await daemon.page('/tasks/orders'), 'lineage')).toContain('Feeds revenue Fail board Pass');
});

test('the page of a removed task, and of a lost source, still opens', async () => {
  const { daemon, runOn, project, configWith } = await scenario();
  await runOn(BAD);
  const tasks = { a: undefined, b: { source: 'gone', table: 'b' } };
  const sources = { gone: { type: 'postgres', url: 'postgres://nobody@127.0.0.1:1/none' } };
  project.write({ 'assay.yaml': configWith({ tasks, sources }), 'a.csv': GOOD });
  await daemon.reload();
  await daemon.run('b');
  expect(textOf(await daemon.page('/incidents/1'))).toMatch(/1 of 2 rows has n below 0 Retired/);
  expect(textOf(await daemon.page('/incidents/2'))).toMatch(/Cannot reach source "gone"/);
});
