import { ROW } from '../../../fields/bound-table.js';
import { namesOf } from '../../../fields/columns.js';
import type { FieldSql } from '../../../fields/field-sql.js';
import { expressionsOf, readFrom, type SelectedColumn, type TableRowSet } from '../../../metrics/row-set.js';
import { isAlteredInPrint } from '../../../sql/column.js';
import { isNull, oneOrZero } from '../../../sql/predicate.js';
import { added, bare, joined, sql, type Sql } from '../../../sql/sql.js';
import { runsOf } from '../../../support/collections.js';
import { NUMBER } from '../../../support/exact.js';
import type { Candidate, Candidates, PrepareContext } from '../../kind.js';
import { CLUSTER, clustered } from './clusters.js';
import type { DuplicatesOptions } from './options.js';

const ORDERING = /^(.*?)(?:\s+(asc|desc))?(?:\s+nulls\s+(first|last))?\s*$/is;

/** The rows of each cluster, the preferred first. A row without a duplicate is a cluster of one. */
export async function candidatesByCluster(
  options: DuplicatesOptions,
  rowSet: TableRowSet,
  context: PrepareContext,
  prefer: string[],
): Promise<Candidates> {
  const { table } = rowSet;
  const columns = await Promise.all(rowSet.columns.map(({ name }) => table.unbound(name).value(name, 'text')));
  const fullness = added(columns.map(({ missing }) => oneOrZero(missing)));
  const orderings = await Promise.all(
    prefer.map(async (ordering) => {
      const [, expression = '', direction = 'asc', nulls = 'last'] = ORDERING.exec(ordering) ?? [];
      // A bare column of a text file would be ordered as text, with 10 before 9.
      const { sql: value } = await table.expand(table.has(expression) ? `{${expression}}` : expression);
      return sql`${oneOrZero(isNull(value))} ${nulls.toLowerCase() === 'last' ? sql`asc` : sql`desc`}, ${value} ${bare(direction)}`;
    }),
  );
  const rank: SelectedColumn = {
    name: 'rank',
    type: 'integer',
    sensitive: false,
    sql: sql`row_number() over (order by ${joined([...orderings, fullness, ...expressionsOf(rowSet.key)])})`,
  };
  const altered = namesOf(table.table.columns.filter(isAlteredInPrint));
  const filled = rowSet.columns.map((column, index) => {
    const { missing, present } = columns[index] as FieldSql;
    const value = altered.includes(column.name) ? present : column.sql;
    return { ...column, sql: sql`case when ${missing} then null else ${value} end` };
  });
  const { rows } = await clustered(options, { ...rowSet, columns: [rank, ...filled] }, { ...context, wholeRows: true });
  const [ranked, ...selected] = expressionsOf(rows.columns) as [Sql, ...Sql[]];
  const orderBy = [sql`coalesce(${CLUSTER}, ${ROW}.assay_row)`, sql`cast(${ranked} as bigint)`];
  const read = [...orderBy, sql`${ROW}.assay_row + 1`, ...expressionsOf(rows.key), ...selected];
  const isKeyShown = rows.key.length > 0 && !rows.key.some(({ sensitive }) => sensitive);

  async function* things(): AsyncGenerator<Candidate[]> {
    for await (const records of runsOf(readFrom(rows, { columns: read, orderBy }), ([cluster]) => cluster)) {
      yield records.map(([, , number, ...fields]) => {
        const key = fields.splice(0, rows.key.length);
        const numbers = fields.map((value) => (value !== null && NUMBER.test(value) ? value : null));
        return { origin: isKeyShown ? key.join(' ') : `row ${number}`, key: [], fields, numbers };
      });
    }
  }
  return { tables: [], key: [], fields: rowSet.columns, things: things() };
}
