import { BoundTable, ROW } from '../../fields/bound-table.js';
import { taintedNames } from '../../fields/taint.js';
import {
  groupColumns,
  outerQuery,
  rowSetOf,
  selectFrom,
  type RowSet,
  type SelectedColumn,
} from '../../metrics/row-set.js';
import { Sql } from '../../options/decorators.js';
import { unionAll, withTable } from '../../sql/select.js';
import { ALWAYS, relation, sql, type Statement } from '../../sql/sql.js';
import { distinct } from '../../support/collections.js';
import type { RuleKind } from '../kind.js';
import { RowOptions } from '../options.js';
import { judgeRows } from '../row-rule.js';

class SqlOptions extends RowOptions {
  @Sql("A SELECT that returns the failing rows. {table} is the task's table.", { required: true }) query!: string;
}

const TABLE = sql`assay_rows`;

export const sqlRule: RuleKind<SqlOptions> = {
  name: 'sql',
  summary: 'A row fails when the query returns it.',
  family: 'row',
  dimension: 'consistency',
  Options: SqlOptions,
  oneWindowAtATime: true,
  async plan(options, rowSet) {
    const { table, source } = rowSet;
    const own = await table.unqualified().expand(table.withRunDate(options.query), { table: TABLE });
    const from = withTable(own.sql, TABLE, selectFrom(rowSet, {}));
    const columns = await source.columns(source.dialect.select({ from: relation`${from} ${ROW}` }));
    const fields = own.values.filter(({ sensitive }) => sensitive).map(({ name }) => name.toLowerCase());
    const sensitiveColumns = taintedNames(options.query, [...table.naming.sensitiveColumns, ...fields], table.syntax);
    const returned = rowSetOf(
      new BoundTable(source, { from, columns }, { ...table.naming, sensitiveColumns }, table.date),
    );
    const isReturned = ({ sql: cell }: SelectedColumn): boolean => returned.columns.some((other) => other.sql === cell);
    const rows = { ...returned, groups: rowSet.groups, key: rowSet.key.every(isReturned) ? rowSet.key : [] };

    const side = (of: RowSet, isFailing: number): Statement =>
      selectFrom(of, { columns: { ...groupColumns(rowSet), bad: sql`${isFailing}` } });
    return {
      query: outerQuery(rowSet, unionAll([side(rowSet, 0), side(rows, 1)]), {
        checked: sql`sum(1 - bad)`,
        failed: sql`sum(bad)`,
      }),
      columns: distinct([...own.values.flatMap((value) => value.columns), ...table.columnsIn(options.query)]),
      failing: { rows, joins: [], checked: ALWAYS, condition: ALWAYS, own: [], isDetached: true },
      judge: (measured, context) => judgeRows(options, measured, context, 'are returned by the query'),
    };
  },
};
