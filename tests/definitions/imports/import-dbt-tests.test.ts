import { importOf } from '../../helpers/import.js';

function ofColumn(test, column = 'name: c', files = {}) {
  const { rules, report } = importOf('dbt', {
    'a.yml': `models: [{ name: m, columns: [{ ${column}, tests: [${test}] }] }]`,
    ...files,
  });
  return { rule: rules.m?.[0], line: report[0] };
}

test.each([
  ['yes, No, ON, off, true', ['True', 'False', 'True', 'False', 'True']],
  ["y, n, yEs, 'yes'", ['y', 'n', 'yEs', 'yes']],
  ["010, 08, '010', 0o7, 0x1F, 0b11, 1_000, +1, 12:30", ['8', '08', '010', '0o7', '31', '3', '1000', '1', '750']],
  ['1.10, 1.0, .5, 1e3, 1.0e+3, 0.00001, 1:30.5', ['1.1', '1.0', '0.5', '1e3', '1000.0', '1e-05', '90.5']],
  ['9007199254740993, null', ['9007199254740993', 'None']],
  ['2020-01-01, 2020-1-1, 2020-01-01T10:00:00Z', ['2020-01-01', '2020-1-1', '2020-01-01 10:00:00+00:00']],
  ['2020-1-2 3:00:00.5 -5', ['2020-01-02 03:00:00.500000-05:00']],
  [`"it''s"`, ["it's"]],
])('the values %s are those that dbt writes into its SQL', (values, allowed) => {
  const { rule, line } = ofColumn(`{ accepted_values: { values: [${values}] } }`);
  expect(rule.allowed).toEqual(allowed);
  expect(line).toMatch(/imported$/);
});

test('without quotes a value is SQL, and is imported if it is a constant', () => {
  const { rule } = ofColumn(`{ accepted_values: { quote: no, values: [1, yes, "'a'", "'it''s'"] } }`);
  expect(rule.allowed).toEqual(['1', 'true', 'a', "it's"]);
});

test.each([
  ['accepted_values: { quote: false, values: [other_column] }', /skipped. dbt reads other_column as SQL/],
  ['accepted_values: { quote: false, values: [2020-01-01] }', /skipped. dbt reads 2020-01-01 as SQL/],
  ['accepted_values: { quote: "{{ var(1) }}", values: [a] }', /skipped. It holds a template/],
  [`accepted_values: { values: ["var('a')"] }`, /skipped. It holds a template/],
  ['accepted_values: { values: abc }', /skipped. Its "values" is not a list/],
  ['accepted_values: null, values: [a]', /skipped. Its arguments are not a map/],
  [`accepted_values: { values: ["it's"] }`, /approximated. A lone apostrophe/],
  ["dbt_utils.not_accepted_values: { values: [a, ''] }", /approximated. Blank text counts as missing/],
  ['dbt_utils.accepted_range: { max_value: current_date }', /skipped. dbt reads current_date as SQL/],
  ['dbt_utils.accepted_range: { max_value: 2020-01-01 }', /approximated. A date without/],
  ['dbt_utils.recency: { field: at, datepart: month, interval: 1 }', /skipped. Its age is not/],
  [`relationships: { to: "ref('p')", field: id }`, /approximated. p is not among the files/],
  ['unique: { enabled: no }', /skipped. It is disabled/],
  ['unique: { config: { enabled: "{{ var(1) }}" } }', /approximated. Only dbt can tell whether it is enabled/],
  ['unique: { arguments: { ignore_case: true } }', /approximated. It is applied without ignore_case/],
  ["not_null: { config: { error_if: '>10', limit: 5 } }", /approximated. Its thresholds cannot be stated/],
])('%s is not reported as imported', (test, line) => {
  expect(ofColumn(`{ ${test} }`).line).toMatch(line);
});

test.each([
  ['name: OrderID', 'orderid'],
  ['name: OrderID, quote: no', 'orderid'],
  ['name: Order ID, quote: true', 'Order ID'],
  [`name: '"Order ID"'`, 'Order ID'],
  ['name: a || b', undefined],
  ['name: address.city', undefined],
])('the column { %s } is the field %s', (column, field) => {
  const { rule, line } = ofColumn('unique', column);
  expect(rule?.field).toBe(field);
  expect(line).toMatch(field ? /imported$/ : /skipped. dbt reads .* as SQL/);
});

test('a model or a source may quote all of its columns', () => {
  const columns = 'columns: [{ name: A, tests: [unique] }, { name: B, quote: false, tests: [unique] }]';
  const { rules } = importOf('dbt', {
    'a.yml': `
models: [{ name: m, quote_columns: true, ${columns} }]
sources: [{ name: s, quoting: { column: true }, tables: [{ name: t, ${columns} }] }]`,
  });
  expect([...rules.m, ...rules.s_t].map(({ field }) => field)).toEqual(['A', 'b', 'A', 'b']);
});

test("a project's own version of a built-in test is not taken for dbt's", () => {
  const { line } = ofColumn('unique', 'name: c', { 'tests/generic/u.sql': '{% test unique(model, column_name) %}' });
  expect(line).toMatch(/skipped. The project defines its own unique/);
});

test('freshness is merged limit by limit, and a table may drop its field', () => {
  const { rules, report } = importOf('dbt', {
    'a.yml': `
sources:
  - name: s
    config:
      loaded_at_field: at
      freshness: { warn_after: { count: 1, period: hour }, error_after: { count: 2, period: day } }
    tables:
      - { name: a, config: { freshness: { warn_after: null, error_after: { count: 5 } } } }
      - { name: b, config: { loaded_at_query: select 1 } }`,
  });
  expect(rules).toEqual({ s_a: [{ name: 'freshness_error_after', kind: 'freshness', field: 'at', maxAge: '5d' }] });
  expect(report.at(-1)).toMatch(/s_b.*skipped. It has no loaded_at_field/);
});
