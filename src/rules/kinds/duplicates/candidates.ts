import { ROW } from '../../../fields/bound-table.js';
import { aliased, rowsIn, type SelectedColumn, type TableRowSet } from '../../../metrics/row-set.js';
import { runsOf } from '../../../support/collections.js';
import { NUMBER } from '../../../support/exact.js';
import type { Candidate, Candidates, PlanContext } from '../../kind.js';
import { CLUSTER, clustered, type DuplicatesOptions } from './clusters.js';

const ORDERING = /^(.*?)(?:\s+(asc|desc))?(?:\s+nulls\s+(first|last))?\s*$/is;

/** The rows of each cluster, the preferred first. A row without a duplicate is a cluster of one. */
export async function candidatesByCluster(
  options: DuplicatesOptions,
  rowSet: TableRowSet,
  context: PlanContext,
  prefer: string[],
): Promise<Candidates> {
  const { table } = rowSet;
  const columns = await Promise.all(
    rowSet.columns.map(({ name }) => table.rebound({ [name]: { column: name } }).value(name, 'text')),
  );
  const fullness = `${columns.map(({ missing }) => `case when ${missing} then 1 else 0 end`).join(' + ')}`;
  const orderings = await Promise.all(
    prefer.map(async (ordering) => {
      const [, expression = '', direction = 'asc', nulls = 'last'] = ORDERING.exec(ordering) ?? [];
      // A bare column of a text file would be ordered as text, with 10 before 9.
      const { sql } = await table.expand(table.has(expression) ? `{${expression}}` : expression);
      return `case when ${sql} is null then 1 else 0 end ${nulls.toLowerCase() === 'last' ? 'asc' : 'desc'}, ${sql} ${direction}`;
    }),
  );
  const rank: SelectedColumn = {
    name: 'rank',
    type: 'integer',
    sensitive: false,
    sql: `row_number() over (order by ${[...orderings, fullness, ...rowSet.key.map(({ sql }) => sql)].join(', ')})`,
  };
  const filled = rowSet.columns.map((column, index) => ({
    ...column,
    sql: `case when ${columns[index]?.missing} then null else ${column.sql} end`,
  }));
  const { rows } = await clustered(options, { ...rowSet, columns: [rank, ...filled] }, { ...context, wholeRows: true });
  const [ranked, ...cells] = rows.columns.map(({ sql }) => sql);
  const read = [
    `coalesce(${CLUSTER}, ${ROW}.assay_row)`,
    `cast(${ranked} as bigint)`,
    `${ROW}.assay_row + 1`,
    ...rows.key.map(({ sql }) => sql),
    ...cells,
  ];
  const isKeyShown = rows.key.length > 0 && !rows.key.some(({ sensitive }) => sensitive);

  async function* things(): AsyncGenerator<Candidate[]> {
    for await (const records of runsOf(
      rows.source.query(`select ${aliased(read, 'c').join(', ')} from ${rowsIn(rows)} order by 1, 2`),
      ([cluster]) => cluster,
    )) {
      yield records.map(([, , number, ...fields]) => {
        const key = fields.splice(0, rows.key.length);
        return {
          origin: isKeyShown ? key.join(' ') : `row ${number}`,
          key: [],
          fields,
          numbers: fields.map((value) => (value !== null && NUMBER.test(value) ? value : null)),
        };
      });
    }
  }
  return { tables: [], key: [], fields: rowSet.columns, things: things() };
}
