import { type Task, type Check, usesWindow } from '../../definitions/config.js';
import { literalOf } from '../../fields/field-sql.js';
import type { TableRowSet } from '../../metrics/row-set.js';
import type { Row } from '../../sources/source.js';
import type { FieldType } from '../../sql/column.js';
import { or, isIn, isNull, and } from '../../sql/predicate.js';
import type { Predicate } from '../../sql/sql.js';
import { distinct } from '../../support/collections.js';
import { attempt } from '../../support/errors.js';
import { MASK_MARK } from '../../support/mask.js';
import { CellReader } from '../judge/cells.js';
import type { PassOptions } from '../pass.js';
import { planTask } from '../plan/plan-task.js';
import { prepareTask } from '../prepare/prepare-task.js';
import { listFailing } from './failing-rows.js';
import { keyShapeOf } from './violation-diff.js';

/** More keys than this would cost more to name than a run on new rows alone should. */
const MOST_RECHECKED = 10_000;

const NAMEABLE: FieldType[] = ['text', 'integer', 'number', 'date'];

/** The text of bytes or of a binary fraction is not a literal that equals them. */
async function hasExactKey({ options }: Task, { table }: TableRowSet): Promise<boolean> {
  const columns = await Promise.all(options.key.map((field) => table.columnOf(field)));
  return (
    columns.length > 0 &&
    columns.every(({ float, ownType, nativeType }) => !float && ownType !== 'binary' && nativeType !== 'binary')
  );
}

/** A condition that each of the keys meets. Undefined if one of them cannot be written as the source holds it. */
function amongKeys({ source, key }: TableRowSet, keys: string[]): Predicate | undefined {
  if (!key.every(({ type }) => NAMEABLE.includes(type)) || keys.some((one) => one.includes(MASK_MARK)))
    return undefined;
  const rows = keys.map((one) => JSON.parse(one) as Row);
  const parts = key.map(({ sql, type }, index) => {
    const values = distinct(rows.map((row) => row[index] ?? null));
    const literals = values.flatMap((value) =>
      value === null ? [] : (literalOf(source.dialect, value, type, 'utc') ?? []),
    );
    return or(isIn(sql, literals), values.includes(null) ? isNull(sql) : undefined);
  });
  return and(...parts);
}

async function failingAmong(
  task: Task,
  check: Check,
  keys: string[],
  options: PassOptions & { whole: TableRowSet },
): Promise<Set<string> | undefined> {
  const { whole, mask } = options;
  const among = keys.length <= MOST_RECHECKED && amongKeys(whole, keys);
  if (!among) return undefined;
  const found = new Set<string>();
  if (!keys.length) return found;
  const narrowed = { ...options, whole: { ...whole, where: and(whole.where, among) }, increment: undefined };
  const [planned] = planTask(await prepareTask({ ...task, checks: [check] }, narrowed)).checks;
  const failing = planned?.plan.ok ? planned.plan.value.failing : undefined;
  if (!failing) return undefined;
  const reader = new CellReader(whole.source.settings.timezone, mask);
  for await (const batch of listFailing(failing, failing.rows.key))
    for (const row of batch) found.add(String(reader.key(failing.rows.key, row)));
  return found;
}

/**
 * A run on new rows alone would never see an old one mended, so it looks up the open ones by key. Returns those that
 * still fail, for each check that can tell from the row itself.
 */
export async function recheckOpenRows(
  task: Task,
  options: PassOptions & { whole: TableRowSet },
): Promise<Map<Check, Set<string>>> {
  const { whole, history, samples } = options;
  const stillFailing = new Map<Check, Set<string>>();
  const isFollowed = (check: Check): boolean =>
    check.kind.family === 'row' && usesWindow(check) && !check.kind.comparesRows;
  for (const check of samples && (await hasExactKey(task, whole)) ? task.checks.filter(isFollowed) : []) {
    const entries = await history.violations?.(check, keyShapeOf({ rows: whole }));
    // What stops it here stops the rule on the new rows too, and is reported there.
    const found = entries && (await attempt(() => failingAmong(task, check, [...entries.keys()], options)));
    if (found?.ok && found.value) stillFailing.set(check, found.value);
  }
  return stillFailing;
}
