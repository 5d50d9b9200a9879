import { isDeepStrictEqual } from 'node:util';
import { distinctBy } from '../../../support/collections.js';

/** An address that a task's source has had. */
interface Stop {
  /** One, unless the source has gone and several came in its place. */
  digests: string[];
  since: number;
  /** Whether it came to where other tasks read already, as against moving with its data. */
  isJoin?: boolean;
}

/** The addresses at which a task has read, the present one last. A join that it has come back from is left out. */
export type Route = Stop[];

/** A route so far, and where its source leads now. */
interface Trip {
  route: Route;
  to: string[];
}

const meet = (some: string[], others: string[]): boolean => some.some((digest) => others.includes(digest));
const endOf = (route: Route): string[] => route.at(-1)?.digests ?? [];

/** Takes all the trips of one load, and tells the route that each of them makes. */
export function router(all: Trip[], now: number): (trip: Trip) => Route {
  // Most tasks share their way, and differ only in when they began.
  const oldestFirst = all.toSorted((a, b) => Number(a.route[0]?.since) - Number(b.route[0]?.since));
  const trips = distinctBy(oldestFirst, ({ route, to }) => JSON.stringify([route[0]?.digests, route.slice(1), to]));
  return ({ route, to }) => {
    const from = endOf(route);
    if (isDeepStrictEqual(from, to)) return route;
    const gained = to.filter((digest) => !from.includes(digest));
    const residents = trips.filter((other) => meet(endOf(other.route), gained) && meet(other.to, gained));
    const leavesOthers = trips.some((other) => meet(endOf(other.route), from) && !meet(other.to, to));
    // If all go to where one of them came from, that is a move like any other.
    const known = residents.length ? following(route, residents) : leavesOthers && withJoinUndone(route, gained);
    return known || [...route, { digests: to, since: now, isJoin: residents.length > 0 }];
  };
}

/** If one that it has been with has gone ahead, or has stayed behind, it counts as having gone the same way. */
function following(route: Route, residents: Trip[]): Route | undefined {
  for (const index of [...route.keys()].reverse()) {
    const ways = residents.flatMap((other) => {
      const shared = other.route.findLastIndex((_, at) => overlap(stayAt(route, index), stayAt(other.route, at)));
      return shared < 0 ? [] : [other.route.slice(shared + 1)];
    });
    const [earliest] = ways.sort((a, b) => (a[0]?.since ?? 0) - (b[0]?.since ?? 0));
    if (earliest) return [...route.slice(0, index + 1), ...earliest];
  }
  return undefined;
}

type Stay = Stop & { until: number };

const stayAt = (route: Route, index: number): Stay => ({
  ...(route[index] as Stop),
  until: route[index + 1]?.since ?? Infinity,
});

const overlap = (a: Stay, b: Stay): boolean => meet(a.digests, b.digests) && a.since < b.until && b.since < a.until;

function withJoinUndone(route: Route, to: string[]): Route | undefined {
  const back = route.findLastIndex(({ digests }, index) => meet(digests, to) && route[index + 1]?.isJoin);
  return back < 0 ? undefined : route.slice(0, back + 1);
}

export const joinsOn = (route: Route): number[] => route.flatMap(({ isJoin, since }) => (isJoin ? since : []));
