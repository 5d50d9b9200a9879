import type { Config } from '../../../definitions/config.js';
import type { SourceDefinition } from '../../../sources/source.js';
import { digestOf } from '../../../support/digest.js';
import { isLoopback } from '../../../support/loopback.js';
import { withoutCredentials } from '../../../support/secrets.js';
import { endOf, type Route } from './routes.js';
import { historiesAfter, type History } from './trails.js';

const USUAL_PORTS: Record<string, string> = { postgres: '5432', mysql: '3306' };

/** Where each source leads, also one that the config no longer has: a task that does not run may still name it. */
export class SourceAddresses {
  readonly all: ReadonlyMap<string, History>;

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
  }

  /** The source itself, or else its heirs. Each has the route on which the name's claims have come to it. */
  standingFor(name: string): { source: SourceDefinition; route: Route }[] {
    return (this.all.get(name)?.trails ?? []).flatMap(({ carrier, route }) => {
      const source = carrier && this.sources.get(carrier);
      return source ? { source, route } : [];
    });
  }

  /** The same for sources of the config that lead to the same place, as far as their addresses tell. */
  of(name: string): string {
    return endOf(this.routeOf(name));
  }

  routeOf(name: string): Route {
    return this.all.get(name)?.trails[0]?.route ?? [];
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
