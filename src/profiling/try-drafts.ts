import { bindRules } from '../definitions/bind/bind-rules.js';
import { seemsDated } from '../definitions/bind/dated.js';
import { readLibrary } from '../definitions/bind/library.js';
import type { Check, Config, Task } from '../definitions/config.js';
import { dueWindows, timeWindowOf } from '../definitions/windows.js';
import { evaluate } from '../engine/evaluate.js';
import { NO_HISTORY } from '../engine/history.js';
import type { Result } from '../engine/result.js';
import { groupBy } from '../support/collections.js';
import { isFault } from '../support/status.js';
import type { Profiling } from './profile-task.js';
import { withOneKey } from './suggest/keys.js';
import { withoutStandIns, type Draft } from './suggest/suggestion.js';

export interface Tried extends Draft {
  /** How many rows it flags today. Null for a set rule, or if it has not been run. */
  flagged: number | null;
  /** What it says today, if it fails. */
  finding?: string;
}

/** How many earlier windows an anomaly is tried on, unless the task fills its own. */
const WINDOWS_TRIED = 90;
/** The share of them in which the volume may have alarmed: real outages and peaks are among those. */
const MOST_ALARMS = 0.04;

export function checkOf({ rule }: Draft, name: string, { root }: Config): Check | undefined {
  return bindRules([[{ ...rule, name }, []]], readLibrary(root, []), []).checks[0];
}

/** Without those that a stronger one makes needless. */
export const untried = (drafts: Draft[]): Tried[] => settled(drafts.map((draft) => ({ ...draft, flagged: null })));

const settled = (tried: Tried[]): Tried[] => withOneKey(withoutStandIns(tried));

/** A limit on missing values lies above the profile's own count of them. */
const isCounted = ({ rule }: Draft): boolean => rule.kind === 'required' && !!rule.failAbove;

/** Runs the drafts on the whole table, and anomalies on its history. Those stay that it bears out. */
export async function tryDrafts(drafts: Draft[], task: Task, config: Config, profiling: Profiling): Promise<Tried[]> {
  const isAnomaly = ({ rule }: Draft): boolean => rule.kind === 'anomaly';
  const window = drafts.some(isAnomaly) && !seemsDated(task) ? timeWindowOf(task) : undefined;
  const checks = drafts.flatMap((draft, index) => {
    if (isCounted(draft)) return [];
    const rule = window && !isAnomaly(draft) ? { ...draft.rule, scope: 'table' } : draft.rule;
    return checkOf({ ...draft, rule }, String(index), config) ?? [];
  });
  const evaluations = await evaluate(
    { ...task, options: { ...task.options, window }, checks },
    {
      ...profiling,
      history: NO_HISTORY,
      ...(window
        ? { windows: dueWindows(task, profiling.now, window.fill ?? WINDOWS_TRIED) }
        : { slot: dueWindows(task, profiling.now)?.[0]?.start.toJSDate() }),
    },
  );
  const byRule = groupBy(
    evaluations.flatMap(({ results }) => results),
    ({ rule }) => rule,
  );
  const tried = drafts.flatMap((draft, index): Tried | Tried[] => {
    if (isCounted(draft)) return { ...draft, flagged: 0 };
    const results = byRule.get(String(index));
    if (!results || !isBorneOut(draft, results)) return [];
    const { failed, status, message } = results.at(-1) as Result;
    return isFault(status)
      ? { ...draft, flagged: failed, finding: message }
      : { ...draft, flagged: failed === null ? null : 0 };
  });
  return settled(tried);
}

function isBorneOut({ rule, mostFailing = 1 }: Draft, results: Result[]): boolean {
  if (results.some(({ status }) => status === 'error')) return false;
  if (rule.kind !== 'anomaly')
    return results.every(({ failed, checked }) => Number(failed) <= mostFailing * Number(checked));
  const alarms = results.filter(({ status }) => isFault(status)).length;
  return alarms <= (rule.metric === 'row_count' ? MOST_ALARMS * results.length : 0);
}
