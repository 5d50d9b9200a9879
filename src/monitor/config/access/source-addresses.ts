import type { Config } from '../../../definitions/config.js';
import type { SourceDefinition } from '../../../sources/source.js';
import { cached, distinctBy } from '../../../support/collections.js';
import { digestOf } from '../../../support/digest.js';
import { isLoopback } from '../../../support/loopback.js';
import { withoutCredentials } from '../../../support/secrets.js';
import { branchesOf } from './branches.js';
import { endOf, type Route } from './routes.js';
import { historiesAfter, type History } from './trails.js';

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
  private readonly routes: Route[];
  private readonly parted = new Map<string, Standing[]>();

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
    this.routes = distinctBy([...this.all.values()].flatMap(routesIn), (route) => JSON.stringify(route));
  }

  /** With the source itself, or else with its heirs. */
  standingFor(name: string): Standing[] {
    const { trails = [] } = this.all.get(name) ?? {};
    return trails.map(({ carrier, route }) => ({ source: carrier ? this.sources.get(carrier) : undefined, route }));
  }

  /** With the sources that it has parted from. */
  pastOf(name: string): Standing[] {
    const history = this.all.get(name);
    return cached(this.parted, name, () =>
      branchesOf(history ? routesIn(history) : [], this.routes).map(({ route, until, stem }) => ({
        source: [...this.sources.values()].find((source) => this.of(source.name) === endOf(route)),
        route,
        until,
        isUndone: history?.givenUp?.includes(stem),
      })),
    );
  }

  /** The same for sources of the config that lead to the same place, as far as their addresses tell. */
  of(name: string): string {
    return endOf(this.all.get(name)?.trails[0]?.route ?? []);
  }
}

const routesIn = ({ trails, givenUp = [] }: History): Route[] => [...trails.map(({ route }) => route), ...givenUp];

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
