import { setTimeout } from 'node:timers/promises';
import { reportOf, type Result, type RunReport } from '../../engine/result.js';
import type { Leases } from '../../store/leases.js';
import { type Db } from '../../store/sql.js';
import { groupBy } from '../../support/collections.js';
import { UserError } from '../../support/errors.js';
import { statusOf } from '../../support/status.js';
import { type NamedResult, ResultRepository } from '../results/result.repository.js';
import type { Run } from './entities.js';
import { RunRepository } from './run.repository.js';

function asResult({ label, accepted, detail, causes, rowsSql, ...stored }: NamedResult): Result {
  const optional = { accepted: accepted ?? undefined, causes: causes ?? undefined, rowsSql: rowsSql ?? undefined };
  return { ...stored, ...detail, ...optional, group: label || null };
}

/** One report for each window of a recorded run, with what is `shown` of each result. */
export async function reportsOfRun(
  db: Db,
  run: Run,
  task: string,
  shown = (result: NamedResult): NamedResult | [] => result,
): Promise<RunReport[]> {
  const windows = groupBy(
    (await new ResultRepository(db).ofRun(run.id)).flatMap(shown),
    ({ windowStart }) => windowStart,
  );
  return [...(windows.size ? windows : [[null, []] as const])].map(([window, results]) => {
    const [status, files] = [statusOf(results), run.files ?? undefined];
    return { id: run.id, ...reportOf({ task, window, status, files, results: results.map(asResult) }) };
  });
}

interface Waiting {
  /** Called between looks. */
  meanwhile?: () => Promise<void>;
  /** Those of this process, which tell of a run's end without another pause. */
  leases?: Leases<Run>;
}

/** Waits for a run, whichever process has taken it. */
export async function finishedRun(db: Db, id: string, { meanwhile, leases }: Waiting): Promise<Run> {
  for (let pause = 10; ; pause = Math.min(pause * 1.5, 500)) {
    await meanwhile?.();
    const run = await new RunRepository(db).findOneByOrFail({ id });
    if (run.state === 'done') return run;
    if (run.state !== 'queued' && run.state !== 'running')
      throw new UserError(`The run did not take place. ${run.note}.`);
    if (run.state === 'queued' && run.attempts - run.retries > 2)
      throw new UserError(`The run could not be recorded. ${run.note}.`);
    await Promise.race([setTimeout(pause), leases?.workOn(id) ?? []].flat());
  }
}
