import { Ajv } from 'ajv';
import { controlsFor } from '../../src/dashboard/definitions/forms/draw.js';
import { editsIn } from '../../src/dashboard/definitions/forms/read.js';
import { loadConfig } from '../../src/definitions/bind/load-config.js';
import { configSchema } from '../../src/definitions/export/json-schema.js';
import { measureOf, measureOfCheck } from '../../src/definitions/measure.js';
import { RULE_KINDS } from '../../src/rules/index.js';
import { projectOn } from '../helpers/files.js';

const load = (rule) => loadConfig(projectOn({ 't.csv': 'v\n1\n' }, { rules: { r: rule } }).configPath);
const range = (bounds) => ({ kind: 'range', field: 'v', ...bounds });
const fresh = (more) => ({ kind: 'freshness', field: 'v', maxAge: '1d', ...more });
const change = (more) => ({ kind: 'change', metric: 'percentile', field: 'v', maxIncrease: '1', ...more });

test.each([
  [range({ max: 'tomorrow' }), 'or now or today with any offset'],
  [range({ max: 'Today' }), 'in lower case'],
  [range({ max: 'now()' }), 'must be spelled as in today'],
  [range({ max: 'today + 30' }), 'with one offset in s, m, h, d or w'],
  [range({ max: 'today +' }), 'with one offset'],
  [range({ max: 'today + 3m' }), 'only by days or weeks'],
  [range({ max: 'now + 1.5d' }), 'must move by whole days'],
  [range({ max: 'now + 99999999d' }), 'more than 100,000 days'],
  [range({ min: 0, max: 'today' }), 'mixes numbers and dates'],
  [range({ min: 'today', max: 'today - 1d' }), 'lower bound above its upper'],
  [range({ min: 'today + 1d', max: 'now' }), 'lower bound above its upper'],
  [fresh({ holidays: 'CZ' }), 'only with "businessDays: true"'],
  [fresh({ businessDays: true, holidays: ['CZ', '2027-02-30'] }), 'has "2027-02-30", which is neither'],
  [change({}), 'needs "at"'],
  [change({ at: 95 }), 'must be from 0 to 1'],
  [change({ at: '95%' }), 'must be a number'],
  [change({ metric: 'median', at: 0.5 }), 'only with the metric percentile'],
  [{ kind: 'unchanged', scope: 'window' }, 'cannot take "scope: window"'],
  [{ kind: 'unchanged', groupBy: 'v' }, 'is not a known key'],
])('%j is refused', (rule, fault) => expect(load(rule)).rejects.toThrow(fault));

const accepts = new Ajv({ strict: false }).compile(configSchema());

test.each([
  range({ min: 'now + 2h', max: 'today' }),
  range({ min: '2030-01-01', max: 'today + 30d' }),
  fresh({}),
  fresh({ businessDays: true, holidays: ['CZ', '2027-12-31'] }),
  change({ at: '0.95' }),
  { kind: 'unchanged', fields: ['v'], failAbove: '1%' },
])('the config, the JSON Schema and the form all take %j', async (rule) => {
  await load(rule);
  expect(accepts({ rules: { r: rule } })).toBe(true);
  const { kind, ...options } = rule;
  const { Options } = RULE_KINDS.find(({ name }) => name === kind)!;
  const posted = controlsFor(Options, options, '', () => ({})).map(({ name, values }) => [name, values]);
  expect(editsIn(Options, {}, Object.fromEntries(posted), '', () => ({}))).toEqual(options);
});

test('another `at` is another measure, and a check without one has the measure that it was stored with', async () => {
  async function measure(rule) {
    const task = (await load(rule)).tasks.get('t')!;
    return measureOfCheck(task.checks[0]!, task);
  }
  expect(await measure(change({ at: 0.9 }))).toBe(await measure(change({ at: '0.90', maxIncrease: 5 })));
  expect(await measure(change({ at: 0.9 }))).not.toBe(await measure(change({ at: 0 })));
  expect(measureOf({ rule: { kind: 'change', metric: 'sum', field: 'v' }, on: { source: 's', table: 't' } }, {})).toBe(
    '5a34615af832487bd235eba51825a5e04e39169e36ed36f7096bc3c00de25540',
  );
});
