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

/** `shown` are the violations that this output row stands for: one, or all of the row's. */
export function attributeOf(
  attribute: Attribute,
  { passed, violations }: GradedRow,
  shown: GradedRow['violations'],
  facts: RunFacts,
): string | null {
  const joined = (items: (string | number | null | undefined)[]): string | null =>
    items.filter((item) => item !== null && item !== undefined).join(', ') || null;
  const share = (count: number): string | null =>
    passed + violations.length ? String(Math.round((10_000 * count) / (passed + violations.length)) / 100) : null;
  switch (attribute) {
    case '$run':
      return facts.run;
    case '$time':
      return facts.time.toISOString();
    case '$rule':
      return joined(shown.map(({ judged }) => judged.check.name));
    case '$version':
      return joined(shown.map(({ judged }) => facts.versionOf(judged.check.name)));
    case '$column':
      return joined(distinct(shown.flatMap(({ judged }) => judged.results[0]?.columns ?? [])));
    case '$proposed':
      return joined(shown.map(({ proposed }) => proposed));
    case '$failedRules':
      return joined(violations.map(({ judged }) => judged.check.name));
    case '$passed':
      return String(passed);
    case '$failed':
      return String(violations.length);
    case '$passedPercent':
      return share(passed);
    case '$failedPercent':
      return share(violations.length);
  }
}
