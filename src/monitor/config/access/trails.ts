import { distinctBy } from '../../../support/collections.js';
import { keyOf, partingsAfter, type Journey, type Past } from './partings.js';
import { endOf, isJoin, routeAfter } from './routes.js';

/** Where the claims that were made under one name of a source have gone. */
interface Trail extends Journey {
  /** The source that takes them along: that very one, or an heir once it has gone. Without one, they wait at their address. */
  carrier?: string;
}

/** What is remembered of a name that a source has had. */
export interface History {
  isFiles: boolean;
  /** Only one, for as long as the config has the name. */
  trails: Trail[];
}

/** A source of the config. */
interface Located {
  name: string;
  isFiles: boolean;
  address: string;
}

/** The history of every name, after a load with these sources. */
export function historiesAfter(before: Map<string, History>, sources: Located[], now: number): Map<string, History> {
  const addresses = new Map(sources.map(({ name, address }) => [name, address]));
  const lastTrailOf = (name: string): Trail | undefined =>
    before.get(name)?.trails.find(({ carrier }) => carrier === name);
  const goneNow = [...before.keys()].flatMap((name) => (addresses.has(name) ? [] : (lastTrailOf(name) ?? [])));

  /** A new name at the address of one that has just gone is that source renamed. */
  function ownTrail({ name, address }: Located): Trail {
    const own = before.get(name)?.trails ?? [];
    const trail = (own.length ? own : goneNow).find(({ route }) => endOf(route) === address) ?? own[0];
    return { route: [{ address, since: now }], ...trail, carrier: name };
  }

  /** It goes on with those at its address, and with any new source of its kind, which may be it under another name. */
  function handedOn({ carrier, ...journey }: Trail, isFiles: boolean): Trail[] {
    const { route } = journey;
    if (carrier && addresses.has(carrier)) return [{ carrier, ...journey }];
    const peers = sources.filter(({ name }) => carrier && endOf(lastTrailOf(name)?.route ?? []) === endOf(route));
    const here = sources.filter(({ address }) => address === endOf(route));
    const newcomers = sources.filter((one) => carrier && one.isFiles === isFiles && !lastTrailOf(one.name));
    const heirs = [...peers, ...here, ...newcomers].map(({ name }) => ({ carrier: name, ...journey }));
    return peers.length || here.length ? heirs : [...heirs, journey];
  }

  const histories = new Map<string, History>();
  for (const [name, { isFiles, trails }] of before) {
    const all = trails.flatMap((trail) => handedOn(trail, isFiles));
    histories.set(name, { isFiles, trails: distinctBy(all, ({ carrier, route }) => carrier ?? endOf(route)) });
  }
  for (const source of sources) histories.set(source.name, { isFiles: source.isFiles, trails: [ownTrail(source)] });

  const trips = [...histories].flatMap(([name, { trails }]) =>
    trails.flatMap((trail) =>
      trail.carrier ? { name, trail, route: trail.route, to: String(addresses.get(trail.carrier)) } : [],
    ),
  );
  for (const trip of trips) trip.trail.route = routeAfter(trip, trips, now);

  const others = [...before].flatMap(([name, { trails }]) => trails.map((trail) => ({ name, ...trail })));
  const present = presentIn(histories);
  for (const { name, trail, route } of trips) {
    const at = route.at(-1);
    // A name that had gone before is with a source that has its own.
    if (at && lastTrailOf(name)) trail.partings = partingsAfter(trail, at, others, present, now);
  }
  return histories;
}

/** Tells whether a past would only repeat what its name still has at that address. */
export function presentIn(histories: ReadonlyMap<string, History>): (past: Past) => boolean {
  const keys = [...histories].flatMap(([name, { trails }]) =>
    trails.map(({ route }) => keyOf({ name, address: endOf(route), joins: route.filter(isJoin) })),
  );
  const present = new Set(keys);
  return (past) => present.has(keyOf(past));
}
