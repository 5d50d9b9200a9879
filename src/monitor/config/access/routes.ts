import { groupBy } from '../../../support/collections.js';

/** An address that a source has had: the digest of a database's, or what the paths of a folder's files start with. */
export interface Stop {
  address: string;
  since: number;
  /**
   * If it came to where others led already, as against moving with its data: its tasks are new here if they began at this
   * moment or later. That is all of them, unless it has been here before.
   */
  strangersSince?: number;
}

const ALWAYS = 0;

/** The present address is last. What it has come back from is left out. */
export type Route = Stop[];

/** A route so far, and where its source leads now. */
interface Trip {
  route: Route;
  to: string;
}

export const endOf = (route: Route): string => route.at(-1)?.address ?? '';

export const isFolder = (address: string): boolean => address.endsWith('/');

export const isJoin = ({ strangersSince }: Stop): boolean => strangersSince !== undefined;

/** The moments at which a task has joined others, if it began to read its tables at `began`. */
export const joinsOn = (route: Route, began: number): number[] =>
  route.flatMap(({ since, strangersSince = Infinity }) => (began >= strangersSince ? since : []));

/** The route after one of `all` the trips of a load. */
export function routeAfter(trip: Trip, all: Trip[], now: number): Route {
  const { route, to } = trip;
  if (endOf(route) === to) return route;
  const residents = all.filter((other) => other.to === endOf(other.route) && other.to.startsWith(to));
  const undone = withJoinUndone(trip, all);
  // A folder that is widened may take in some that it has been with, and others that it has not.
  const knowsAll = [...groupBy(residents, (other) => other.to).values()].every((some) => following(undone, some));
  const followed = endOf(undone) === to ? undone : knowsAll ? following(undone, residents) : undefined;
  if (!followed && residents.length) {
    const isGoingBack = route.at(-2)?.address === to && route.at(-3)?.address !== endOf(route);
    return [...route, { address: to, since: now, strangersSince: isGoingBack ? route.at(-1)?.since : ALWAYS }];
  }
  const way = followed ?? undone;
  const wentAway = route.find((stop) => !way.includes(stop))?.since;
  return endOf(way) === to && !wentAway ? way : [...way, { address: to, since: now, strangersSince: wentAway }];
}

/** It goes back to where it was before a join, or to where those that it left there go. If all go, that is a move. */
function withJoinUndone({ route, to }: Trip, all: Trip[]): Route {
  const from = endOf(route);
  if (all.every((other) => endOf(other.route) !== from || other.to === to)) return route;
  const homes = [to, ...all.flatMap((other) => (other.to === to ? endOf(other.route) : []))];
  const home = route.findLastIndex(
    ({ address }, index) => address !== from && homes.includes(address) && route[index + 1]?.strangersSince === ALWAYS,
  );
  return home < 0 ? route : route.slice(0, home + 1);
}

/** If a source that it has been with has gone ahead, or has stayed behind, it counts as having gone the same way. */
function following(route: Route, residents: Trip[]): Route | undefined {
  for (const index of [...route.keys()].reverse()) {
    const ways = residents.flatMap((other) => {
      const shared = other.route.findLastIndex((_, at) => hasReached(stayAt(route, index), stayAt(other.route, at)));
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

/** A folder also reaches those inside it. */
const hasReached = (own: Stay, other: Stay): boolean =>
  other.address.startsWith(own.address) && own.since < other.until && other.since < own.until;
