import { resolve } from 'node:path';
import type { Config } from '../../../definitions/config.js';
import { isRemote } from '../../../sources/files/storage/remote/address.js';
import type { SourceDefinition } from '../../../sources/source.js';
import { distinct } from '../../../support/collections.js';
import { digestOf } from '../../../support/digest.js';
import { isLoopback } from '../../../support/loopback.js';
import { withoutCredentials } from '../../../support/secrets.js';

/** A source was pointed at where others led already, which is no move of its data. */
export interface Join {
  at: number;
  /** The addresses that those others had had. */
  native: string[];
}

/** What is remembered of a name that a source has had. */
export interface Address {
  /** One, unless the source has gone and several came in its place. */
  digests: string[];
  isFiles: boolean;
  isGone: boolean;
  /** All that it has had. */
  past?: string[];
  /** By each of those. */
  joins?: Record<string, Join | undefined>;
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
    now = 0,
  ) {
    const present = new Map(
      [...sources].map(([name, source]): [string, Address] => [
        name,
        { digests: [digestOf([source.type.name, addressOf(source)])], isFiles: !source.type.schemes, isGone: false },
      ]),
    );
    const known = new Map(Object.entries(before));
    const former = [...known].map(([name, address]): [string, Address] => [
      name,
      { ...address, digests: address.digests.flatMap((one) => movedTo(one, known, present)), isGone: true },
    ]);
    const settled = [...present].flatMap(
      ([name, address]) => (overlap(known.get(name), address) && known.get(name)) || [],
    );
    for (const [name, address] of present) Object.assign(address, historyOf(address, known.get(name), settled, now));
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

  joinOf(name: string): Join | undefined {
    return this.all.get(name)?.joins?.[this.digestOf(name)];
  }

  private alike(name: string): SourceDefinition[] {
    return [...this.sources.values()].filter((other) => overlap(this.all.get(name), this.all.get(other.name)));
  }
}

/** A source that comes back to an address is there as it was before. One that moves to a new one takes its join along. */
function historyOf(address: Address, before: Address | undefined, settled: Address[], now: number): Partial<Address> {
  const { past = [], joins = {}, digests } = before ?? address;
  const digest = String(address.digests);
  const others = overlap(address, before ?? address) ? [] : settled.filter((other) => overlap(other, address));
  const native = others.flatMap((other) => other.past ?? []);
  const join =
    joins[digest] ?? (others.length ? { at: now, native } : past.includes(digest) ? undefined : joins[String(digests)]);
  return { past: distinct([...past, digest]), joins: { ...joins, [digest]: join } };
}

/**
 * An address that no source has any more follows those that had it last. If these have gone too, any new one of their
 * kind may be one of them under another name, and so counts as that.
 */
function movedTo(digest: string, known: Map<string, Address>, present: Map<string, Address>): string[] {
  if ([...present.values()].some(({ digests }) => digests.includes(digest))) return [digest];
  const left = [...known].filter(([, { digests, isGone }]) => !isGone && digests.includes(digest));
  const stayed = left.flatMap(([name]) => present.get(name) ?? []);
  const arrived = [...present]
    .filter(([name, { isFiles }]) => known.get(name)?.isGone !== false && left[0]?.[1].isFiles === isFiles)
    .map(([, address]) => address);
  const heirs = stayed.length ? stayed : arrived;
  return heirs.length ? distinct(heirs.flatMap(({ digests }) => digests)) : [digest];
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
