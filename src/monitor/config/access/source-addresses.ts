import type { Config } from '../../../definitions/config.js';
import type { SourceDefinition } from '../../../sources/source.js';
import { distinctBy, groupBy } from '../../../support/collections.js';
import { digestOf } from '../../../support/digest.js';
import { isLoopback } from '../../../support/loopback.js';
import { withoutCredentials } from '../../../support/secrets.js';
import { keyOf, pastsOf, type Past } from './partings.js';
import { endOf, type Route } from './routes.js';
import { historiesAfter, presentIn, type History } from './trails.js';

const USUAL_PORTS: Record<string, string> = { postgres: '5432', mysql: '3306' };

/** A place at which the claims that were made under some name count. */
export interface Standing {
  /** Without one they wait at the route's end, which may be a folder inside another source's. */
  source?: SourceDefinition;
  route: Route;
  /** If the name has left that place, or been left: the moment at which its claims ended there. */
  until?: number;
  /** Whether the name has since come back from there. */
  isUndone?: boolean;
}

/** Where each source leads, also one that the config no longer has: a task that does not run may still name it. */
export class SourceAddresses {
  readonly all: ReadonlyMap<string, History>;
  private readonly pasts: ReadonlyMap<string, Past[]>;

  /** `folders` has the root of each source of files. */
  constructor(
    private readonly sources: Config['sources'],
    before: Record<string, History>,
    now = 0,
    folders: ReadonlyMap<string, { root?: string }> = new Map(),
  ) {
    const located = [...sources].map(([name, source]) => {
      const root = folders.get(name)?.root;
      return { name, isFiles: !!root, address: root ?? digestOf([source.type.name, databaseOf(source)]) };
    });
    this.all = historiesAfter(new Map(Object.entries(before)), located, now);
    const isPresent = presentIn(this.all);
    const pasts = [...this.all.values()]
      .flatMap(({ trails }) => trails.flatMap(pastsOf))
      .filter((past) => !isPresent(past))
      .sort((a, b) => b.until - a.until);
    this.pasts = groupBy(distinctBy(pasts, keyOf), ({ name }) => name);
  }

  /** With the source itself, or else with its heirs. */
  standingFor(name: string): Standing[] {
    const { trails = [] } = this.all.get(name) ?? {};
    return trails.map(({ carrier, route }) => ({ source: carrier ? this.sources.get(carrier) : undefined, route }));
  }

  /** With the sources that it has parted from. */
  pastOf(name: string): Standing[] {
    const own = new Set(this.standingFor(name).flatMap(({ route }) => route.map(({ since }) => since)));
    return (this.pasts.get(name) ?? []).map(({ address, joins, until }) => ({
      source: [...this.sources.values()].find((source) => this.of(source.name) === address),
      route: [...joins, { address, since: until }],
      until,
      isUndone: joins.some(({ since }) => since < until && !own.has(since)),
    }));
  }

  /** The same for sources of the config that lead to the same place, as far as their addresses tell. */
  of(name: string): string {
    return endOf(this.all.get(name)?.trails[0]?.route ?? []);
  }
}

/** Without secrets, since its digest is stored. */
function databaseOf({ type, options }: SourceDefinition): unknown[] {
  const { url = '', connection }: Partial<Record<string, string>> = { ...(options as object) };
  if (!URL.canParse(url)) return [withoutCredentials(connection ?? url)];
  const { hostname, port, pathname } = new URL(url);
  // The others reach every database of their server by its name.
  return [
    isLoopback(hostname) || hostname,
    port === USUAL_PORTS[type.name] ? '' : port,
    type.name === 'postgres' && pathname,
  ];
}
