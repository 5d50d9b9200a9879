import { usesWindow, type Check } from '../../definitions/config.js';
import type { Window } from '../../definitions/windows.js';
import { hasValue } from '../../fields/among.js';
import type { TableRowSet } from '../../metrics/row-set.js';
import type { Plan } from '../../rules/kind.js';
import type { Row } from '../../sources/source.js';
import { and } from '../../sql/predicate.js';
import { columnsOfCause, type Cause } from '../../support/cause.js';
import { MASK_MARK } from '../../support/mask.js';
import { isFault } from '../../support/status.js';
import type { CheckHistory, LastVerdict } from '../history.js';
import { isWorse } from '../judge/earlier.js';
import type { Findings } from '../judge/window-judge.js';
import { rowSetOfCheck } from '../prepare/open-table.js';
import type { PrepareOptions } from '../prepare/prepare-task.js';
import { withinWindows } from '../prepare/within-windows.js';
import type { Evaluation, Result } from '../result.js';

/** A result with a fault whose cause is to be looked for. */
export interface Suspect {
  result: Result;
  check: Check;
  plan: Plan;
  findings: Findings;
  /** The window that it speaks for, if that is a part of the table. */
  window?: Window;
  /** The values of its group, as the source has printed them. */
  labels: Row;
  /** The labels by which the plan's own query knows it: those, after its window's number if there are several. */
  place: Row;
  /** Whether the rule has checked every one of the rows. */
  hasCheckedAll: boolean;
}

/** The faults of a pass that are new or worse, the newest window first. Those that are as they were get their causes back. */
export async function suspectsIn(
  findings: Findings,
  evaluations: Evaluation[],
  {
    windows,
    increment,
    isDated,
    history,
    isEarlier,
    now,
  }: PrepareOptions & { history: CheckHistory; isEarlier?: boolean },
): Promise<Suspect[]> {
  const suspects: Suspect[] = [];
  for (const [age, { results }] of evaluations.toReversed().entries()) {
    const due = windows?.at(-1 - age);
    // Of the windows that are being filled in or caught up with, only the newest is anyone's news.
    if ((age || isEarlier) && !due?.last) continue;
    for (const [check, measured] of findings.checks) {
      const faults = results.filter((one) => one.rule === check.name && isFault(one.status) && !one.isAbsent);
      if (!measured.ok || !faults.length) continue;
      const { plan, groups, partitions } = measured.value;
      const own = partitions.at(-1 - age);
      const window = usesWindow(check) && findings.task.options.window ? due : undefined;
      if (!own || !(plan.failing ?? (plan.metric && window && +window.end <= +now && !isDated))) continue;
      const hasNewRows = increment && usesWindow(check);
      const before = hasNewRows ? [] : ((await history.lastVerdicts?.(check, own.partition)) ?? []);
      for (const result of faults) {
        const last = before.find(({ label }) => label === (result.group ?? ''));
        const found = own.found.find(({ labels }) => findings.reader.label(groups, labels) === result.group);
        if (last && isFault(last.status) && !result.violations?.new && !isWorse(result, last))
          result.causes = keptCauses(result, last, findings.whole);
        else if (found) {
          const number = partitions.length > 1 ? [String(partitions.length - age)] : [];
          suspects.push({
            result,
            check,
            plan,
            findings,
            window,
            labels: found.labels,
            place: [...number, ...found.labels],
            hasCheckedAll: found.values.checked === found.values.rows,
          });
        }
      }
    }
  }
  return suspects;
}

function keptCauses(result: Result, last: LastVerdict, { table }: TableRowSet): Cause[] | undefined {
  const isSame = result.checked === last.checked && result.failed === last.failed && result.value === last.value;
  const isNowSensitive = (cause: Cause): boolean =>
    columnsOfCause(cause).some(
      (name) => table.isSensitive(name) && cause.where[name] !== null && !cause.where[name]?.startsWith(MASK_MARK),
    );
  return isSame ? last.causes?.filter((cause) => !isNowSensitive(cause)) : undefined;
}

/** The task's rows that a result speaks for. Given `windows`, their like in those, grouped by window. */
export async function rowsOfSuspect(
  { check, findings, window, labels }: Suspect,
  windows = window && [window],
): Promise<TableRowSet> {
  const { task, whole } = findings;
  const rows =
    windows && task.options.window
      ? await rowSetOfCheck(await withinWindows(whole, task.options.window, windows), check)
      : await findings.rowsOf(check);
  const first = rows.groups.length - labels.length;
  const inGroup = rows.groups.slice(first).map((group, index) => hasValue(rows.source, group, labels[index] ?? null));
  return { ...rows, filter: and(rows.filter, ...inGroup), groups: rows.groups.slice(0, first) };
}
