import { loadConfig } from '../../src/definitions/bind/load-config.js';
import { FILES, Project, verdicts } from '../helpers/project.js';

const faultsOf = (files) =>
  loadConfig(new Project(files).configPath).then(
    () => [],
    (error) => error.message.split('\n').map((line) => line.replace(/\S*project-\w+\//g, '')),
  );

test('every fault comes at once, with its file, line and mend', async () => {
  const faults = await faultsOf({
    'assay.yaml': `timezone: Prague
include: [more/*.yaml]
sources:
  shop: { type: postgress }
  other: { type: postgres, url: "\${NOT_SET_ANYWHERE}" }
tasks:
  orders:
    source: shops
    table: orders
    shedule: "0 2 * * *"
    schedule: "0 2 * *"
    rules:
      - amount_sane
      - amount_sain
      - { name: u, kind: uniqe, field: id }
      - { name: p, kind: pattern, field: id, match: "(" }
      - { name: m, kind: metric, metric: rowcount, min: 1 }
    events: [{ do: mail }]
`,
    'more/rules.yaml':
      'rules:\n  amount_sane:\n    kind: range\n    field: amount\n    minimum: 0\n  unused: { kind: required }\n',
  });
  expect(faults).toEqual([
    'assay.yaml:1: timezone must be a time zone such as Europe/Prague or UTC.',
    'assay.yaml:4: sources.shop.type names the unknown type "postgress". Did you mean "postgres"?',
    expect.stringMatching(/^assay.yaml:5: sources.other.url reads \$\{NOT_SET_ANYWHERE\}, which is not set/),
    'assay.yaml:8: tasks.orders.source names the unknown source "shops". Did you mean "shop"?',
    'assay.yaml:10: tasks.orders.shedule is not a known key. Did you mean "schedule"?',
    expect.stringMatching(/^assay.yaml:11: tasks.orders.schedule must have five fields/),
    'assay.yaml:14: tasks.orders.rules[1] names the unknown rule or rule set "amount_sain". Did you mean "amount_sane"?',
    'assay.yaml:15: tasks.orders.rules[2].kind names the unknown kind "uniqe". Did you mean "unique"?',
    expect.stringMatching(/^assay.yaml:16: tasks.orders.rules\[3\].match is not a usable regular expression/),
    'assay.yaml:17: tasks.orders.rules[4].metric names the unknown metric "rowcount". Did you mean "row_count"?',
    'assay.yaml:18: tasks.orders.events[0].do names the unknown action "mail". None is defined.',
    expect.stringMatching(/^more\/rules.yaml:5: rules.amount_sane.minimum is not a known key. Choose from: min/),
    'more/rules.yaml:6: rules.unused needs "field". The field to check.',
  ]);
});

test.each([
  ['a: [1', /^assay.yaml:1: .*Check the indentation/],
  ['rules:\n  r: { kind: pattern, field: a, match: "^\\d+$" }', /^assay.yaml:2: .*Use single quotes/],
  ['tasks: {}\ntasks: {}', /^assay.yaml:2: "tasks" stands twice/],
  ['- a', /must be a map/],
  ['include: gone.yaml', /There is no file "gone.yaml" to include/],
  ['ruleSets: { a: [b], b: [a] }', /goes in a circle/],
  ['rules: { r: { kind: range, field: a, min: 5, max: 1 } }', /lower bound above its upper/],
  ['rules: { r: { kind: range, field: a } }', /needs at least one of: min, max/],
  ['rules: { r: { kind: required, field: a, failAbove: -1 } }', /failAbove must be an amount/],
  ['rules: { r: { kind: expression, expect: {total} } }', /expect must be text. Put it in quotes/],
  ['rules: { r: { kind: freshness, field: a, maxAge: 2 } }', /maxAge must be a duration/],
  ['rules: { r: { kind: pattern, field: a, match: "(?=a)" } }', /lookahead/],
  ['rules: { r: 5 }', /rules.r must be a map/],
  ['fields: { d: { type: date, format: dd.mm.yyyy } }', /MM is the month/],
  ['actions: { m: { type: email, to: a@example.com } }', /needs smtp/],
  ['sources: { s: { type: files, path: . } }\ntasks: { t: { source: s } }', /needs one of: table, query/],
  ['sources: { s: { type: files, path: . } }\ntasks: { t: }', /tasks.t must be a map/],
])('%j is refused with its cause', async (text, message) => {
  expect(await faultsOf({ 'assay.yaml': text })).toContainEqual(expect.stringMatching(message));
});

test('a name may be defined in one file only', async () => {
  const rule = 'rules:\n  r: { kind: required, field: a }\n';
  expect(await faultsOf({ 'assay.yaml': `include: b.yaml\n${rule}`, 'b.yaml': rule.replace('a }', 'b }') })).toEqual([
    'b.yaml:2: rules.r is already defined at assay.yaml:3. Rename or remove one.',
  ]);
});

test('rule sets, each, use and bindings unfold into checks', async () => {
  const project = new Project({
    'orders.csv': 'net,tax,gross,zip,ship_zip\n1,1,2,A,A\n1,,3,A,X\n',
    'zips.csv': 'code\nA\n',
    'assay.yaml': {
      sources: FILES,
      fieldSets: { amounts: ['net', 'tax', 'total'] },
      rules: {
        present: { kind: 'required', each: 'amounts' },
        positive: { kind: 'expression', each: ['net', 'total'], expect: '{field} > 1' },
        known: { kind: 'reference', field: 'postcode', in: { table: 'zips.csv', column: 'code' } },
      },
      ruleSets: { invoice: ['present', 'positive'], all: ['invoice', 'known'] },
      tasks: {
        t: {
          source: 'data',
          table: 'orders.csv',
          bind: { total: 'gross', postcode: 'zip' },
          rules: [
            'all',
            'known',
            { name: 'ship', use: 'known', bind: { postcode: 'ship_zip' }, warnAbove: 0 },
            { kind: 'unique', field: 'zip' },
          ],
        },
      },
    },
  });
  expect(verdicts(await project.evaluate())).toEqual({
    'present.net': 'pass 0/2',
    'present.tax': 'fail 1/2',
    'present.total': 'pass 0/2',
    'positive.net': 'fail 2/2',
    'positive.total': 'pass 0/2',
    known: 'pass 0/2',
    ship: 'warn 1/2',
    unique_zip: 'fail 2/2',
  });
});

test('numbers in the config keep their spelling, and .env supplies variables', async () => {
  const project = new Project({
    '.env': 'TABLE_NAME=a.csv\n',
    'a.csv': 'code,n\n007,9007199254740993\n1.10,1\n7,1\n',
    'assay.yaml': `sources: { s: { type: files, path: "\${FOLDER_NOT_SET:-.}" } }
tasks:
  t:
    source: s
    table: \${TABLE_NAME}
    rules:
      - { name: code, kind: values, field: code, allowed: [007, 1.10] }
      - { name: n, kind: range, field: n, max: 9007199254740993 }
`,
  });
  expect(verdicts(await project.evaluate())).toEqual({ code: 'fail 1/3', n: 'pass 0/3' });
});
