import type { Rows, Scope } from '../metrics/scope.js';
import { stage, type Staged } from '../metrics/stage.js';
import type { Value } from '../metrics/value.js';
import type { FieldType } from '../sources/source.js';
import type { PlanContext } from './kind.js';

/** The type in which a field compares across tables: the declared one, or else the first that is not plain text. */
export async function commonType(field: string, scope: Scope, others: [Scope, string][]): Promise<FieldType> {
  const columns = await Promise.all(
    [[scope, field] as const, ...others].map(([{ table }, name]) => table.columnOf(name)),
  );
  const types = columns.map(({ type }) => type);
  const found = types.includes('timestamp') ? 'timestamp' : (types.find((type) => type !== 'text') ?? 'text');
  return scope.table.declaredType(field) ?? (found === 'integer' ? 'number' : found);
}

/** Brings tables to one source, so that they can be joined. They stay where they are if they already share one. */
export async function together(
  own: [Scope, Value[]],
  others: [Scope, Value[]][],
  context: PlanContext,
): Promise<[Staged, ...Staged[]]> {
  const [scope] = own;
  const isShared = others.every(([other]) => other.source === scope.source);
  const moved = async (rows: Rows, values: Value[]): Promise<Staged> =>
    isShared ? { rows, values } : stage({ rows, values }, await context.scratch(), scope.table.date);
  const staged: [Staged, ...Staged[]] = [
    await moved(isShared || context.wholeRows ? scope : { ...scope, cells: [] }, own[1]),
  ];
  for (const [other, values] of others) staged.push(await moved({ ...other, cells: [] }, values));
  return staged;
}
