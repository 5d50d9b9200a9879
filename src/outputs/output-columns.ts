import { ATTRIBUTES, type Attribute, type OutputOptions } from '../actions/records.js';
import { rawColumn, type SelectedColumn, type TableRowSet } from '../metrics/row-set.js';
import { NULL } from '../sql/sql.js';
import { distinct } from '../support/collections.js';
import type { GradedRow } from './graded-rows.js';

export type OutputColumn = SelectedColumn & { attribute?: Attribute };

/** What the attributes of a run's rows share. */
export interface RunFacts {
  run: string;
  time: Date;
  versionOf(rule: string): number | undefined;
}

const attributeColumn = (name: string, attribute: Attribute): OutputColumn => ({
  name,
  attribute,
  type: ATTRIBUTES[attribute],
  sql: NULL,
  sensitive: false,
});

/** By default, the table's own columns. Rows that may have failed also say in which run, and why. */
export function outputColumns({ columns, records, per }: OutputOptions, rows: TableRowSet): Promise<OutputColumn[]> {
  const { table } = rows;
  const why =
    per === 'violation' ? attributeColumn('_rule', '$rule') : attributeColumn('_failed_rules', '$failedRules');
  if (!columns)
    return Promise.resolve([...rows.columns, ...(records === 'passing' ? [] : [attributeColumn('_run', '$run'), why])]);

  return Promise.all(
    Object.entries(columns).map(async ([name, { column = '', sql: written }]): Promise<OutputColumn> => {
      if (!written)
        return column in ATTRIBUTES && column.startsWith('$')
          ? attributeColumn(name, column as Attribute)
          : { ...rawColumn(await table.value(column, 'text')), name };
      const { sql, sensitive } = await table.expand(written);
      return { name, sql, type: (await table.describe(sql)).type, sensitive };
    }),
  );
}

const joined = (items: (string | number | null | undefined)[]): string | null =>
  items.filter((item) => item !== null && item !== undefined).join(', ') || null;

const shareOf = (count: number, { passed, violations }: GradedRow): string | null =>
  passed + violations.length ? String(Math.round((10_000 * count) / (passed + violations.length)) / 100) : null;

/** The violations that an output row stands for: one, or all of the row's. */
type Shown = GradedRow['violations'];
type Getter = (row: GradedRow, shown: Shown, facts: RunFacts) => string | null;

const GETTERS: Record<Attribute, Getter> = {
  $run: (_, __, { run }) => run,
  $time: (_, __, { time }) => time.toISOString(),
  $rule: (_, shown) => joined(shown.map(({ judged }) => judged.check.name)),
  $version: (_, shown, facts) => joined(shown.map(({ judged }) => facts.versionOf(judged.check.name))),
  $column: (_, shown) => joined(distinct(shown.flatMap(({ judged }) => judged.results[0]?.columns ?? []))),
  $proposed: (_, shown) => joined(shown.map(({ proposed }) => proposed)),
  $failedRules: ({ violations }) => joined(violations.map(({ judged }) => judged.check.name)),
  $passed: ({ passed }) => String(passed),
  $failed: ({ violations }) => String(violations.length),
  $passedPercent: (row) => shareOf(row.passed, row),
  $failedPercent: (row) => shareOf(row.violations.length, row),
};

export const attributeOf = (attribute: Attribute, row: GradedRow, shown: Shown, facts: RunFacts): string | null =>
  GETTERS[attribute](row, shown, facts);
