import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { parse } from 'yaml';
import { RULE_KINDS } from '../../src/rules/index.js';
import { openBrowser, signIn } from '../helpers/browser.js';
import { daemonOn, PASSWORD } from '../helpers/daemon.js';
import { FILES, Project } from '../helpers/project.js';

const DEFAULTS = { allowEmpty: true, events: ['log'], schedule: '0 3 * * *' };
let daemon, page;

beforeAll(async () => {
  const project = new Project({
    'assay.yaml': { sources: FILES, defaults: DEFAULTS, actions: { log: { type: 'file', path: 'log.jsonl' } } },
    'people.csv': 'id,country,zip,email\n1,CZ,11000,a@example.com\n',
    'places.csv': 'zip,country\n11000,CZ\n',
  });
  daemon = await daemonOn(project, { adminPassword: PASSWORD });
  ({ page } = await openBrowser({ javaScriptEnabled: false }));
  page.setDefaultTimeout(30_000);
  await page.goto(daemon.url);
  await signIn(page, 'admin', PASSWORD);
  await save('tasks/people', { source: 'data', table: 'people.csv' });
  await daemon.run('people');
});

const read = (path) => daemon.get(`/api/definitions/${path}`);
const save = (path, body, more = {}) => daemon.put(`/api/definitions/${path}`, { body, ...more });
const open = (path, on = page) => on.goto(`${daemon.url}/definitions/${path.replace('/', '/item/')}`);
const press = (name, on = page) => on.getByRole('button', { name, exact: true }).click();
const box = (name) => page.locator(`[name="${name}"]:not([type=hidden])`);
const alert = () => page.getByRole('alert').last().innerText();

describe('a form changes only what was edited', () => {
  test('fields stay in their order, also when one is added', async () => {
    const body = {
      kind: 'reference',
      fields: ['zip', 'country'],
      in: { table: 'places.csv', columns: ['zip', 'country'] },
    };
    await save('rules/placed', body, { addTo: 'people' });
    await open('rules/placed');
    await box('o.description').fill('A real place');
    await press('Save');
    expect((await read('rules/placed')).body).toEqual({ ...body, description: 'A real place' });

    await save('tasks/keyed', { source: 'data', table: 'people.csv', key: ['zip', 'id'] });
    await open('tasks/keyed');
    await page.getByLabel('Key 3').fill('country');
    await press('Save');
    expect((await read('tasks/keyed')).body.key).toEqual(['zip', 'id', 'country']);
  });

  test('an override of the defaults stays, and one can be made', async () => {
    const plain = { source: 'data', table: 'people.csv' };
    await save('tasks/strict', { ...plain, allowEmpty: false, events: [] });
    await open('tasks/strict');
    await box('o.owner').fill('tax');
    await press('Save');
    expect((await read('tasks/strict')).body).toEqual({ ...plain, allowEmpty: false, events: [], owner: 'tax' });

    await save('tasks/usual', plain);
    await open('tasks/usual');
    await box('o.allowEmpty').uncheck();
    await box('o.events.0.do').selectOption('');
    await box('o.schedule').selectOption('');
    await press('Save');
    expect((await read('tasks/usual')).body).toEqual({ ...plain, allowEmpty: false, events: [], schedule: null });
    expect((await daemon.get('/api/tasks?task=usual')).items[0].schedule).toBe('On demand');
  });

  test('a binding becomes a part, and a wrong part is pointed out', async () => {
    await save('tasks/parted', { source: 'data', table: 'people.csv', bind: { domain: 'email' } });
    await open('tasks/parted');
    await page.getByText('Or a part of a field').first().click();
    await box('o.bind.0.value.column').fill('');
    await box('o.bind.0.value.part').fill('domian');
    await box('o.bind.0.value.of').fill('email');
    await box('o.bind.0.value.as').selectOption('email');
    await press('Save');
    expect(await page.locator('main').innerText()).toContain('Did you mean "domain"?');
    await box('o.bind.0.value.part').fill('domain');
    await press('Save');
    expect((await read('tasks/parted')).body.bind).toEqual({ domain: { part: 'domain', of: 'email', as: 'email' } });
  });

  test('a new task inherits what its form shows', async () => {
    await page.goto(`${daemon.url}/definitions/tasks/new?source=data&table=people.csv&name=fresh`);
    await press('Save');
    expect((await read('tasks/fresh')).body).toEqual({ source: 'data', table: 'people.csv' });
  });

  test('for generated definitions of every kind: untouched, it adds no version, and else only the edit', async () => {
    const text = fc
      .stringMatching(/^[a-z"'<&]{1,4}$/)
      .chain((word) => fc.constantFrom(word, ` ${word} `, `\n${word}\n\n${word}`, `${word}\r\n${word}`, '007', 'ü, ß'));
    const field = fc.constantFrom('zip', 'id', 'country');
    const fields = fc.oneof(field, fc.uniqueArray(field, { maxLength: 3 }));
    const some = (options) => fc.record(options, { requiredKeys: [], noNullPrototype: true });
    const maybeNull = (value) => fc.option(value, { freq: 6 });
    const bind = fc.dictionary(
      fc.constantFrom('b', 'a', '7'),
      fc.oneof(
        field,
        some({}).map(() => ({ column: 'id' })),
        fc.constant({ sql: 'id +\n 1' }),
        fc.constant({ part: 2, of: 'zip', as: 'list', separator: ' ' }),
        fc.constant({ part: 'a b', of: 'zip', as: 'pairs', separator: '\n', equals: '\t' }),
      ),
      { noNullPrototype: true },
    );
    const ofRules = some({
      description: maybeNull(text),
      severity: fc.constantFrom('fail', 'warn'),
      enabled: fc.constantFrom(true, false, 'true'),
      bind,
      was: fc.constant('old'),
    });
    const examples = [...readFileSync('docs/rules.md', 'utf8').matchAll(/```yaml\n([^]*?)```/g)].map(([, yaml]) =>
      parse(yaml),
    );
    expect(new Set(examples.map(({ kind }) => kind)).size).toBe(RULE_KINDS.length);
    const withRules = fc.shuffledSubarray([
      'placed',
      { name: 'own', kind: 'required', field: 'id' },
      { use: 'placed', name: 'again' },
    ]);
    const events = fc.oneof(
      fc.constant('log'),
      fc.array(
        fc.oneof(
          fc.constant('log'),
          fc.record({ do: fc.constant('log'), when: fc.shuffledSubarray(['run', 'failed', 'warned']) }),
        ),
        { maxLength: 2 },
      ),
    );
    const generators = [
      ...examples.map((example) => ['rules', 1, ofRules.map((more) => ({ ...more, ...example }))]),
      ['rules', 2, ofRules.map((more) => ({ use: 'placed', failAbove: 3, ...more }))],
      [
        'rules',
        3,
        fc
          .array(fc.oneof(text, fc.constantFrom(1, true, '', 1.5)), { minLength: 1 })
          .map((allowed) => ({ kind: 'values', each: 'zip', allowed })),
      ],
      [
        'tasks',
        10,
        some({
          ...{
            key: fields,
            tags: fields,
            description: text,
            bind,
            rules: withRules,
            events,
            allowEmpty: fc.boolean(),
            enabled: fc.boolean(),
          },
          ...{
            schedule: maybeNull(fc.constantFrom('0 3 * * *', '7 7 * * 2')),
            retryAfter: fc.constantFrom([], ['8s', '2s'], '1s'),
            openAfter: fc.constantFrom(1, '2'),
            delimiter: fc.constantFrom('\t', ';'),
          },
          window: fc.oneof(field, fc.record({ size: fc.constant('day'), field, lookback: fc.nat(2) })),
        }).map((more) => ({ ...more, source: 'data', table: 'other.csv' })),
      ],
      [
        'fields',
        3,
        some({ sensitive: fc.constant(false), missing: fc.oneof(text, fc.array(text)), type: fc.constant('text') }),
      ],
      ['metrics', 2, text.map((description) => ({ description, sql: '\nsum({id})\n' }))],
      ['fieldSets', 2, fc.uniqueArray(field, { minLength: 1 })],
      ['ruleSets', 2, withRules],
    ];
    let count = 0;
    for (const [section, numRuns, generator] of generators)
      for (const body of fc.sample(fc.noBias(generator), { seed: Number(process.env.SEED ?? 17) + count, numRuns })) {
        const path = `${section}/generated${count++}`;
        const saved = await save(path, body);
        await open(path);
        await press('Save');
        expect([await page.getByRole('status').first().innerText(), await read(path)]).toEqual([
          `Saved "generated${count - 1}".`,
          saved,
        ]);
        if (Array.isArray(body) || body.use) continue;
        await open(path);
        await box('o.description').fill('Edited');
        await press('Save');
        expect((await read(path)).body).toEqual({ ...saved.body, description: 'Edited' });
      }
  }, 900_000);
});

describe('work is kept', () => {
  const small = { kind: 'range', field: 'id', max: 5 };

  test('when another person renames the rule meanwhile', async () => {
    await save('rules/first', small);
    await open('rules/first');
    await box('o.max').fill('6');
    await save('rules/second', small, { was: 'first', basedOn: 1 });
    await press('Save');
    expect([await alert(), await box('o.max').inputValue()]).toEqual([
      expect.stringContaining('has changed "second"'),
      '6',
    ]);
    await press('Save');
    expect((await read('rules/second')).body.max).toBe('6');
  });

  test('or deletes it', async () => {
    await save('rules/doomed', small);
    await open('rules/doomed');
    await box('o.max').fill('6');
    await daemon.send('DELETE', '/api/definitions/rules/doomed?basedOn=1');
    await press('Save');
    expect(await alert()).toContain('has deleted "doomed"');
    await press('Save');
    expect((await read('rules/doomed')).body).toEqual({ ...small, max: '6' });
  });

  test('when Save is sent twice, also with a new name', async () => {
    await save('rules/twice', small);
    await open('rules/twice');
    await box('name').fill('thrice');
    await box('o.max').fill('6');
    const [request] = await Promise.all([page.waitForRequest(/save$/), press('Save')]);
    expect([
      (await page.request.fetch(request, { maxRedirects: 0 })).status(),
      (await read('rules/thrice')).version,
    ]).toEqual([303, 2]);
  });
});

test('a column that the table does not have gets a warning with the nearest name, and can be saved all the same', async () => {
  await page.goto(`${daemon.url}/definitions/rules/new?kind=required&task=people`);
  await box('name').fill('mailed');
  await box('o.field').fill('emial');
  await press('Save');
  expect(await page.locator('label:has([name="o.field"])').innerText()).toContain(
    'people.csv has no column "emial". Did you mean "email"?',
  );
  await expect(read('rules/mailed')).rejects.toThrow('404');
  await press('Save');
  expect((await read('rules/mailed')).body.field).toBe('emial');
});

test('a steward is not offered what needs SQL, and is told why', async () => {
  await save('rules/written', { kind: 'required', field: 'id', where: 'id > 0' });
  const { link } = await daemon.post('/api/users', { name: 'stella', role: 'steward' });
  const { page: own } = await openBrowser();
  await own.goto(new URL(new URL(link, daemon.url).pathname, daemon.url).href);
  await own
    .getByLabel(/password/i)
    .first()
    .fill(PASSWORD);
  await own.keyboard.press('Enter');
  await own.getByRole('navigation', { name: 'Main' }).waitFor();
  await own.goto(`${daemon.url}/definitions/rules/new?kind=expression`);
  expect(await own.getByRole('status').innerText()).toContain('only an admin');
  expect(
    await Promise.all(['expression', 'range'].map((name) => own.getByRole('link', { name, exact: true }).count())),
  ).toEqual([0, 1]);
  await open('rules/written', own);
  expect([
    await own.getByRole('link', { name: 'Copy' }).count(),
    await own.getByText('only an admin can copy').count(),
  ]).toEqual([0, 1]);
  await own.locator('[name="o.description"]').fill('Kept');
  await press('Save', own);
  expect((await read('rules/written')).body).toMatchObject({ description: 'Kept', where: 'id > 0' });
});

test('the task form lists only its own rules and suggests the rest, speaks of schedules, and puts an error beside its control', async () => {
  await save('rules/spare', { kind: 'required', field: 'id' });
  await save('tasks/form', { source: 'data', table: 'people.csv', rules: ['placed'], events: [] });
  await open('tasks/form');
  expect([await box('o.rules').count(), await page.locator('datalist#rules option[value="spare"]').count()]).toEqual([
    1, 1,
  ]);
  expect(await page.locator('label:has([name="o.schedule"])').innerText()).toMatch(
    /At 03:00, every day[^]*Next: Thu 11 Mar, 03:00; Fri 12 Mar/,
  );
  await page.getByLabel('Add 1').fill('spare');
  await box('o.schedule.cron').fill('every night');
  await page.getByText('Events', { exact: false }).first().click();
  await page.locator('[name="o.events.0.when"][value="failed"]').check();
  await press('Save');
  expect(await page.locator('label:has([name="o.events.0.do"]) .fault').innerText()).toContain('Do is needed.');
  expect(await page.locator('label:has([name="o.schedule"]) .fault').innerText()).toContain(
    'Schedule must have five fields',
  );
  expect(await page.locator('main').innerText()).not.toMatch(/tasks\.form|events\[0\]/);

  await box('o.events.0.do').selectOption('log');
  await box('o.schedule').selectOption({ label: 'Every hour' });
  await press('Save');
  expect((await read('tasks/form')).body).toMatchObject({
    rules: ['placed', 'spare'],
    schedule: '0 * * * *',
    events: [{ do: 'log', when: ['failed'] }],
  });
});

test('a change of many says what it will do, and does only that', async () => {
  const rule = { kind: 'required', field: 'id' };
  for (const name of ['bulk1', 'bulk2']) await save(`rules/${name}`, rule);
  await page.goto(`${daemon.url}/definitions?section=rules&q=bulk`);
  for (const name of ['bulk1', 'bulk2']) await page.getByLabel(name).check();
  await press('Disable');
  expect([await page.locator('.diff.added').count(), (await read('rules/bulk1')).version]).toEqual([2, 1]);
  await save('rules/bulk2', { ...rule, field: 'zip' }, { basedOn: 1 });
  await press('Change 2 rules');
  expect([await alert(), (await read('rules/bulk1')).version]).toEqual([
    expect.stringContaining('Someone has changed'),
    1,
  ]);
  await press('Change 2 rules');
  expect((await read('rules/bulk2')).body).toEqual({ ...rule, field: 'zip', enabled: false });
});
