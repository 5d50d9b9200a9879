import fc from 'fast-check';
import { bindRules } from '../../src/definitions/bind/bind-rules.js';
import { readLibrary } from '../../src/definitions/bind/library.js';
import { RootOptions, TaskOptions } from '../../src/definitions/options.js';
import { optionsOf } from '../../src/options/registry.js';
import { RULE_KINDS } from '../../src/rules/index.js';
import { readOptionsOf } from '../../src/sources/files/read-options.js';
import { daemonOn } from '../helpers/daemon.js';
import { optionsFor } from '../helpers/generated.js';
import { clientOf, FILES, Project } from '../helpers/project.js';
import { startReceiver } from '../helpers/receiver.js';

// For a longer search: FUZZ_RUNS=300 FUZZ_SEED=1
const [SEED, TASKS] = [Number(process.env.FUZZ_SEED ?? 7), Number(process.env.FUZZ_RUNS ?? 12)];
const MARK = /qzmark|(?<![\da-f.])9,?876,?5\d\d(?![\da-f])|1931-0/i;

const csv = (header, rowOf) => [header, ...[1, 2, 3, 3, 4].map(rowOf), ''].join('\n');
const people = (shift) => (row) =>
  `${row},qzmark${row + shift},QzMark ${row + shift},98765${row + shift}0,1931-0${row + shift}-01,north,${row},2027-03-0${row}`;
const HEADER = 'id,email,contact,salary,born,region,size,day';
const DATA = {
  'people.csv': csv(HEADER, people(0)),
  'copy.csv': csv(HEADER, people(1)),
  'plain.csv': csv(
    HEADER.replace(/email|salary|born/g, 'plain_$&'),
    (row) => `${row},a,b,1,2027-01-01,south,2,2027-03-01`,
  ),
};
const VOCABULARY = {
  columns: [...HEADER.split(','), 'id', 'size'],
  tables: ['people.csv', './people.csv', 'copy.csv', 'cop*.csv', 'plain.csv'],
  words: ['column2', HEADER, '|', ',', 'text', 'data', '^x$', 'utf-8', 'latin1', '1'],
};
const FILE_SETTINGS = Object.keys(readOptionsOf(Object.fromEntries(optionsOf(TaskOptions).map(({ key }) => [key, 1]))));

const library = readLibrary(Object.assign(new RootOptions(), { sources: FILES }), []);
function isValid(rule) {
  const problems = [];
  bindRules([[rule, []]], library, problems);
  return !problems.length;
}
const stewardsKinds = RULE_KINDS.filter(
  ({ Options }) => !optionsOf(Options).some(({ type, required }) => type === 'sql' && required),
);

/** Valid rules of one kind, one for each task. */
function rulesOf({ name, Options }) {
  const rules = optionsFor(Options, VOCABULARY).map((options) => ({ ...options, kind: name, name }));
  const valid = fc.sample(rules, { seed: SEED, numRuns: 40 * TASKS }).filter(isValid);
  expect([name, valid.length > 0]).toEqual([name, true]);
  return Array.from({ length: TASKS }, (_, index) => valid[index % valid.length]);
}

/** Reads a body at once: the server closes a connection that idles with one unread. */
async function read(request) {
  const response = await request;
  return { status: response.status, text: await response.text() };
}

test('no task that a steward can write shows, sends, logs or stores a sensitive value', async () => {
  const hook = await startReceiver();
  const bound = (table) => ({ source: 'data', table, bind: { private: 'contact' } });
  const project = new Project({
    ...DATA,
    'assay.yaml': {
      sources: FILES,
      fields: Object.fromEntries(['email', 'salary', 'born', 'private'].map((name) => [name, { sensitive: true }])),
      actions: { hook: { type: 'webhook', url: hook.url } },
      tasks: { people: bound('people.csv'), copy: bound('copy.csv') },
    },
  });
  const daemon = await daemonOn(project);
  const steward = clientOf(daemon.url, (await daemon.post('/api/tokens', { name: 'stewards', role: 'steward' })).token);
  const byKind = stewardsKinds.map(rulesOf);
  const tasks = fc.sample(optionsFor(TaskOptions, VOCABULARY, ['table', 'key']), { seed: SEED, numRuns: TASKS });
  const settings = fc.sample(optionsFor(TaskOptions, VOCABULARY, FILE_SETTINGS), { seed: SEED, numRuns: TASKS });
  const judged = new Set<string>();

  for (const [index, task] of tasks.entries()) {
    const [name, rules] = [`t${index}`, byKind.map((ofKind) => ofKind[index])];
    const body = { key: ['id'], ...task, source: 'data', rules, events: ['hook'] };
    const tried = { body: { ...body, ...settings[index] } };
    const answers = [await read(steward.send('POST', `/api/definitions/tasks/${name}/try`, tried))];
    const saved = await read(steward.send('PUT', `/api/definitions/tasks/${name}`, { body }));
    if (saved.status < 300) {
      const { results } = await daemon.run(name);
      for (const { rule, status } of results) if (status !== 'error') judged.add(rule);
      const failing = results.filter(({ status }) => status === 'fail').map(({ rule }) => rule);
      const paths = [
        `/tasks/${name}`,
        `/api/violations?task=${name}`,
        ...new Set(failing.map((rule) => `/tasks/${name}/rules/${rule}`)),
      ];
      for (const path of paths) answers.push(await read(steward.request(path)));
      expect(answers.slice(1).map(({ status }) => status)).toEqual(paths.map(() => 200));
    }
    for (const answer of [saved, ...answers])
      expect([answer.text.match(new RegExp(`.{0,200}(${MARK.source}).{0,50}`, 'i'))?.[0], body]).toEqual([
        undefined,
        body,
      ]);
  }

  const everything = (await daemon.everything()) + daemon.logs.join() + JSON.stringify(hook.requests);
  expect(everything.match(new RegExp(`.{0,400}(${MARK.source}).{0,50}`, 'i'))?.[0]).toBeUndefined();
  expect(everything).toContain('•••');
  // On data that stands still, every kind lists as many rows as it counts.
  expect(everything).not.toContain('changed during the run');
  expect(hook.requests.length).toBeGreaterThan(0);
  expect(stewardsKinds.map(({ name }) => name).filter((kind) => !judged.has(kind))).toEqual([]);
}, 600_000);
