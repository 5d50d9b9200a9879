import { BoundTable, ROW } from '../../fields/bound-table.js';
import { taintedNames } from '../../fields/taint.js';
import {
  expressionsOf,
  groupColumns,
  outerQuery,
  rowSetOf,
  rowsIn,
  selectFrom,
  type RowSet,
} from '../../metrics/row-set.js';
import { Sql } from '../../options/decorators.js';
import { ALWAYS } from '../../sql/predicate.js';
import { queryWithTable, subquery, unionAll, withTable } from '../../sql/select.js';
import { relation, sql, type Relation, type Statement } from '../../sql/sql.js';
import { distinct } from '../../support/collections.js';
import type { RuleKind } from '../kind.js';
import type { Listing } from '../listing.js';
import { RowOptions } from '../options.js';
import { judgeRows } from '../row-rule.js';

class SqlOptions extends RowOptions {
  @Sql("A SELECT that returns the failing rows. {table} is the task's table.", { required: true }) query!: string;
}

const TABLE = sql`assay_rows`;

export const sqlRule: RuleKind<SqlOptions, { query: Relation; returned: RowSet; columns: string[] }> = {
  name: 'sql',
  summary: 'A row fails when the query returns it.',
  family: 'row',
  dimension: 'consistency',
  Options: SqlOptions,
  comparesRows: true,
  readsWholeTable: true,
  oneWindowAtATime: true,
  async prepare(options, rows) {
    const { table, source } = rows;
    const own = await table.unqualified().expand(table.withRunDate(options.query), { table: TABLE });
    const from = withTable(own.sql, TABLE, selectFrom(rows, {}));
    const columns = await source.columns(source.dialect.select({ from: relation`${from} ${ROW}` }));
    const fields = own.values.filter(({ sensitive }) => sensitive).map(({ name }) => name.toLowerCase());
    const sensitiveColumns = taintedNames(options.query, [...table.naming.sensitiveColumns, ...fields], table.syntax);
    const naming = { ...table.naming, sensitiveColumns };
    const named = distinct([...own.values.flatMap((value) => value.columns), ...table.columnsIn(options.query)]);
    const returned = rowSetOf(new BoundTable(source, { from, columns }, naming, table.date));
    return { query: own.sql, returned, columns: named };
  },
  plan(options, { query, returned, columns }, rows) {
    const hasKey = rows.key.every((part) => expressionsOf(returned.columns).includes(part.sql));
    const failing = { ...returned, groups: rows.groups, key: hasKey ? rows.key : [] };
    const side = (of: RowSet, isFailing: number): Statement =>
      selectFrom(of, { columns: { ...groupColumns(rows), bad: sql`${isFailing}` } });
    const both = unionAll([side(rows, 0), side(failing, 1)]);
    return {
      query: outerQuery(rows, both, { checked: sql`sum(1 - bad)`, failed: sql`sum(bad)` }),
      columns,
      failing: {
        rows: failing,
        joins: [],
        checked: ALWAYS,
        condition: ALWAYS,
        own: [],
        isDetached: true,
        list: (listing) => listed(query, listing),
      },
      judge: (measured, context) => judgeRows(options, measured, context, 'are returned by the query'),
    };
  },
};

/** The query sees every group, and its answer is then narrowed to one. */
function listed(query: Relation, { rows, inWindow, select }: Listing): Statement {
  const whole = queryWithTable(query, TABLE, select(rowsIn(inWindow)));
  return rows.filter === ALWAYS ? whole : select({ from: subquery(whole, ROW), where: rows.filter });
}
