import { DateTime } from 'luxon';
import { BUILT_IN_CHECKS, HAS_ROWS, type Task } from '../definitions/config.js';
import { measure, type Measured } from '../metrics/scan.js';
import { sharedNeed } from '../metrics/scope.js';
import type { Plan } from '../rules/kind.js';
import { NotArrived, Unreachable } from '../sources/faults.js';
import { distinct } from '../support/collections.js';
import type { Mask } from '../support/mask.js';
import { worst } from '../support/status.js';
import { BUILT_INS, builtInResults, errorResult, identityOf, type Identity } from './built-in.js';
import { CellReader } from './cells.js';
import { sampleOf } from './failing-rows.js';
import { judgeCheck } from './judge-check.js';
import type { Memory } from './memory.js';
import { planTask, type PlannedCheck, type PlannedTask, type PlanSetting } from './plan-task.js';
import type { Evaluation, Result } from './result.js';
import type { JudgedCheck, RowSink } from './row-sink.js';

export interface Setting extends PlanSetting {
  memory: Memory;
  mask: Mask;
  /** Whether to fetch a few failing rows for each result. */
  samples?: boolean;
  rowSink?: RowSink;
  onProgress?(step: string): void;
}

/** Runs one task: bind, plan, measure, judge. Every fault becomes a result; it throws only when it is aborted. */
export async function evaluate(task: Task, setting: Setting): Promise<Evaluation> {
  const errors: unknown[] = [];
  const failed = (identity: Identity, error: unknown): Result => (errors.push(error), errorResult(identity, error));
  const finish = (results: Result[], rest: Partial<Evaluation>): Evaluation => {
    setting.sources.throwIfAborted();
    const status = worst(results.map((result) => result.status));
    return {
      task: task.name,
      status,
      window: null,
      at: setting.now,
      results,
      cleared: [],
      reached: [],
      setback: setbackOf(errors),
      ...rest,
    };
  };

  setting.onProgress?.('reading');
  let planned: PlannedTask;
  try {
    planned = await planTask(task, setting);
  } catch (error) {
    const identities = task.checks.length ? task.checks.map(identityOf) : [BUILT_INS[HAS_ROWS]];
    return finish(
      identities.map((identity) => failed(identity, error)),
      { reached: error instanceof Unreachable ? [] : [task.options.source] },
    );
  }

  setting.onProgress?.('measuring');
  const { scope, checks } = planned;
  const needs = checks.flatMap(({ plan }) => (plan instanceof Error ? [] : plan.need));
  const [size = [], ...outcomes] = await measure([sharedNeed(scope, {}), ...needs]);
  const measured = new Map(needs.map((need, index) => [need, outcomes[index] ?? []]));

  setting.onProgress?.('judging');
  const reader = new CellReader(scope.source.settings.timezone, setting.mask);
  const results =
    size instanceof Error ? [] : builtInResults(task, scope.table.table, Number(size[0]?.values.rows), null);
  const judged = await Promise.all(
    checks.map(async (one): Promise<JudgedCheck> => {
      const { check, plan } = one;
      try {
        if (plan instanceof Error) throw plan;
        return {
          check,
          failing: plan.failing,
          results: await resultsOf(one, plan, measured.get(plan.need) ?? [], task, setting, reader),
        };
      } catch (error) {
        return { check, results: [failed(identityOf(check), error)] };
      }
    }),
  );
  results.unshift(...judged.flatMap((one) => one.results));
  if (size instanceof Error && !errors.length) results.push(failed(BUILT_INS[HAS_ROWS], size));
  results.push(
    ...((await setting.rowSink?.({ task, scope, checks: judged, results, reader, setback: setbackOf(errors) })) ?? []),
  );
  const cleared =
    size instanceof Error ? [] : BUILT_IN_CHECKS.filter((name) => !results.some(({ rule }) => rule === name));

  const answered = distinct([task.options.source, ...checks.flatMap(({ reached }) => reached)]);
  const reached = answered.filter((source) => !results.some(({ unreachable }) => unreachable === source));
  return finish(results, { files: scope.table.table.files, cleared, reached });
}

async function resultsOf(
  planned: PlannedCheck,
  plan: Plan,
  measured: Measured[] | Error,
  task: Task,
  setting: Setting,
  reader: CellReader,
): Promise<Result[]> {
  const { check } = planned;
  if (measured instanceof Error) throw measured;
  const at = DateTime.fromJSDate(setting.now, { zone: task.timezone });
  const history = check.kind.remembers
    ? await setting.memory.history(check, new Date(at.toMillis() - (check.kind.looksBack?.(check.options) ?? 0)))
    : new Map<null, never>();
  const results = judgeCheck(planned, plan, measured, { at, history, reader, mask: setting.mask });
  if (setting.samples && plan.failing && results.some(({ failed }) => failed)) {
    const samples = await sampleOf(plan.failing, reader);
    for (const result of results) result.sample = samples.get(result.group);
  }
  return results;
}

function setbackOf(errors: unknown[]): Evaluation['setback'] {
  if (errors.some((error) => error instanceof NotArrived)) return 'file';
  return errors.some((error) => error instanceof Unreachable && error.passing) ? 'connection' : undefined;
}
