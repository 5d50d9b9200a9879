import type { FieldSql } from '../fields/field-sql.js';
import type { TableRowSet } from '../metrics/row-set.js';
import { needsNormalForm, stage, type Staged } from '../metrics/stage.js';
import type { Scratch } from '../sources/duckdb/scratch.js';
import { UserError } from '../support/errors.js';
import type { PrepareContext } from './kind.js';

/** Copies rows to the run's scratch database, unless they are there already. */
export function inScratch(all: TableRowSet, values: FieldSql[], to: Scratch, context: PrepareContext): Promise<Staged> {
  const rows = context.wholeRows ? all : { ...all, columns: [] };
  return stage({ rows, values }, to, all.table.date, context);
}

/** Brings a list to the same source as the task's rows, so that they can be joined. */
export async function together(
  [rows, values]: [TableRowSet, FieldSql[]],
  [list, listed]: [TableRowSet, FieldSql[]],
  context: PrepareContext,
): Promise<[Staged, Staged]> {
  if (list.source === rows.source && !values.some(needsNormalForm))
    return [
      { rows, values },
      { rows: list, values: listed },
    ];
  const scratch = await context.scratch([rows, list]);
  return [
    await inScratch(rows, values, scratch, context),
    await inScratch({ ...list, columns: [] }, listed, scratch, context),
  ];
}

/** A group that only another table has takes its label from there, but is masked as the task's own field is. */
export function requireMaskedLabels([own = [], ...others]: FieldSql[][]): void {
  const bare = own.find(({ sensitive }, index) => !sensitive && others.some((groups) => groups[index]?.sensitive));
  if (bare)
    throw new UserError(
      `"${bare.name}" is sensitive in the other table, and the labels of groups would show it. Give that field "sensitive: true".`,
    );
}
