import { distinctBy } from '../../../support/collections.js';
import { endOf, leftAt, routeAfter, type Route } from './routes.js';

/** Where the claims that were made under one name of a source have gone. */
interface Trail {
  /** The source that takes them along: that very one, or an heir once it has gone. Without one, they wait at their address. */
  carrier?: string;
  route: Route;
}

/** What is remembered of a name that a source has had. */
export interface History {
  isFiles: boolean;
  /** Only one, for as long as the config has the name. */
  trails: Trail[];
  /** The routes that it has come back from. Those who stayed there go by what happened meanwhile. */
  givenUp?: Route[];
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
  const lastRouteOf = (name: string): Route | undefined =>
    before.get(name)?.trails.find(({ carrier }) => carrier === name)?.route;
  const goneNow = [...before.keys()].flatMap((name) => (addresses.has(name) ? [] : [lastRouteOf(name) ?? []]));

  /** A new name at the address of one that has just gone is that source renamed. */
  function ownTrail({ name, address }: Located): Trail {
    const own = before.get(name)?.trails.map(({ route }) => route) ?? [];
    const route = [...own, ...(own.length ? [] : goneNow)].find((one) => endOf(one) === address) ?? own[0];
    return { carrier: name, route: route ?? [{ address, since: now }] };
  }

  /** It goes on with those at its address, and with any new source of its kind, which may be it under another name. */
  function handedOn({ carrier, route }: Trail, isFiles: boolean): Trail[] {
    if (carrier && addresses.has(carrier)) return [{ carrier, route }];
    const peers = sources.filter(({ name }) => carrier && endOf(lastRouteOf(name) ?? []) === endOf(route));
    const here = sources.filter(({ address }) => address === endOf(route));
    const newcomers = sources.filter((one) => carrier && one.isFiles === isFiles && !lastRouteOf(one.name));
    const heirs = [...peers, ...here, ...newcomers].map(({ name }) => ({ carrier: name, route }));
    return peers.length || here.length ? heirs : [...heirs, { route }];
  }

  const histories = new Map<string, History>();
  for (const [name, { isFiles, trails }] of before) {
    const all = trails.flatMap((trail) => handedOn(trail, isFiles));
    histories.set(name, { isFiles, trails: distinctBy(all, ({ carrier, route }) => carrier ?? endOf(route)) });
  }
  for (const source of sources) histories.set(source.name, { isFiles: source.isFiles, trails: [ownTrail(source)] });

  const carried = [...histories.values()].flatMap(({ trails }) => trails.filter(({ carrier }) => carrier));
  const trips = carried.map((trail) => {
    const to = String(addresses.get(String(trail.carrier)));
    return { trail, to, route: endOf(trail.route) === to ? trail.route : leftAt(now, trail.route) };
  });
  for (const trip of trips) trip.trail.route = routeAfter(trip, trips, now);
  return new Map([...histories].map(([name, history]) => [name, withGivenUp(history, before.get(name), now)]));
}

function withGivenUp(history: History, before: History | undefined, now: number): History {
  const stops = history.trails.flatMap(({ route }) => route);
  const lost = (before?.trails ?? []).flatMap(({ route }) =>
    stops.some(({ address, since }) => address === endOf(route) && since === route.at(-1)?.since)
      ? []
      : [leftAt(now, route)],
  );
  return { ...history, givenUp: [...(before?.givenUp ?? []), ...lost] };
}
