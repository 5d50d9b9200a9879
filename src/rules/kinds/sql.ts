import { BoundTable, ROW } from '../../fields/bound-table.js';
import { taintedNames } from '../../fields/taint.js';
import { aliased, rowsIn, rowSetOf, type SelectedColumn } from '../../metrics/row-set.js';
import { Sql } from '../../options/decorators.js';
import { distinct } from '../../support/collections.js';
import type { RuleKind } from '../kind.js';
import { RowOptions } from '../options.js';
import { judgeRows } from '../row-rule.js';

class SqlOptions extends RowOptions {
  @Sql("A SELECT that returns the failing rows. {table} is the task's table.", { required: true }) query!: string;
}

export const sql: RuleKind<SqlOptions> = {
  name: 'sql',
  summary: 'A row fails when the query returns it.',
  family: 'row',
  dimension: 'consistency',
  Options: SqlOptions,
  oneWindowAtATime: true,
  async plan(options, rowSet) {
    const { table, source } = rowSet;
    const own = await table.unqualified().expand(table.withRunDate(options.query), { table: 'assay_rows' });
    const from = withTable(own.sql, `assay_rows as (select * from ${rowsIn(rowSet)})`);
    const columns = await source.columns(`select * from ${from} ${ROW}`);
    const fields = own.values.filter(({ sensitive }) => sensitive).map(({ name }) => name.toLowerCase());
    const sensitiveColumns = taintedNames(options.query, [...table.naming.sensitiveColumns, ...fields], table.syntax);
    const returned = rowSetOf(
      new BoundTable(source, { from, columns }, { ...table.naming, sensitiveColumns }, table.date),
    );
    const isReturned = ({ sql: cell }: SelectedColumn): boolean => returned.columns.some((other) => other.sql === cell);
    const rows = { ...returned, groups: rowSet.groups, key: rowSet.key.every(isReturned) ? rowSet.key : [] };

    const side = (isFailing: number, relation: string): string =>
      `select ${[
        ...aliased(
          rowSet.groups.map((group) => group.sql),
          'g',
        ),
        `${isFailing} as bad`,
      ].join(', ')} from ${relation}`;
    return {
      query: {
        source,
        from: `(${side(0, rowsIn(rowSet))}\nunion all ${side(1, rows.from)}) _s`,
        groups: rowSet.groups.map((_, index) => `g${index}`),
        aggregates: { rows: 'count(*)', checked: 'sum(1 - bad)', failed: 'sum(bad)' },
      },
      columns: distinct([...own.values.flatMap((value) => value.columns), ...table.columnsIn(options.query)]),
      failing: { rows, joins: '', checked: 'true', condition: 'true', own: [], isDetached: true },
      judge: (measured, context) => judgeRows(options, measured, context, 'are returned by the query'),
    };
  },
};

/** It joins the query's own WITH if there is one: MariaDB does not let an inner WITH see an outer. */
function withTable(query: string, definition: string): string {
  const start = /^\((?:\s|--.*\n)*with(?:\s+recursive)?\s/i.exec(query)?.[0];
  return start
    ? `${start}${definition}, ${query.slice(start.length)}`
    : `(with ${definition} select * from ${query} _q)`;
}
