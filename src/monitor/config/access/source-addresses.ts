import { resolve } from 'node:path';
import type { Config } from '../../../definitions/config.js';
import { isRemote } from '../../../sources/files/storage/remote/address.js';
import type { SourceDefinition } from '../../../sources/source.js';
import { digestOf } from '../../../support/digest.js';
import { isLoopback } from '../../../support/loopback.js';
import { withoutCredentials } from '../../../support/secrets.js';

/** Where each source leads, also one that the config no longer has: a task that does not run may still name it. */
export class SourceAddresses {
  /** A digest for each name that a source has had. */
  readonly all: ReadonlyMap<string, string>;

  constructor(
    private readonly sources: Config['sources'],
    before: Record<string, string>,
  ) {
    const present = new Map(
      [...sources].map(([name, source]) => [name, digestOf([source.type.name, addressOf(source)])]),
    );
    // A former name moves along with the source that has taken its place, unless another is still there.
    const moved = new Map([...present].map(([name, address]) => [before[name], address]));
    for (const address of present.values()) moved.delete(address);
    const former = Object.entries(before).map(([name, address]) => [name, moved.get(address) ?? address] as const);
    this.all = new Map([...former, ...present]);
  }

  /** The source itself, or else one that leads where it did. */
  standingFor(name: string): SourceDefinition | undefined {
    return this.sources.get(name) ?? this.alike(name)[0];
  }

  areSame(one: string, other: string): boolean {
    return this.all.get(one) === this.all.get(other);
  }

  /** The sources that lead to the same database, as far as their addresses tell. Files are known by their real paths. */
  spellingsOf(name: string): string[] {
    return this.sources.get(name)?.type.schemes ? this.alike(name).map((source) => source.name) : [name];
  }

  private alike(name: string): SourceDefinition[] {
    return [...this.sources.values()].filter((other) => this.areSame(name, other.name));
  }
}

/** Without secrets, since its digest is stored. */
function addressOf({ type, options, baseDir }: SourceDefinition): unknown[] {
  const { url = '', connection, path = '', endpoint }: Partial<Record<string, string>> = { ...(options as object) };
  if (connection !== undefined) return [withoutCredentials(connection)];
  if (!URL.canParse(url)) return isRemote(path) ? [withoutCredentials(path), endpoint] : [resolve(baseDir, path)];
  const { hostname, port, pathname } = new URL(url);
  // The others reach every database of their server by its name.
  return [isLoopback(hostname) || hostname, port, type.name === 'postgres' && pathname];
}
