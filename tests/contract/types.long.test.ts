import { loadConfig } from '../../src/definitions/bind/load-config.js';
import { profileTask } from '../../src/profiling/profile-task.js';
import { withSources } from '../../src/sources/open-sources.js';
import { maskWith } from '../../src/support/mask.js';
import { INTERNAL_TO_POSTGRES, TYPED } from '../helpers/all-types.js';
import { byRule, FILES, named, NOW, Project, verdicts } from '../helpers/project.js';
import { onS3 } from '../helpers/storage-backends.js';

const { parquet, postgres, mariadb, trino } = TYPED;

async function profileOf(project) {
  const config = await loadConfig(project.configPath);
  const profiling = (sources) => profileTask(config.tasks.get('t'), config, { sources, now: NOW, mask: maskWith() });
  return (await withSources(config.sources, {}, profiling)).profile;
}

const BACKENDS = {
  core: [parquet],
  servers: [postgres, mariadb],
  trino: [trino],
  odbc: TYPED.odbc,
  storage: [onS3(parquet)],
}[SUITE];

describe.each(BACKENDS)('on $name', (backend) => {
  let opened;
  beforeAll(async () => void (opened = await backend.open()));

  async function projectOn(type, values, rulesOf, others = []) {
    const project = new Project();
    const [table, other] = [
      await opened.create(type, values, project),
      others.length && (await opened.create(type, others, project)),
    ];
    const task = { source: 'db', table, rules: named(rulesOf(other)) };
    return project.write({ 'assay.yaml': { sources: { db: opened.source, ...FILES }, tasks: { t: task } } });
  }

  test.each(backend.examples)('%s keeps its type, and can be checked', async (type, first, second, condition) => {
    const on = (column) => ({ kind: 'expression', expect: condition.replace(/(?<!')\$/g, column) });
    const rules = (other) => ({
      ...(condition && { field: on('{c}'), bare: on('c') }),
      required: { kind: 'required', field: 'c' },
      unique: { kind: 'unique', field: 'c' },
      pairs: { kind: 'unique', fields: ['c', 'twin'], bind: { twin: 'c' } },
      groups: { kind: 'metric', metric: 'distinct_count', field: 'c', min: 0 },
      reference: { kind: 'reference', field: 'c', in: other },
    });
    const project = await projectOn(type, [first, first, second, 'null'], rules, [first, 'null']);
    const run = await project.evaluate();
    expect(verdicts(run)).toEqual({
      ...(condition && { field: 'fail 1/3', bare: 'fail 1/3' }),
      required: 'fail 1/4',
      unique: 'fail 2/3',
      pairs: 'fail 2/3',
      groups: 'pass 2',
      reference: 'fail 1/3',
    });
    expect(byRule(run).pairs.sample.rows).toHaveLength(2);
    expect((await profileOf(project)).columns).toMatchObject([{ count: 4, missing: 1, distinct: 2, invalid: 0 }]);
  });

  const SPELLINGS = [
    [
      'uuid',
      "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'",
      "'b0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'",
      '{A0EEBC999C0B4EF8BB6D6BB9BD380A11}',
    ],
    [backend === trino ? 'time(3)' : 'time', "'20:00:00'", "'08:00:00'", '20:00'],
    ...{
      Parquet: [['interval', "'1 day'", "'1 hour'", '24:00:00']],
      MariaDB: [['inet6', "'2001:db8::1'", "'::1'", '2001:DB8:0::1']],
      SQLite: [],
      Trino: [['ipaddress', "'2001:db8::1'", "'::1'", '2001:DB8:0::1']],
      PostgreSQL: [
        ['inet', "'10.0.0.1'", "'10.0.0.1/24'", '10.0.0.1'],
        ['interval', "'1 day'", "'1 hour'", 'PT24H'],
        ['jsonb', `'{"a": 1, "b": 2}'`, "'{}'", '{"b":2.0,"a":1}'],
        ['money', '1200.5', '7', '1200.50'],
      ],
    }[backend.name.split(' ')[0]],
  ];

  test.each(SPELLINGS)('%s equals its value as others write it', async (type, first, second, written) => {
    const rules = () => ({
      values: { kind: 'values', field: 'c', allowed: [written] },
      reference: { kind: 'reference', field: 'c', in: { source: 'data', table: 'list.csv' } },
      reconcile: { kind: 'reconcile', key: ['c'], fields: [], with: { source: 'data', table: 'list.csv' } },
    });
    const project = (await projectOn(type, [first, second], rules)).write({
      'list.csv': `c,n\n"${written.replaceAll('"', '""')}",1\n`,
    });
    expect(verdicts(await project.evaluate())).toEqual({
      values: 'fail 1/2',
      reference: 'fail 1/2',
      reconcile: 'fail 1/2',
    });
  });

  if (backend === postgres) {
    test('the examples cover every built-in type', async () => {
      const types = await opened.sql(
        `select typname from pg_type where typnamespace = 'pg_catalog'::regnamespace and typtype in ('b', 'r', 'm')
           and typcategory <> 'A' and oid <> all($1::regtype[])`,
        [backend.examples.map(([type]) => type)],
      );
      expect(types.filter(({ typname }) => !INTERNAL_TO_POSTGRES.test(typname))).toEqual([]);
    });

    test.each([
      ['interval', "'1 day'", "'24 hours'"],
      ['jsonb', "'[1]'", "'[1.0]'"],
      ['numeric[]', "'{1}'", "'{1.0}'"],
    ])('two spellings of one %s are the same value', async (type, first, second) => {
      const rules = (other) => ({
        unique: { kind: 'unique', field: 'c' },
        in: { kind: 'reference', field: 'c', in: other },
      });
      const run = await (await projectOn(type, [first, second], rules, [first])).evaluate();
      expect(verdicts(run)).toEqual({ unique: 'fail 2/2', in: 'pass 0/2' });
      expect(byRule(run).unique.sample.rows).toHaveLength(2);
    });

    test('an address has no mask unless it is a network, and money computes with plain numbers', async () => {
      const ipv4 = () => ({ r: { kind: 'format', field: 'c', format: 'ipv4' } });
      expect(verdicts(await (await projectOn('inet', ["'10.0.0.1'", "'10.0.0.1/8'"], ipv4)).evaluate())).toEqual({
        r: 'fail 1/2',
      });
      const amounts = () => ({
        plain: { kind: 'expression', expect: '{c} >= 6' },
        share: { kind: 'expression', expect: "'12'::money / {c} <= 2" },
        range: { kind: 'range', field: 'c', min: 6 },
        sum: { kind: 'metric', metric: 'sum', field: 'c', min: 0 },
      });
      expect(verdicts(await (await projectOn('money', ['1000', '-5', '5'], amounts)).evaluate())).toEqual({
        plain: 'fail 2/3',
        share: 'fail 1/3',
        range: 'fail 2/3',
        sum: 'pass 1000',
      });
    });
  }

  if (backend === mariadb) {
    test.each(['date', 'datetime', 'timestamp null'])('a %s of zeros is missing', async (type) => {
      const rules = () => ({
        required: { kind: 'required', field: 'c' },
        nulls: { kind: 'metric', metric: 'null_count', field: 'c', max: 0 },
        range: { kind: 'range', field: 'c', min: '2000-01-01' },
        sql: { kind: 'expression', expect: '{c} is not null' },
      });
      expect(
        verdicts(await (await projectOn(type, ["'0000-00-00'", "'2027-03-10'", 'null'], rules)).evaluate()),
      ).toEqual({
        required: 'fail 2/3',
        nulls: 'fail 2',
        range: 'pass 0/1',
        sql: 'fail 2/3',
      });
    });
  }
});
