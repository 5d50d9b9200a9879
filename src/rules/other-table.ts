import type { Rows, Scope } from '../metrics/scope.js';
import { stage, type Staged } from '../metrics/stage.js';
import type { Value } from '../metrics/value.js';
import type { FieldType } from '../sources/source.js';
import type { PlanContext } from './kind.js';
import type { Scratch } from '../sources/duckdb/scratch.js';

/** The type in which a field compares across tables: the declared one, or else the first that is not plain text. */
export async function commonType(field: string, scope: Scope, others: [Scope, string][]): Promise<FieldType> {
  const columns = await Promise.all(
    [[scope, field] as const, ...others].map(([{ table }, name]) => table.columnOf(name)),
  );
  const types = columns.map(({ type }) => type);
  const found =
    (['timestamp', 'boolean'] as const).find((type) => types.includes(type)) ??
    types.find((type) => type !== 'text') ??
    'text';
  return scope.table.declaredType(field) ?? (found === 'integer' ? 'number' : found);
}

/** Copies rows to the run's scratch database, unless they are there already. */
export async function inScratch(
  scope: Scope,
  values: Value[],
  scratch: Scratch,
  context: PlanContext,
  parts: Partial<Rows> = {},
): Promise<Staged> {
  const rows = { ...scope, ...(!context.wholeRows && { cells: [] }), ...parts };
  return stage({ rows, values }, scratch, scope.table.date, context.isDryRun);
}

/** Brings a list to the same source as the task's rows, so that they can be joined. */
export async function together(
  [scope, values]: [Scope, Value[]],
  [list, listed]: [Scope, Value[]],
  context: PlanContext,
): Promise<[Staged, Staged]> {
  if (list.source === scope.source)
    return [
      { rows: scope, values },
      { rows: list, values: listed },
    ];
  const scratch = await context.scratch([scope, list]);
  return [
    await inScratch(scope, values, scratch, context),
    await inScratch(list, listed, scratch, context, { cells: [] }),
  ];
}
