import type { Config, Task } from '../../../definitions/config.js';
import type { Claim, Claimed, Fence } from '../../../definitions/fence/claim.js';
import { fenceOf, fitsByName, isFencedByName } from '../../../definitions/fence/fence.js';
import { keepersAmong } from '../../../definitions/fence/keepers.js';
import { cached, memoized } from '../../../support/collections.js';
import { isWithin, type Teams } from './policy.js';

export interface ClaimedByTeams extends Claimed {
  teams: Teams;
}

const fencesByOwner = memoized<ClaimedByTeams, Map<string | undefined, Fence | undefined>>(() => new Map());

/** For what is stored with a task, and so shown to all who see its owner's rows. */
export function fenceOfTask(claimed: ClaimedByTeams, { options }: Task): Fence | undefined {
  return cached(fencesByOwner(claimed), options.owner, () =>
    fenceOf(claimed, (owner) => isWithin(claimed.teams, options.owner, owner)),
  );
}

/** A pattern leaves out the tables that are closed to it. */
export const isLeftOut = ({ match, origin, options }: Task, fence?: Fence): boolean =>
  !!match && origin === 'dashboard' && isFencedByName(fence, options);

/** The dashboard's tasks, each behind its fence. */
export function withFences(config: Config, claimed: ClaimedByTeams): Config {
  const tasks = [...config.tasks.values()].flatMap((task) => {
    if (task.origin === 'file') return task;
    const fence = fenceOfTask(claimed, task);
    return isLeftOut(task, fence) ? [] : { ...task, fence };
  });
  return { ...config, tasks: new Map(tasks.map((task) => [task.name, task])) };
}

/** The owners that the files keep a table to. A steward's claim must not hide a task of the files from those who watch it. */
export function keepersInFiles(claimed: Claimed, source: string, table: string): Claim['owner'][] {
  return fitsByName(claimed, source, table).flatMap((fits) => {
    // An open task that may mean another table opens nothing.
    const claims = fits.flatMap(({ claim, certainty }) => (claim.team || certainty === 'sure' ? claim : []));
    const named = claims.filter(({ origin, isIndirect }) => origin === 'file' && !isIndirect);
    return keepersAmong(named).map(({ owner }) => owner);
  });
}
