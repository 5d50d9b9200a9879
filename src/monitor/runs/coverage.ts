import type { Task } from '../../definitions/config.js';
import { type RegisteredTask, checkIdsOf } from '../../definitions/registered-task.js';
import type { Window } from '../../definitions/windows.js';
import { type DueWindow, timeWindowOf, windowsIn, dueWindows, lookbackOf } from '../../definitions/windows.js';
import type { OnCounted } from '../../engine/measure/changed-windows.js';
import type { Evaluation } from '../../engine/result.js';
import { IncidentRepository } from '../../events/incidents/incident.repository.js';
import type { Reach } from '../../events/incidents/observe.js';
import type { Db } from '../../store/sql.js';
import { statusOf } from '../../support/status.js';
import { ResultRepository } from '../results/result.repository.js';
import type { Progress, StoredTask, TaskWindow } from '../tasks/entities.js';
import { TaskWindowRepository } from '../tasks/task-window.repository.js';
import { TaskRepository } from '../tasks/task.repository.js';
import { ViolationRepository } from '../violations/violation.repository.js';
import type { Run } from './entities.js';
import { windowsToCheck, nextOwed } from './lookback.js';

/** The part of its table that a run is to cover. */
export interface Coverage extends Reach {
  windows?: DueWindow[];
  onCounted?: OnCounted;
  /** Notes how far the run has got, within its transaction. */
  advance(db: Db, evaluations: Evaluation[]): Promise<void>;
}

function cutOfWindows(task: Task): string {
  const { field, size } = task.options.window ?? {};
  return JSON.stringify([field, size, task.timezone]);
}

export async function coverageOf(db: Db, run: Run, registered: RegisteredTask, now: Date): Promise<Coverage> {
  const { id, task } = registered;
  const window = timeWindowOf(task);
  if (!window)
    return {
      windows: run.range ? windowsIn(task, run.range) : undefined,
      advance: (within, [only]) => raiseWatermark(within, id, only),
    };

  const stored = await new TaskRepository(db).findOneByOrFail({ id });
  const cut = cutOfWindows(task);
  const isRecut = (stored.progress.cut ?? cut) !== cut;
  // Before the run, which could otherwise take a row's old window for a later one.
  if (isRecut) await new ViolationRepository(db).forgetScopes(checkIdsOf(registered));
  const progress: Progress = isRecut ? { cut, isRecut } : { ...stored.progress, cut };
  const counted = new Map<string, number>();
  const save = async (within: Db, evaluations: Evaluation[], values: Partial<StoredTask>): Promise<void> => {
    const windows = new TaskWindowRepository(within);
    if (isRecut) await windows.delete({ taskId: id });
    await windows.record(evaluations.map((evaluation) => ({ taskId: id, checkedAt: now, ...foundIn(evaluation) })));
    for (const [label, rows] of counted) await windows.update({ taskId: id, label }, { rows });
    await new TaskRepository(within).update(id, values);
  };
  if (run.range)
    return {
      windows: windowsIn(task, run.range),
      advance: (within, evaluations) => save(within, evaluations, { progress }),
    };

  const all = dueWindows(task, run.slot, lookbackOf(window), stored.checkedUntil) as Window[];
  const [first, newest, oldestWatched] = [all[0], all.at(-1), all.at(-1 - lookbackOf(window))] as [
    Window,
    Window,
    Window,
  ];
  const owedFrom = stored.checkedUntil?.getTime() ?? +newest.start;
  const watchedFrom = progress.watchedFrom ?? Math.min(owedFrom, +newest.start);
  const known = isRecut ? [] : await new TaskWindowRepository(db).since(id, first.start.toJSDate());
  const inIncidents = await new IncidentRepository(db).openPartitions(checkIdsOf(registered));
  const lapsed = task.options.key.length
    ? await new ResultRepository(db).withLapsedAcceptances(checkIdsOf(registered), first.start.toJSDate(), now)
    : [];
  const outdated = known.filter(({ checkedAt }) => stored.recheckUntil && checkedAt <= stored.recheckUntil);
  const wanted = new Set([
    ...inIncidents,
    ...lapsed,
    ...outdated.map(({ label }) => label),
    ...(run.askedWindow ? [run.askedWindow] : []),
  ]);
  const owed = all.filter(({ end }) => +end > owedFrom);
  return {
    windows: windowsToCheck(all, {
      watchedFrom,
      owedFrom,
      wanted,
      known: new Map(known.map((one) => [one.label, one])),
    }),
    onCounted: ({ label }, rows) => void counted.set(label, rows),
    isRecut: progress.isRecut,
    horizon: +oldestWatched.start,
    newsFrom: Math.max(watchedFrom, +oldestWatched.start),
    advance: (within, evaluations) =>
      save(within, evaluations, {
        progress: { cut, watchedFrom },
        checkedUntil: nextOwed(owed, evaluations, now),
      }),
  };
}

function foundIn({ window, at, rows, results }: Evaluation): Pick<TaskWindow, 'label' | 'start' | 'rows' | 'status'> {
  const status = statusOf(results.filter(({ isWhole }) => !isWhole));
  return { label: String(window), start: at, rows: rows ?? null, status };
}

/** Rows that a rule could not check are covered again by the next run. */
async function raiseWatermark(db: Db, taskId: number, evaluation?: Evaluation): Promise<void> {
  const watermark = evaluation?.increment?.next;
  if (watermark && !evaluation.results.some(({ status, isWhole }) => status === 'error' && !isWhole))
    await new TaskRepository(db).update(taskId, { progress: { cut: 'run', watermark }, checkedUntil: null });
}
