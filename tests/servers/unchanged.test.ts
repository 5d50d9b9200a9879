import { daemonOn } from '../helpers/daemon.js';
import { Project } from '../helpers/project.js';
import { DATABASES, postgresDatabase } from '../helpers/servers.js';
import { counts, mark } from '../helpers/unchanged.js';

const projectOn = (source, rules, task = {}) =>
  new Project({
    'assay.yaml': { sources: { db: source }, tasks: { t: { source: 'db', table: 't', rules, ...task } } },
  });

test.each(DATABASES)('replicas share the baseline of a table in $name', async ({ create }) => {
  const [{ sql, ...source }, { url: databaseUrl }] = [await create(), await postgresDatabase()];
  const rows = Array.from({ length: 5000 }, (_, id) => `(${id}, 1.0, null, 'a')`);
  await sql('create table t (id int primary key, amount decimal(9, 1), note text, code varchar(5))');
  await sql(`insert into t values ${rows.join()}`);
  const project = projectOn(source, [{ name: 'r', kind: 'unchanged' }], { key: 'id' });
  const [one, other] = [await daemonOn(project, { databaseUrl }), await daemonOn(project, { databaseUrl })];
  const runOn = async (daemon) => (await daemon.run('t')).results[0];
  await runOn(one);

  await sql(
    source.type === 'mysql'
      ? 'alter table t modify amount decimal(12, 2), modify code text first'
      : 'alter table t alter amount type numeric(12, 2), alter code type text',
  );
  expect((await runOn(other)).counts).toEqual(counts(5000, 0, 0, 0));
  await sql("update t set note = '' where id = 7");
  await sql('delete from t where id > 3999');
  expect(await runOn(one)).toMatchObject({ counts: counts(3999, 1, 0, 1000), columns: ['note'] });
  await mark(other);
  expect(await runOn(other)).toMatchObject({
    status: 'pass',
    counts: counts(4000, 0, 0, 0),
    violations: { fixed: 1001 },
  });
});

test("a percentile is PostgreSQL's percentile_cont", async () => {
  const { sql, ...source } = await postgresDatabase();
  await sql('create table t as select (i * 7919 % 1013 - 300) / 8.0 as v, i % 7 as g from generate_series(1, 500) i');
  for (const at of [0, 0.001, 0.37, 0.5, 0.95, 1]) {
    const rule = { kind: 'metric', metric: 'percentile', field: 'v', at, groupBy: 'g', min: 0 };
    const { results } = await projectOn(source, [rule]).evaluate();
    const theirs = await sql(
      `select percentile_cont(${at}) within group (order by v) as p from t group by g order by g`,
    );
    expect(results.map(({ value }) => Number(value))).toEqual(theirs.map(({ p }) => expect.closeTo(p, 10)));
  }
});

test.each(DATABASES)('a change in the seventh digit of a single float is seen in $name', async ({ create }) => {
  const { sql, ...source } = await create();
  await sql('create table t (id int, x float(24))');
  await sql('insert into t values (1, 12345.67)');
  const daemon = await daemonOn(projectOn(source, [{ name: 'r', kind: 'unchanged' }], { key: 'id' }));
  await daemon.run('t');
  await sql('update t set x = 12345.68');
  expect((await daemon.run('t')).results[0].counts).toEqual(counts(0, 1, 0, 0));
});
