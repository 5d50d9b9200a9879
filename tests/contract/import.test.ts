import { onEveryBackend } from '../helpers/backends.js';
import { byName, importOf } from '../helpers/import.js';
import { verdicts } from '../helpers/project.js';

const TABLE = {
  columns: ['Full Name', 'answer', 'size:integer'],
  rows: [
    ['Ann', 'yes', 8],
    [' ', 'True', 10],
    [null, ' ', 8],
    ['N/A', 'no', null],
  ],
};

onEveryBackend((check) => {
  test('imported dbt tests read columns and values as dbt does', async () => {
    const { rules } = importOf('dbt', {
      'a.yml': `
models:
  - name: m
    columns:
      - { name: Full Name, quote: true, tests: [{ not_null: { name: quoted } }] }
      - name: ANSWER
        tests:
          - accepted_values: { name: booleans, values: [yes, no] }
          - accepted_values: { name: literals, quote: false, values: ["'yes'", "'no'"] }
      - name: size
        tests:
          - accepted_values: { name: octal, values: [010] }
          - dbt_utils.accepted_range: { name: range, max_value: 10, inclusive: no }`,
    });
    expect(verdicts(await check(TABLE, byName(rules.m)))).toEqual({
      quoted: 'fail 2/4',
      booleans: 'fail 2/3',
      literals: 'fail 1/3',
      octal: 'fail 1/3',
      range: 'fail 1/3',
    });
  });

  test('imported quality rules reach a column that needs quotes', async () => {
    const { rules } = importOf('odcs', {
      'a.yaml': `
apiVersion: v3.1.0
kind: DataContract
schema:
  - name: t
    properties:
      - name: Full Name
        quality:
          - { name: missing, metric: missingValues, arguments: { missingValues: [null, '', N/A] }, mustBe: 0 }
          - { name: named, type: sql, query: "select count(*) from {object} where {property} = 'Ann'", mustBe: 1 }`,
    });
    expect(verdicts(await check(TABLE, byName(rules.t)))).toEqual({
      missing: 'fail 3/4',
      named: 'pass 0/4',
    });
  });
});
