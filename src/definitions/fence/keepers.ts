import { distinct, groupBy } from '../../support/collections.js';
import { isGiven, type Claim } from './claim.js';

/**
 * Replays all the claims that there have been on one table, and returns those that keep it now. None means that it is
 * open to all. The claims wait in a queue, in which those of the table's last keepers come first.
 */
export function keepersAmong(claims: Claim[]): Claim[] {
  const arrivals = groupBy(
    claims.toSorted((a, b) => Number(b.origin === 'file') - Number(a.origin === 'file') || a.edit - b.edit),
    ({ from }) => from,
  );
  const moments = distinct(claims.flatMap(({ from, until }) => [from, until ?? from])).sort((a, b) => a - b);
  let [queue, kept]: [Claim[], Claim[]] = [[], []];
  for (const now of moments) {
    // A deleted task can keep a table, but never get one.
    const arrived = (arrivals.get(now) ?? []).filter(
      (one) => !one.isDeleted || kept.some(({ task }) => task === one.task),
    );
    const present = inOrderOf(queue, [...queue.filter(({ until }) => until !== now), ...arrived]);
    const [teams, isOpened] = [keepingTeams(present, kept), isOpenedByFiles(present)];
    kept = present.filter(({ team, isDeleted }) => teams.includes(team) && !(isDeleted && isOpened));
    queue = [...kept, ...present.filter(({ team, isDeleted }) => !teams.includes(team) && !isDeleted)];
  }
  return isOpenedByFiles(queue) ? [] : kept;
}

/** A task keeps its place through its edits. */
function inOrderOf(before: Claim[], claims: Claim[]): Claim[] {
  const places = new Map(before.map(({ task }, place) => [task, place]));
  const placeOf = ({ task }: Claim): number => places.get(task) ?? before.length;
  return claims.sort((a, b) => placeOf(a) - placeOf(b));
}

function isOpenedByFiles(queue: Claim[]): boolean {
  const named = queue.filter(isGiven);
  return named.length > 0 && named.every(({ team }) => !team);
}

/** The files decide. Otherwise the table stays where it is, and only if it cannot does it go to the next in the queue. */
function keepingTeams(queue: Claim[], kept: Claim[]): Claim['team'][] {
  const ofTeams = queue.filter(({ team }) => team);
  const live = ofTeams.filter(({ isDeleted }) => !isDeleted);
  const liveFirst = [...live, ...ofTeams];
  const heirs = [...groupBy(kept, ({ team }) => team)].flatMap(([team, claims]) => {
    const tasks = new Set(claims.map(({ task }) => task));
    // A task that is handed to another team takes the table along, unless an earlier one stays behind.
    return liveFirst.find((claim) => claim.team === team || tasks.has(claim.task)) ?? [];
  });
  // What the files once said of another database decides only among those that have come from there.
  const isBinding = ({ lapsedBy }: Claim): boolean => !lapsedBy || kept.every(({ joins }) => joins?.includes(lapsedBy));
  const deciding = [live.filter(isGiven).filter(isBinding), heirs, live.slice(0, 1)].find((some) => some.length) ?? [];
  return distinct(deciding.map(({ team }) => team));
}
