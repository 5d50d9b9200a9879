import { inOwnClient } from '../helpers/own-client.js';
import { byRule, named, Project } from '../helpers/project.js';
import { trinoSchema } from '../helpers/servers.js';

test('the SQL of rows reads instants in the zone of the source, and finds the members of a row', async () => {
  const { sql, ...source } = await trinoSchema();
  await sql(`create table t as select id, at, cast(row(id) as row(n integer)) as t from (values
    (1, timestamp '2027-03-08 22:59:59 UTC'), (2, timestamp '2027-03-08 23:00:00 UTC'),
    (3, timestamp '2027-03-10 07:00:00 Asia/Tokyo'), (4, timestamp '2027-03-09 23:00:00 UTC')) v (id, at)`);
  const rules = named({
    member: { kind: 'range', field: 't.n', max: 0 },
    grouped: { kind: 'range', field: 'id', max: 2, groupBy: ['at'] },
    bare: { kind: 'expression', expect: "at > timestamp '2027-03-09 12:00:00'" },
  });
  const project = new Project({
    'assay.yaml': {
      timezone: 'Europe/Berlin',
      sources: { data: { ...source, timezone: 'Europe/Berlin' } },
      tasks: { t: { source: 'data', table: 't', window: 'at', rules } },
    },
  });
  const ids = {};
  for (const [name, { rowsSql }] of Object.entries(byRule(await project.evaluate())))
    if (rowsSql) ids[name] = (await inOwnClient(source, rowsSql)).map(({ id }) => id).sort();
  expect(ids).toEqual({ member: [2, 3], 'grouped[2027-03-09T22:00:00Z]': [3], bare: [2] });
});
