import { resolve } from 'node:path';
import type { Config } from '../../../definitions/config.js';
import { isRemote } from '../../../sources/files/storage/remote/address.js';
import type { SourceDefinition } from '../../../sources/source.js';
import { distinct } from '../../../support/collections.js';
import { digestOf } from '../../../support/digest.js';
import { isLoopback } from '../../../support/loopback.js';
import { withoutCredentials } from '../../../support/secrets.js';

/** What is remembered of a name that a source has had. */
export interface Address {
  /** One, unless the source has gone and several came in its place. */
  digests: string[];
  isFiles: boolean;
  isGone: boolean;
  /** Once it has gone: the sources that it goes along with. */
  heirs?: string[];
}

const USUAL_PORTS: Record<string, string> = { postgres: '5432', mysql: '3306' };

const overlap = (one?: Address, other?: Address): boolean =>
  !!one?.digests.some((digest) => other?.digests.includes(digest));

/** Where each source leads, also one that the config no longer has: a task that does not run may still name it. */
export class SourceAddresses {
  readonly all: ReadonlyMap<string, Address>;

  constructor(
    private readonly sources: Config['sources'],
    before: Record<string, Address>,
  ) {
    const present = new Map(
      [...sources].map(([name, source]): [string, Address] => [
        name,
        { digests: [digestOf([source.type.name, addressOf(source)])], isFiles: !source.type.schemes, isGone: false },
      ]),
    );
    const known = new Map(Object.entries(before));
    const former = [...known]
      .filter(([name]) => !present.has(name))
      .map(([name, address]): [string, Address] => {
        const followed = address.digests.map((digest) => {
          const heirs = heirsAt(digest, address, known, present);
          return {
            heirs,
            digests: heirs.length ? heirs.flatMap((heir) => present.get(heir)?.digests ?? []) : [digest],
          };
        });
        const all = (key: 'heirs' | 'digests'): string[] => distinct(followed.flatMap((one) => one[key]));
        return [name, { ...address, digests: all('digests'), heirs: all('heirs'), isGone: true }];
      });
    this.all = new Map([...former, ...present]);
  }

  /** The source itself, or else those that lead where it did. */
  standingFor(name: string): SourceDefinition[] {
    const source = this.sources.get(name);
    return source ? [source] : this.alike(name);
  }

  /** The same for sources of the config that lead to the same place, as far as their addresses tell. */
  digestOf(name: string): string {
    return String(this.all.get(name)?.digests);
  }

  private alike(name: string): SourceDefinition[] {
    return [...this.sources.values()].filter((other) => overlap(this.all.get(name), this.all.get(other.name)));
  }
}

/**
 * A source that has gone stays with those that led where it did, and moves when the last of them does. If these have gone
 * too, any new one of their kind may be one of them under another name, and so counts as that.
 */
function heirsAt(digest: string, gone: Address, known: Map<string, Address>, present: Map<string, Address>): string[] {
  const namesAt = (all: Map<string, Address>): string[] =>
    [...all].flatMap(([name, { digests, isGone }]) => (!isGone && digests.includes(digest) ? name : []));
  const [before, now] = [namesAt(known), namesAt(present)];
  // Not those that it has only been brought to: its heirs may have come by mistake, and go back.
  const last = before.filter((name) => gone.heirs?.includes(name) ?? true);
  const here = now.filter((name) => last.includes(name) || !before.includes(name));
  const arrived = [...present].flatMap(([name, { isFiles }]) =>
    last.length && known.get(name)?.isGone !== false && isFiles === gone.isFiles ? name : [],
  );
  return [here, last.filter((name) => present.has(name)), now, arrived].find(({ length }) => length) ?? [];
}

/** Without secrets, since its digest is stored. */
function addressOf({ type, options, baseDir }: SourceDefinition): unknown[] {
  const { url = '', connection, path = '', endpoint }: Partial<Record<string, string>> = { ...(options as object) };
  if (connection !== undefined) return [withoutCredentials(connection)];
  if (!URL.canParse(url)) return isRemote(path) ? [withoutCredentials(path), endpoint] : [resolve(baseDir, path)];
  const { hostname, port, pathname } = new URL(url);
  // The others reach every database of their server by its name.
  return [
    isLoopback(hostname) || hostname,
    port === USUAL_PORTS[type.name] ? '' : port,
    type.name === 'postgres' && pathname,
  ];
}
