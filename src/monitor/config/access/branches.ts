import { isOpenEnded, overlaps, type Route } from './routes.js';

/** A way that a source's claims have gone with another source, from where the two parted. They ended at that moment. */
interface Branch {
  route: Route;
  until: number;
  /** The route that it has branched off. */
  stem: Route;
}

const keyOf = (route: Route): string =>
  JSON.stringify([
    isOpenEnded(route),
    route.map(({ address, since, strangersSince }) => [address, since, strangersSince]),
  ]);

/**
 * Who has a table depends on all that has happened there, through any source. So when two sources part, each takes the
 * other's past along. `all` has the routes of every source.
 */
export function branchesOf(own: Route[], all: Route[]): Branch[] {
  const waiting = own.map((route) => ({ route, until: Infinity, stem: route, partedAt: 0 }));
  const found = new Map(waiting.map((one) => [keyOf(one.route), one]));
  for (const parent of waiting) {
    for (const { route, partedAt } of all.flatMap((other) => waysWith(parent.route, other, parent.partedAt))) {
      const branch = { route, until: Math.min(parent.until, partedAt), stem: parent.stem, partedAt };
      if (branch.until <= (found.get(keyOf(route))?.until ?? 0)) continue;
      found.set(keyOf(route), branch);
      waiting.push(branch);
    }
  }
  return [...found.values()].filter(({ route, until }) => until < Infinity && isOpenEnded(route));
}

/** For each stop at which the two have parted after that moment, the route as if it had gone on with the other. */
function waysWith(route: Route, other: Route, after: number): { route: Route; partedAt: number }[] {
  return route.flatMap((own, index) =>
    other.flatMap((stop, at) => {
      const partedAt = Math.min(own.until ?? Infinity, stop.until ?? Infinity);
      if (partedAt <= after || partedAt === Infinity) return [];
      if (!overlaps(own, stop) || !isNested(own.address, stop.address)) return [];
      const way = [...route.slice(0, index), { ...own, until: stop.until }];
      for (const next of other.slice(at + 1)) {
        const address = movedAlong(own.address, stop.address, next.address);
        if (!address) break;
        way.push({ ...next, address });
      }
      return { route: way, partedAt };
    }),
  );
}

const isNested = (one: string, other: string): boolean => one.startsWith(other) || other.startsWith(one);

/** Where an address lies once that, or a folder above or below it, has moved. A folder that is widened or narrowed has not. */
function movedAlong(address: string, from: string, to: string): string | undefined {
  if (from !== to && isNested(from, to)) return undefined;
  if (address.startsWith(from)) return to + address.slice(from.length);
  const below = from.slice(address.length);
  return to.endsWith(`/${below}`) ? to.slice(0, -below.length) : undefined;
}
