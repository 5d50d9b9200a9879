import { importAndCheck, importOf } from '../../helpers/import.js';

const ID = 'columns: [{ name: id, tests: [unique] }]';
const described = (...names) => `[${names.map((name) => `{ name: ${name}, ${ID} }`)}]`;
const referring = (...targets) =>
  `{ name: child, columns: [{ name: id, tests: ${JSON.stringify(targets.map((to) => ({ relationships: { to, field: 'id' } })))} }] }`;
const targetsOf = ({ rules }) => rules.child.map((rule) => rule.in.table);
const dbt = (files, options?) => importOf('dbt', files, options);

describe('versioned models', () => {
  test('each version is checked in its own table, with the columns and tests that it has', async () => {
    const { byTask } = await importAndCheck('dbt', {
      'theirs/schema.yml': `
models:
  - name: orders
    latest_version: 1
    data_tests: [{ not_null: { column_name: id } }]
    columns: [{ name: id, tests: [unique] }, { name: note, tests: [not_null] }]
    versions:
      - { v: 1, config: { alias: old.csv } }
      - v: 2
        config: { alias: new.csv }
        data_tests: [{ unique: { column_name: code } }]
        columns: [{ include: all, exclude: [note] }, { name: code, tests: [not_null] }]
  - name: lines
    config: { alias: lines.csv }
    columns:
      - name: id
        tests:
          - relationships: { name: to_latest, to: ref('orders'), field: id }
          - relationships: { name: to_second, to: "ref('orders', v=2)", field: id }`,
      'old.csv': 'id,note\n1,\n2,x\n',
      'new.csv': 'id,code\n1,a\n1,\n',
      'lines.csv': 'id\n1\n2\n',
    });
    expect(byTask).toEqual({
      orders_v1: { id_unique: 'pass 0', note_not_null: 'fail 1', id_not_null: 'pass 0' },
      orders_v2: { id_unique: 'fail 2', code_not_null: 'fail 1', code_unique: 'pass 0' },
      lines: { to_latest: 'pass 0', to_second: 'fail 1' },
    });
  });

  test('the latest is the greatest number, and a dot in a version becomes an underscore', () => {
    const refs = ["ref('m')", "{{ ref('m', version='9') }}", "ref('m', v=1.0)", "ref('m', v=3)"];
    const result = dbt({
      'a.yml': `models: [{ name: m, ${ID}, versions: [{ v: 9 }, { v: 10 }, { v: 1.0 }] }, ${referring(...refs)}]`,
    });
    expect(result.tables).toMatchObject({ m_v9: 'm_v9', m_v10: 'm_v10', 'm_v1.0': 'm_v1_0' });
    expect(targetsOf(result)).toEqual(['m_v10', 'm_v9', 'm_v1_0']);
    expect(result.report.at(-1)).toMatch(/skipped. m v3 is not among the files/);
  });

  test("a list of columns includes only those, and an empty list of tests replaces the model's", () => {
    const { ruleNames } = dbt({
      'a.yml': `
models:
  - name: m
    tests: [{ unique: { column_name: c } }]
    columns: [{ name: a, tests: [unique] }, { name: b, tests: [unique] }]
    versions:
      - { v: 1, tests: [], columns: [{ include: [b] }] }
      - { v: 2, columns: [{ name: a, tests: [not_null] }] }`,
    });
    expect(ruleNames).toEqual({ m_v1: ['b_unique'], m_v2: ['a_unique', 'b_unique', 'a_not_null', 'c_unique'] });
  });

  test('defined_in picks the file whose config applies, and does not name the table', () => {
    const { tables } = dbt({
      'dbt_project.yml': 'name: shop\nmodels: { shop: { m: { v3: { +enabled: false } } } }',
      'models/a.yml': `models: [{ name: m, ${ID}, versions: [{ v: 1, defined_in: old }, { v: 2, defined_in: mid }, { v: 3 }, { v: 4 }] }]`,
      'models/old.sql': 'select 1',
      'models/mid.sql': "{{ config(alias='middle') }}",
      'models/m_v3.sql': 'select 1',
      'models/m.sql': 'select 1',
    });
    expect(tables).toEqual({ m_v1: 'm_v1', m_v2: 'middle', m_v4: 'm_v4' });
  });
});

describe('what has no table', () => {
  test('its tests, and those that refer to it, are skipped with the reason', () => {
    const { tables, report } = dbt({
      'a.yml': `
models:
  - { name: gone, config: { enabled: no }, ${ID} }
  - { name: inline, config: { materialized: ephemeral }, ${ID} }
  - ${referring("ref('gone')", "ref('inline')", "source('raw', 'a')")}
  - { name: sized, tests: [{ dbt_utils.equal_rowcount: { compare_model: ref('seed') } }] }
seeds: [{ name: seed, config: { enabled: false }, ${ID} }]
snapshots: [{ name: snap, config: { enabled: Off }, ${ID} }]
sources:
  - name: raw
    config: { enabled: false }
    loaded_at_field: at
    tables:
      - { name: a, freshness: { error_after: { count: 1, period: day } } }
      - { name: b, config: { enabled: on }, ${ID} }`,
    });
    expect(tables).toEqual({ raw_b: 'raw.b' });
    expect(report.map((line) => line.replace(/, so .*/, ''))).toEqual([
      'gone: id unique: skipped. gone is disabled',
      'inline: id unique: skipped. inline is ephemeral',
      'child: id relationships: skipped. gone is disabled',
      'child: id relationships: skipped. inline is ephemeral',
      'child: id relationships: skipped. raw.a is disabled',
      'sized: equal_rowcount: skipped. seed is disabled',
      'seed: id unique: skipped. seed is disabled',
      'snap: id unique: skipped. snap is disabled',
      'raw_a: freshness error_after: skipped. raw.a is disabled',
      'raw_b: id unique: imported',
    ]);
  });

  test('a model whose file is gone, or ignored, is skipped', () => {
    const { tables, report } = dbt({
      'dbt_project.yml': 'name: shop',
      '.dbtignore': '# drafts\ndraft_*\n!draft_kept.sql\n',
      'models/a.yml': `models: ${described('deleted', 'draft_one', 'draft_kept')}`,
      'models/draft_one.sql': '',
      'models/draft_kept.sql': '',
    });
    expect(tables).toEqual({ draft_kept: 'draft_kept' });
    expect(report[0]).toMatch(/skipped. No file of this project defines deleted/);
  });
});

describe('config', () => {
  const PROJECT = {
    'dbt_project.yml': `
name: shop
model-paths: [./transform/]
models:
  +materialized: ephemeral
  other_project: { +enabled: false }
  shop:
    marts:
      materialized: table
      +alias: by_project
      legacy: { +enabled: no }
seeds: { shop: { codes: { +alias: code_list } } }
snapshots: { shop: { history: { +target_schema: archive } } }
sources: { shop: { raw: { old: { +enabled: false } } } }`,
    'transform/all.yml': `
models:
  - { name: a, ${ID} }
  - { name: b, config: { alias: by_yaml }, ${ID} }
  - { name: c, config: { alias: by_yaml }, ${ID} }
  - { name: d, ${ID} }
  - { name: e, ${ID} }
  - { name: f, config: { enabled: true, alias: revived }, ${ID} }
  - { name: g, ${ID} }
seeds: ${described('codes')}
snapshots: ${described('snap')}
sources: [{ name: raw, tables: ${described('old')} }]`,
    'transform/marts/a.sql': '{# {{ config(enabled=false) }} #} select 1',
    'transform/marts/b.sql': 'select 1',
    'transform/marts/c.sql': `{{-\n config(post_hook=["grant (a, b), alias='no'"], meta={'alias': 1}, alias = "by_sql",\n) }}`,
    'transform/marts/legacy/d.sql': '',
    'transform/e.sql': '',
    'transform/marts/legacy/f.sql': '',
    'transform/g.py': 'def model(dbt, session):\n    dbt.config(materialized="table", alias="by_python")\n',
    'seeds/codes.csv': 'id\n',
    'snapshots/history.sql': "{% snapshot snap %}{{ config({'alias': 'snapped'}) }}{% endsnapshot %}",
  };

  test('code wins over properties, and those over the deepest level of dbt_project.yml', () => {
    const { tables, report } = dbt(PROJECT);
    expect(tables).toEqual({
      a: 'by_project',
      b: 'by_yaml',
      c: 'by_sql',
      f: 'revived',
      g: 'by_python',
      codes: 'code_list',
      snap: 'archive.snapped',
    });
    expect(report.join()).not.toContain('approximated');
  });

  test.each(['transform', 'transform/all.yml'])('the project still applies when only %s is asked for', (path) => {
    const files = { ...PROJECT, 'seeds/more.yml': `sources: [{ name: other, tables: ${described('t')} }]` };
    expect(dbt(files, { path }).tables).toEqual(dbt(PROJECT).tables);
  });

  test("tests take their settings from dbt_project.yml, by folder and by dbt's name for them", () => {
    const { rules } = dbt({
      'dbt_project.yml': `
name: shop
tests:
  +severity: warn
  shop:
    staging:
      +where: id > 0
      not_null_m_id: { +enabled: false }
      accepted_values_m_id__1__2: { +severity: error }`,
      'models/staging/a.yml': `
models:
  - name: m
    columns:
      - name: id
        tests: [unique, not_null, { accepted_values: { values: [1, 2] } }, { unique: { config: { severity: error } } }]`,
    });
    expect(rules.m.map(({ kind, severity, where }) => [kind, severity, where])).toEqual([
      ['unique', 'warn', 'id > 0'],
      ['values', undefined, 'id > 0'],
      ['unique', undefined, 'id > 0'],
    ]);
  });

  test.each([
    ["{{ config(enabled=var('on', true)) }}", /approximated. Only dbt can tell whether m is enabled/],
    ['{% if x %}{{ config(enabled=false) }}{% endif %}', /approximated. Only dbt can tell whether m is enabled/],
    ["{{ config(materialized=var('how')) }}", /approximated. Only dbt can tell whether m is ephemeral/],
    ['{{ config(**settings) }}', /approximated. Only dbt can work out the config in m.sql/],
    ["{{ config(alias='a' ~ 'b') }}", /skipped. A template names the table of m/],
    ["{{ config(schema=var('s')) }}", /approximated. The schema of m cannot be worked out/],
    ['-- {{ config(enabled=False) }}', /skipped. m is disabled/],
    [Buffer.from('-- é', 'latin1'), /approximated. The config in m.sql is not applied. It is not UTF-8/],
  ])('%s is not reported as imported', (code, line) => {
    expect(dbt({ 'a.yml': `models: ${described('m')}`, 'm.sql': code }).report).toEqual([expect.stringMatching(line)]);
  });

  test('a setting outside config is ignored, with a note', () => {
    const { tables, report } = dbt({ 'a.yml': `models: [{ name: m, alias: other, ${ID} }]` });
    expect(tables).toEqual({ m: 'm' });
    expect(report[0]).toMatch(/approximated. The "alias" of m is outside "config"/);
  });
});

describe('table names', () => {
  const IN_SCHEMAS = {
    'dbt_project.yml': 'name: shop\nmodels: { shop: { m: { +schema: marts } } }',
    'models/a.yml': `models: ${described('m', 'plain')}`,
  };

  test('a custom schema follows the target schema, and is in doubt without it', () => {
    const known = dbt(IN_SCHEMAS, { targetSchema: 'prod' });
    expect(known.tables).toEqual({ m: 'prod_marts.m', plain: 'prod.plain' });
    expect(known.report).toEqual(['m: id unique: imported', 'plain: id unique: imported']);
    const unknown = dbt(IN_SCHEMAS);
    expect(unknown.tables).toEqual({ m: 'marts.m', plain: 'plain' });
    expect(unknown.report[0]).toMatch(/approximated. dbt builds m in <target schema>_marts/);
  });

  test("a project's own naming macro puts them in doubt", () => {
    const macro = '{% macro generate_schema_name(custom, node) %}{{ custom }}{% endmacro %}';
    const { report } = dbt({ ...IN_SCHEMAS, 'macros/names.sql': macro }, { targetSchema: 'prod' });
    expect(report[0]).toMatch(/approximated.*generate_schema_name macro is not run, so check the table marts.m/);
  });

  test('a source has its database, schema, identifier and quoting', () => {
    const { tables, report } = dbt({
      'a.yml': `
sources:
  - name: s
    database: lake
    schema: Raw
    tables:
      - { name: a, identifier: Orders, ${ID} }
      - { name: b, identifier: x.y, ${ID} }
      - { name: c, identifier: Orders, quoting: { identifier: false }, ${ID} }
  - { name: t, database: lake, schema: "{{ env_var('S') }}", tables: ${described('d')} }`,
    });
    expect(tables).toEqual({ s_a: 'lake.Raw.Orders', s_b: 'lake.Raw."x.y"', s_c: 'lake.Raw.orders', t_d: 'd' });
    expect(report.map((line) => /imported|approximated/.exec(line)![0])).toEqual([
      'imported',
      'imported',
      'approximated',
      'approximated',
    ]);
  });

  test('a reference reaches into an installed package, whose own tests are passed over', () => {
    const refs = [
      "ref('crm', 'people')",
      "ref('people')",
      "ref('firms')",
      "ref('elsewhere', 'people')",
      "ref(var('x'))",
    ];
    const result = dbt({
      'dbt_project.yml': 'name: shop\npackages-install-path: vendor\nmodels: { crm: { firms: { +alias: ours } } }',
      'models/a.yml': `models: [${referring(...refs)}]`,
      'models/child.sql': '',
      'models/people.sql': '',
      'vendor/crm/dbt_project.yml': 'name: crm',
      'vendor/crm/models/a.yml': `models: ${described('people')}`,
      'vendor/crm/models/people.sql': "{{ config(alias='crm_people') }}",
      'vendor/crm/models/firms.sql': "{{ config(alias='theirs') }}",
    });
    expect(Object.keys(result.tables)).toEqual(['child']);
    expect(targetsOf(result)).toEqual(['crm_people', 'people', 'ours']);
    expect(result.passedOver).toEqual({ 'vendor/crm': expect.stringContaining('installed package') });
  });

  test('two projects in one folder keep their own settings', () => {
    const project = (name) => ({
      [`${name}/dbt_project.yml`]: `name: ${name}\nmodels: { +alias: of_${name} }`,
      [`${name}/models/a.yml`]: `models: ${described('m')}`,
    });
    expect(dbt({ ...project('a'), ...project('b') }).tables).toEqual({ m: 'of_a', m_2: 'of_b' });
  });
});

describe('files', () => {
  test('those that give no tests are passed over, each with its reason', () => {
    const { tables, passedOver, report } = dbt({
      'dbt_project.yml': 'name: shop\ntest-paths: [checks]\nseed-paths: [../seeds]',
      'packages.yml': 'packages: []',
      'models/target/good.yml': `---\nmodels: ${described('m')}\n`,
      'models/broken.yml': 'models: [',
      'models/endless.yml': 'models: &a [*a]',
      'models/list.yml': '- a',
      'models/several.yml': `models: ${described('x')}\n---\nmodels: []`,
      'models/slip.yml': 'models: [{ name: y, columns: { id: { tests: [unique] } } }]',
      'old/schema.yml': `models: ${described('z')}`,
      'target/schema.yml': `models: ${described('z')}`,
      'checks/positive.sql': '',
      'checks/generic/mine.sql': '',
    });
    expect(tables).toEqual({ m: 'm' });
    expect(report.slice(1)).toEqual([expect.stringMatching(/checks\/positive.sql: skipped/)]);
    expect(passedOver).toEqual({
      'models/broken.yml': expect.stringMatching(/not valid YAML.* at line 1/),
      'models/endless.yml': expect.stringContaining('not valid YAML'),
      'models/list.yml': expect.stringContaining('lists no models'),
      'models/several.yml': expect.stringContaining('2 YAML documents'),
      'models/slip.yml': expect.stringContaining('"columns" is not a list'),
      'old/schema.yml': expect.stringContaining('dbt does not read it'),
      '../seeds': expect.stringContaining('out of the project'),
    });
  });

  test('a reference to a model of a broken file is in doubt', () => {
    const { report } = dbt({
      'a.yml': `models: [${referring("ref('parent')")}]`,
      'b.yml': 'models: [{ name: parent, config: { alias: other }',
      'parent.sql': '',
    });
    expect(report).toEqual([expect.stringMatching(/approximated. b.yml was passed over/)]);
  });

  test('a broken dbt_project.yml puts every test in doubt', () => {
    const { report, passedOver } = dbt({ 'dbt_project.yml': 'name: [', 'models/a.yml': `models: ${described('m')}` });
    expect(report).toEqual([expect.stringMatching(/approximated. dbt_project.yml cannot be read/)]);
    expect(Object.keys(passedOver)).toEqual(['dbt_project.yml']);
  });

  test.each(['\n', '\r\n', '\r'])('a byte-order mark and the line end %j change nothing', (end) => {
    const text = ['\ufeff# ours', 'models:', '  - name: m', `    ${ID}`].join(end);
    expect(dbt({ 'a.yml': text }).report).toEqual(['m: id unique: imported']);
  });
});
