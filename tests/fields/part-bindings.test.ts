import { loadConfig } from '../../src/definitions/bind/load-config.js';
import { measureOfCheck } from '../../src/definitions/measure.js';
import { daemonOn } from '../helpers/daemon.js';
import { projectOn } from '../helpers/files.js';
import { boundValues } from '../helpers/parts.js';
import { byRule, clientOf, FILES, named, Project, verdicts } from '../helpers/project.js';
import { tokenClient } from '../helpers/teams.js';

const DATA = { 't.csv': 'id,who,note\n1,Ann Qzlee,a\n2,Bob Qzmay,b\n' };
const SURNAME = { part: 'family', of: 'who', as: 'name' };
const SHORT = { short: { kind: 'length', field: 'surname', max: 1 } };

test.each([
  [{ ...SURNAME, part: 'famly' }, 'cannot be the part "famly" of a name. Did you mean "family"?'],
  [{ ...SURNAME, of: undefined }, 'needs "of"'],
  [{ ...SURNAME, as: undefined }, 'needs "as". What that field holds: name, address, email, phone, json, pairs'],
  [{ ...SURNAME, column: 'who' }, 'needs only one of: column, sql, part'],
  [{ ...SURNAME, country: 'CZ' }, 'has "country", which does not apply to a name'],
  [{ column: 'who', as: 'name' }, 'has "as", which goes with "part"'],
  [{ part: 0, of: 'who', as: 'list' }, 'Give a position from 1 to 50'],
  [{ part: 1, of: 'who', as: 'list', separator: '::' }, 'must be one character'],
  [{ part: 'a..b', of: 'who', as: 'json' }, 'Write a path such as'],
  [{ part: 'a[999]', of: 'who', as: 'json' }, 'positions up to 50'],
  [{ part: 'a=b', of: 'who', as: 'pairs' }, 'A key has no ; or = in it'],
])('the binding %j is refused', async (surname, message) => {
  await expect(loadConfig(projectOn(DATA, { bind: { surname } }).configPath)).rejects.toThrow(message);
});

test('a part of what is not there is an error of its rule', async () => {
  const chain = [1, 2, 3, 4].map((link) => [
    `p${link}`,
    { part: 1, of: link > 1 ? `p${link - 1}` : 'who', as: 'list' },
  ]);
  const bind = {
    ...Object.fromEntries(chain),
    lost: { ...SURNAME, of: 'woh' },
    round: { ...SURNAME, of: 'about' },
    about: { ...SURNAME, of: 'round' },
    phone: { part: 'e164', of: 'who', as: 'phone', country: 'UK' },
  };
  const rules = ['p3', 'p4', 'lost', 'round', 'phone'].map((field) => [field, { kind: 'required', field }]);
  expect(verdicts(await projectOn(DATA, { bind, rules: Object.fromEntries(rules) }).evaluate())).toEqual({
    p3: 'pass 0/2',
    p4: expect.stringContaining('more than 3 times over'),
    lost: expect.stringContaining('There is no column "woh". The nearest are: who'),
    round: expect.stringContaining('There is no column "round"'),
    phone: expect.stringContaining('no phone numbers for the "country" UK'),
  });
});

test("a file's own objects and lists are read as JSON", async () => {
  const bind = {
    colour: { part: 'colour', of: 'attributes', as: 'json' },
    sku: { part: 'items[1].sku', of: 'attributes', as: 'json' },
    last: { part: -1, of: 'tags', as: 'list' },
    first: { part: -2, of: 'tags', as: 'list' },
  };
  const lines =
    '{"id": 1, "attributes": {"colour": "it\'s, red", "items": [{"sku": "A"}, {"sku": "B"}]}, "tags": ["a,b", "c"]}\n{"id": 2, "tags": []}\n';
  expect(await boundValues(projectOn({ 't.jsonl': lines }, { bind }))).toEqual([
    "it's, red | B | c | a,b",
    ' |  |  | ',
  ]);
});

test('a key and an output have the part alone, and nothing of a value that cannot be taken apart', async () => {
  const out = { type: 'file', path: 'out.csv', records: 'all', columns: { id: 'id', surname: 'surname' } };
  const task = {
    key: 'surname',
    bind: { surname: SURNAME },
    rules: { big: { kind: 'range', field: 'id', min: 9 } },
    events: [{ do: 'out', when: 'run' }],
  };
  const project = projectOn({ 't.csv': 'id,who\n1,Ann Lee\n2,Qz & Co\n' }, task, { actions: { out } });
  const daemon = await daemonOn(project);
  expect(byRule(await daemon.run('t')).big.failed).toBe(2);
  const stored = await daemon.everything();
  expect([stored.includes('Lee'), stored.includes('Qz & Co')]).toEqual([true, false]);
  expect(project.lines('out.csv').map((line) => line.trim())).toEqual(['id,surname', '1,Lee', '2,']);
});

test('a change to a part, or to what it is taken from, changes what a check measures', async () => {
  const binds = [
    { surname: SURNAME },
    { surname: { ...SURNAME, part: 'given' } },
    { surname: { ...SURNAME, of: 'note' } },
    { surname: SURNAME, who: 'note' },
    { surname: SURNAME, other: { ...SURNAME, part: 'title' } },
  ];
  const measures = await Promise.all(
    binds.map(async (bind) => {
      const task = (await loadConfig(projectOn(DATA, { bind, rules: SHORT }).configPath)).tasks.get('t');
      return measureOfCheck(task.checks[0], task);
    }),
  );
  expect(measures.map((one) => measures.indexOf(one))).toEqual([0, 1, 2, 3, 0]);
});

test('a steward binds a part, which watches its column, and leaves the store when that becomes sensitive', async () => {
  const daemon = await daemonOn(projectOn({ 'u.csv': 'id\n1\n', ...DATA }, {}));
  const steward = clientOf(daemon.url, (await daemon.post('/api/tokens', { name: 's', role: 'steward' })).token);
  const rules = [
    { name: 'short', ...SHORT.short },
    { name: 'grouped', kind: 'range', field: 'id', min: 9, groupBy: ['surname'] },
  ];
  const body = { source: 'data', table: 't.csv', key: 'id', bind: { surname: SURNAME }, rules };
  await steward.put('/api/definitions/tasks/mine', { body });
  expect(byRule(await daemon.run('mine')).short).toMatchObject({ failed: 2, columns: ['who'] });
  await daemon.post('/api/tasks/mine/profiles');
  expect(await steward.page('/coverage')).toContain('No rule reads 1 column of');
  expect(await daemon.everything()).toContain('Qzlee');

  await daemon.put('/api/definitions/fields/who', { body: { sensitive: true } });
  await daemon.pass('1m');
  expect(await daemon.everything()).not.toMatch(/Qzlee|Qzmay/);
});

test("a steward's part shows nothing of a sensitive column, or of another team's table", async () => {
  const on = (table, more) => ({ source: 'data', table, key: 'id', rules: named(SHORT), ...more });
  const project = new Project({
    't.csv': 'id,who,mail,note\n1,Ann Qzlee,qza@qz.cz,Ann Open\n2,Qz & Co,qzb,\n',
    'pay.csv': 'id,who\n1,Bob Qzmay\n',
    'assay.yaml': {
      sources: FILES,
      owners: { hr: { groups: ['hr'] }, sales: { groups: ['sales'] } },
      fields: { person: { sensitive: true }, login: { sensitive: true } },
      tasks: {
        t: on('t.csv', {
          bind: { surname: SURNAME, person: 'who', login: { part: 'local', of: 'mail', as: 'email' } },
        }),
        pay: on('pay.csv', { owner: 'hr', bind: { surname: SURNAME } }),
      },
    },
  });
  const sales = await tokenClient(await daemonOn(project), 'sales', 'steward', ['sales']);
  const tried = (table, bind, rules: object = SHORT) =>
    sales.answer('POST', '/api/definitions/tasks/draft/try', { body: on(table, { bind, rules: named(rules) }) });

  expect(await tried('t.csv', { surname: { ...SURNAME, of: 'note' } })).toContain('Open');
  for (const bind of [
    { surname: SURNAME },
    { surname: { ...SURNAME, of: 'other' }, other: 'who' },
    { surname: { ...SURNAME, of: 'item' }, item: { part: 1, of: 'who', as: 'list' } },
    { surname: { part: 'domain', of: 'mail', as: 'email' }, login: 'note' },
  ])
    expect(await tried('t.csv', bind)).toMatch(/^20(?![^]*qz)[^]*"failed":2/i);

  const inPay = { table: 'pay.csv', column: 'surname', bind: { surname: SURNAME } };
  for (const answer of [
    await tried('pay.csv', { surname: SURNAME }),
    await tried('t.csv', {}, { known: { kind: 'reference', field: 'note', in: inPay, match: 'similar' } }),
  ])
    expect(answer).toMatch(/^(?![^]*Qz)[^]*kept to another team/);
});
