import { loadConfig } from '../../src/definitions/bind/load-config.js';
import { explain } from '../../src/engine/explain.js';
import { withSources } from '../../src/sources/open-sources.js';
import { boundValues } from '../helpers/parts.js';
import { named, NOW, Project } from '../helpers/project.js';
import { mysqlDatabase, postgresDatabase } from '../helpers/servers.js';

const projectWith = (source, task) =>
  new Project({ 'assay.yaml': { sources: { data: source }, tasks: { t: { source: 'data', table: 't', ...task } } } });

test("PostgreSQL's jsonb, arrays and composites have parts", async () => {
  const { sql, ...source } = await postgresDatabase();
  await sql(`create type size as (width int, unit text);
    create table t (id int, doc jsonb, docs jsonb, tags text[], size size);
    insert into t values (1, '{"a": {"b": 1.50}}', '["x", "y\\"z"]', array['a,b', 'say "c"'], (3, 'cm')), (2, null, '[]', '{}', null)`);
  const bind = {
    b: { part: 'a.b', of: 'doc', as: 'json' },
    second: { part: 2, of: 'docs', as: 'list' },
    last: { part: -1, of: 'tags', as: 'list' },
    unit: { part: 'unit', of: 'size', as: 'json' },
  };
  expect(await boundValues(projectWith(source, { bind }))).toEqual(['1.50 | y"z | say "c" | cm', ' |  |  | ']);
});

test("MariaDB's JSON and latin1 text have parts", async () => {
  const { sql, ...source } = await mysqlDatabase();
  await sql(`create table t (id int, doc json, who varchar(40) charset latin1);
    insert into t values (1, json_object('a', repeat('é', 600)), 'Müller, Jürgen')`);
  const bind = { a: { part: 'a', of: 'doc', as: 'json' }, given: { part: 'given', of: 'who', as: 'name' } };
  expect(await boundValues(projectWith(source, { bind }))).toEqual([`${'é'.repeat(600)} | Jürgen`]);
});

test('no scan has more regular expressions than PostgreSQL keeps compiled', async () => {
  const { sql, ...source } = await postgresDatabase();
  await sql('create table t (v text)');
  const parts = { name: 'title', address: 'unit', phone: 'country', email: 'tld', json: 'a', list: 1 };
  const bind = Object.fromEntries(Object.entries(parts).map(([as, part]) => [as, { part, of: 'v', as }]));
  const rules = named(Object.fromEntries(Object.keys(bind).map((field) => [field, { kind: 'required', field }])));
  const config = await loadConfig(projectWith(source, { bind, rules }).configPath);
  const plan = await withSources(config.sources, {}, (sources) =>
    explain(config.tasks.get('t'), { sources, now: NOW }),
  );
  expect(plan.sql.match(/^-- t: .*/gm)).toEqual(['-- t: name, address, phone, email, list', '-- t: json']);
});
