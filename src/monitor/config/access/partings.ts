import { distinctBy } from '../../../support/collections.js';
import { endOf, isJoin, type Route, type Stop } from './routes.js';

/**
 * Who has a table depends on all that has happened there, through any source. So when two sources part, each takes the
 * other's past along. This is such a past.
 */
export interface Past {
  /** The name of the source under which its claims were made. */
  name: string;
  /** Where they count now. */
  address: string;
  /** The stops on the way here that have made strangers of any. */
  joins: Route;
  /** The moment at which they ended. */
  until: number;
}

/** A past as it was at the stop at which a source got it. */
interface Parting extends Past {
  at: Stop;
}

/** A route, and the pasts that have been picked up on it. */
export interface Journey {
  route: Route;
  partings?: Parting[];
}

/** The pasts that have come along to the end of a route. */
export const pastsOf = ({ route, partings = [] }: Journey): Past[] =>
  partings.flatMap((parting) => broughtAlong(parting, route) ?? []);

/** Undefined if the route has been taken back to before the parting. */
function broughtAlong({ at, ...past }: Parting, route: Route): Past | undefined {
  const index = placeOf(at, route);
  const address = movedAlong(past.address, at.address, endOf(route));
  if (index < 0 || !address) return undefined;
  const onward = route.slice(index + 1);
  // A source that follows another counts as having left with that.
  const until = Math.min(past.until, onward[0]?.since ?? Infinity);
  return { name: past.name, address, joins: [...past.joins, ...onward.filter(isJoin)], until };
}

const placeOf = (stop: Stop, route: Route): number =>
  route.findIndex(({ address, since }) => address === stop.address && since === stop.since);

/**
 * A source's partings after a load at which it was at `at`, and `others` were the names' routes. `isPresent` tells
 * whether a past would only repeat what its source still has there.
 */
export function partingsAfter(
  { route, partings = [] }: Journey,
  at: Stop,
  others: (Journey & { name: string })[],
  isPresent: (past: Past) => boolean,
  now: number,
): Parting[] {
  const gained = others.flatMap((other) => {
    const address = endOf(other.route);
    if (!isNested(address, at.address)) return [];
    const own = { name: other.name, address, joins: other.route.filter(isJoin), until: now };
    const brought = broughtAlong({ ...own, at }, route);
    return !brought || isPresent(brought) ? [] : [own, ...pastsOf(other)].map((past) => ({ ...past, at }));
  });
  const latestFirst = [...gained, ...partings]
    .filter((parting) => placeOf(parting.at, route) >= 0)
    .map((parting) => ({ parting, past: broughtAlong(parting, route) ?? parting }))
    .sort((a, b) => b.past.until - a.past.until);
  return distinctBy(latestFirst, ({ past }) => keyOf(past)).map(({ parting }) => parting);
}

/** Of the pasts with one key, the latest holds all the others. */
export const keyOf = ({ name, address, joins }: Omit<Past, 'until'>): string =>
  JSON.stringify([name, address, joins.flatMap(({ since, strangersSince }) => (strangersSince ? [] : since))]);

const isNested = (one: string, other: string): boolean => one.startsWith(other) || other.startsWith(one);

/** Where an address lies once that, or a folder above or below it, has moved. A folder that is widened or narrowed has not. */
function movedAlong(address: string, from: string, to: string): string | undefined {
  if (isNested(from, to)) return address;
  if (address.startsWith(from)) return to + address.slice(from.length);
  const below = from.slice(address.length);
  return from.startsWith(address) && to.endsWith(`/${below}`) ? to.slice(0, -below.length) : undefined;
}
