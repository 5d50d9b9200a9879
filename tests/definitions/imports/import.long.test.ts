import { importAndCheck } from '../../helpers/import.js';
import { Project } from '../../helpers/project.js';

const imported = (format, text, files) => importAndCheck(format, { 'theirs/schema.yml': text, ...files });

const FILES = {
  'customers.csv': 'id\n1\n2\n',
  'orders.csv': 'id,customer,status,total,at\n1,1,new,10,2020-01-01\n1,9,lost,0,2020-01-02\n,2,lost,100,2020-01-03\n',
};

test('an imported dbt project catches a planted fault of each kind, and accounts for the rest', async () => {
  const { found, report } = await imported(
    'dbt',
    `
models:
  - { name: customers, config: { alias: customers.csv } }
  - name: orders
    config: { alias: orders.csv }
    data_tests:
      - dbt_utils.expression_is_true: { expression: "status <> 'lost'", config: { severity: warn } }
      - dbt_utils.equal_rowcount: { compare_model: ref('customers') }
      - dbt_utils.recency: { field: at, datepart: day, interval: 1 }
      - dbt_utils.unique_combination_of_columns: { combination_of_columns: [id, status] }
      - my_own_test
    columns:
      - { name: id, tests: [unique, not_null] }
      - { name: customer, data_tests: [{ relationships: { arguments: { to: "ref('customers')", field: id } } }] }
      - name: status
        tests:
          - accepted_values: { values: [new], config: { where: "customer = '2'" } }
          - accepted_values: { values: [new], config: { error_if: '>5' } }
          - accepted_values: { values: "{{ var('statuses') }}" }
      - { name: total, tests: [{ dbt_utils.accepted_range: { min_value: 0, inclusive: false } }] }`,
    FILES,
  );
  expect(found).toEqual({
    id_unique: 'fail 2',
    id_not_null: 'fail 1',
    customer_relationships: 'fail 1',
    status_accepted_values: 'fail 1',
    status_accepted_values_2: 'warn 2',
    total_accepted_range: 'fail 1',
    expression_is_true: 'warn 2',
    equal_rowcount: 'fail',
    recency: 'fail',
    unique_combination_of_columns: 'pass 0',
  });
  expect(report).toMatch(/approximated orders: status accepted_values.*counts values/);
  expect(report).toContain('8 imported, 2 approximated, 2 skipped');
});

test("a dbt source's freshness is inherited, and can be switched off", async () => {
  const { tasks } = await imported(
    'dbt',
    `
sources:
  - name: raw
    loaded_at_field: at
    freshness: { warn_after: { count: 12, period: hour }, error_after: { count: 2, period: day } }
    tables: [{ name: orders }, { name: lists, freshness: null }]`,
    FILES,
  );
  expect(tasks).toMatchObject({
    raw_orders: { table: 'raw.orders', rules: [{ maxAge: '2d' }, { maxAge: '12h', severity: 'warn' }] },
  });
  expect(tasks.raw_lists).toBeUndefined();
});

test.each([
  ['v3.0.2', '{ maximum: 100, exclusiveMaximum: true }', 'total_maximum'],
  ['v3.1.0', '{ exclusiveMaximum: 100 }', 'total_exclusiveMaximum'],
])('an ODCS %s contract catches planted faults', async (version, bound, boundRule) => {
  const { found, report } = await imported(
    'odcs',
    `
apiVersion: ${version}
kind: DataContract
schema:
  - { name: customers, physicalName: customers.csv, properties: [{ name: number, physicalName: id }] }
  - name: orders
    physicalName: orders.csv
    quality: [{ metric: rowCount, mustBeGreaterThan: 3 }, { type: custom, engine: soda }]
    properties:
      - { name: id, primaryKey: true }
      - { name: customer, relationships: [{ to: customers.number }] }
      - { name: total, logicalType: number, logicalTypeOptions: ${bound} }
      - name: status
        quality:
          - { metric: invalidValues, arguments: { validValues: [new] }, mustBeLessThan: 2 }
          - { metric: missingValues, arguments: { missingValues: [null, new] }, mustBe: 0 }
          - { type: sql, query: "select count(*) from {object} where {property} = 'lost'", mustBeLessThan: 2 }
slaProperties: [{ property: latency, value: 4, unit: d, element: orders.at }]`,
    FILES,
  );
  expect(found).toEqual({
    primary_key: 'fail 2',
    id_required: 'fail 1',
    customer_relationship: 'fail 1',
    total_type: 'pass 0',
    [boundRule]: 'fail 1',
    status_invalidValues: 'fail 2',
    status_missingValues: 'fail 1',
    status_sql: 'fail 1',
    rowCount: 'fail',
    latency: 'fail',
  });
  expect(report).toContain('10 imported, 0 approximated, 1 skipped');
});

test('the command names the files that it passes over, and goes on', async () => {
  const { found, report } = await imported(
    'dbt',
    'models: [{ name: orders, config: { alias: orders.csv }, columns: [{ name: id, tests: [unique] }] }]',
    { ...FILES, 'theirs/deploy.yml': 'kind: Service\n---\nkind: Job\n' },
  );
  expect(found).toEqual({ id_unique: 'fail 2' });
  expect(report).toContain('passed over  deploy.yml. It holds 2 YAML documents');
  expect(report).toContain('1 imported, 0 approximated, 0 skipped; 1 passed over');
});

test.each(['dbt', 'odcs'])('an import of %s that reads nothing fails, and says why', async (format) => {
  const project = new Project({ 'theirs.yml': Buffer.from('\ufeffmodels: []', 'utf16le') });
  const { status, stdout, stderr } = await project.cli(['import', format, 'theirs.yml']);
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toContain('theirs.yml. It is not UTF-8.');
});
