import { readFileSync } from 'node:fs';
import { writeParquet } from '../../helpers/backends.js';
import { projectOn } from '../../helpers/files.js';
import { byRule, FILES, verdicts } from '../../helpers/project.js';

const written = (name) => ({ [name]: readFileSync(`tests/helpers/data/${name}`) });
const inNewYork = { timezone: 'America/New_York' };
const newest = (field) => ({ kind: 'metric', metric: 'max', field, min: '2000-01-01' });

async function projectOnQuery(select, task, more = {}) {
  const project = projectOn({}, { table: 'a.parquet', ...task }, more);
  await writeParquet(project.path('a.parquet'), select);
  return project;
}

test.each([
  ['local_ns', '2027-03-10T08:00:00Z', '2027-03-10'],
  ['utc_ns', '2027-03-10T03:00:00Z', '2027-03-09'],
])('%s, in nanoseconds, serves ranges, freshness and windows', async (field, instant, day) => {
  const rules = {
    newest: newest(field),
    range: { kind: 'range', field, min: '0001-01-01', max: '2027-03-01' },
    fresh: { kind: 'freshness', field, maxAge: '1h' },
    past: { kind: 'expression', expect: `{${field}} < timestamptz '2028-01-01' and year({${field}}) = 2027` },
    unique: { kind: 'unique', field },
  };
  const project = projectOn(written('arrow-types.parquet'), { rules, window: { field } }, inNewYork);
  const run = await project.evaluate({ range: { from: day, to: day }, now: new Date(Date.parse(instant) + 7_200_000) });
  expect(verdicts(run)).toEqual({
    newest: `pass ${instant}`,
    range: 'fail 2/2',
    fresh: 'fail 2',
    past: 'pass 0/2',
    unique: 'pass 0/2',
  });
});

test("a day's last nanosecond is in that day, and pandas' last moment is no pass", async () => {
  const select = "select unnest([timestamp_ns '2027-03-09 23:59:59.999999999', 'infinity']) as t";
  const rules = {
    count: { kind: 'metric', metric: 'row_count', min: 0 },
    range: { kind: 'range', field: 't', max: '2028-01-01', scope: 'table' },
  };
  const run = await (await projectOnQuery(select, { rules, window: 't' })).evaluate();
  expect(verdicts(run)).toEqual({ count: 'pass 1', range: 'fail 1/2' });
});

test("Spark's INT96 is an instant, at any depth and in a query", async () => {
  const rules = {
    at: newest('at'),
    member: newest('trip.start'),
    item: { ...newest('first'), bind: { first: { sql: 'stops[1]' } } },
  };
  for (const table of [{}, { query: 'select * from "int96.parquet"' }]) {
    const run = await projectOn(written('int96.parquet'), { rules, ...table }, inNewYork).evaluate();
    expect(Object.values(verdicts(run))).toEqual(Array(3).fill('pass 2027-03-10T03:00:00Z'));
  }
});

test.each(['utc_ms', 'time_ms', 'time_ns', 'half', 'wide', 'fixed', 'category'])(
  "Arrow's %s can be checked",
  async (field) => {
    const rules = {
      required: { kind: 'required', field },
      unique: { kind: 'unique', field },
      reference: { kind: 'reference', field, in: 'arrow-types.parquet' },
      same: { kind: 'expression', expect: `{${field}} = ${field}` },
      nothing: { kind: 'required', field: 'nothing' },
    };
    expect(verdicts(await projectOn(written('arrow-types.parquet'), { rules }).evaluate())).toEqual({
      required: 'fail 1/3',
      unique: 'pass 0/2',
      reference: 'pass 0/2',
      same: 'pass 0/2',
      nothing: 'fail 3/3',
    });
  },
);

describe('a struct', () => {
  const PEOPLE = `select * from (values (1, {city: 'Brno', "geo point": {lat: 49.2}}), (2, {city: ' ', "geo point": {lat: 99}}), (3, null)) t(id, address)`;

  test('has a column for each member, as JSON does, and is still a column itself', async () => {
    const rules = {
      city: { kind: 'required', field: 'address.city' },
      lat: { kind: 'expression', expect: '{address.geo point.lat} <= 90' },
      whole: { kind: 'required', field: 'address' },
      bare: { kind: 'sql', query: "select * from {table} where address.city = 'Brno' and {address.city} = 'Brno'" },
      members: { kind: 'schema', columns: { id: 'integer', 'address.city': 'text' } },
      outer: { kind: 'schema', columns: { id: 'integer', address: 'any' } },
      same: { kind: 'reconcile', key: ['id'], with: 'a.jsonl' },
    };
    const project = await projectOnQuery(PEOPLE, { rules });
    project.write({ 'a.jsonl': '{"id":1,"address":{"city":"Praha"}}\n{"id":2}\n{"id":3}\n' });
    const run = await project.evaluate();
    expect(verdicts(run)).toEqual({
      city: 'fail 2/3',
      lat: 'fail 1/2',
      whole: 'fail 1/3',
      bare: 'fail 1/3',
      members: 'fail 2',
      outer: 'pass 2',
      same: 'fail 1/3',
    });
    expect(byRule(run).members.message).toBe('New: address.geo point.lat');
    const { columns } = JSON.parse((await project.cli(['profile', 't', '--json'])).stdout);
    expect(columns.map(({ name }) => name)).toEqual(['id', 'address.city', 'address.geo point.lat']);
  });

  test.each(['address', 'address.city'])('is masked with its member where %s is sensitive', async (sensitive) => {
    const rules = {
      member: { kind: 'length', field: 'address.city', max: 1 },
      whole: { kind: 'length', field: 'address', max: 1 },
    };
    const run = await (
      await projectOnQuery(PEOPLE, { rules }, { sources: FILES, fields: { [sensitive]: { sensitive: true } } })
    ).evaluate();
    expect(run.results.map(({ sample }) => sample.rows[0].fields[0])).toEqual(
      Array(2).fill(expect.stringMatching(/^•••/)),
    );
  });
});

test('files whose structs have different members are one table', async () => {
  const project = await projectOnQuery("select {city: 'Brno', n: 1} as address", {
    table: '*.parquet',
    rules: { zip: { kind: 'required', field: 'address.zip' }, n: { kind: 'range', field: 'address.n', max: 1 } },
  });
  await writeParquet(project.path('b.parquet'), "select {zip: '60200', n: 1.5, city: 'Praha'} as address");
  expect(verdicts(await project.evaluate())).toEqual({ zip: 'fail 1/2', n: 'fail 1/2' });
});
