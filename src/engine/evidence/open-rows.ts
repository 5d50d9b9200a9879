import { type Task, type Check, usesWindow } from '../../definitions/config.js';
import type { TableRowSet } from '../../metrics/row-set.js';
import { and } from '../../sql/predicate.js';
import { attempt } from '../../support/errors.js';
import { CellReader } from '../judge/cells.js';
import type { PassOptions } from '../pass.js';
import { planTask } from '../plan/plan-task.js';
import { prepareTask } from '../prepare/prepare-task.js';
import { amongKeys } from './among-keys.js';
import { listFailing } from './failing-rows.js';
import { keyShapeOf } from './violation-diff.js';

async function failingAmong(
  task: Task,
  check: Check,
  keys: string[],
  options: PassOptions & { whole: TableRowSet },
): Promise<Set<string> | undefined> {
  const { whole, mask } = options;
  const among = amongKeys(whole, keys);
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
  for (const check of samples && whole.key.length ? task.checks.filter(isFollowed) : []) {
    const entries = await history.violations?.(check, keyShapeOf({ rows: whole }));
    // What stops it here stops the rule on the new rows too, and is reported there.
    const found = entries && (await attempt(() => failingAmong(task, check, [...entries.keys()], options)));
    if (found?.ok && found.value) stillFailing.set(check, found.value);
  }
  return stillFailing;
}
