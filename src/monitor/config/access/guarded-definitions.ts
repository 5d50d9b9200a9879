import { isDeepStrictEqual } from 'node:util';
import type { Listings } from '../../../definitions/bind/tables.js';
import type { Config, Task } from '../../../definitions/config.js';
import { withDefinitions, type Definition } from '../../../definitions/edit/with-dashboard.js';
import { TaskOptions, type Section } from '../../../definitions/options.js';
import { withoutUndefined } from '../../../support/collections.js';
import type { EverDefined } from '../definition-version.repository.js';
import type { Claimant, Holding, Tenure } from './claims.js';
import { useOf, type Teams, type Use } from './policy.js';
import { entryOf, keyOfUsed, usesIn, usesOfIdle, type Written } from './uses.js';

/** What is kept of a definition's owners, for when it is deleted or no task uses it any more. */
interface Remembered {
  uses: Use[];
  /** Of a task. */
  owner?: string;
  holding?: Holding;
}

/** By identity. */
export type Memory = Record<number, Remembered>;

export type GuardedDefinition = Omit<EverDefined, 'body'> & Remembered;

interface Known {
  definitions: EverDefined[];
  config: Config;
  /** Those of the dashboard that no longer fit the files. */
  setAside: Definition[];
  listings: Listings;
  memory: Memory;
  teams: Teams;
  /** The owner that each task's stored history has, by the identity of its definition. */
  storedOwners: Map<number | undefined, string | null>;
}

/** Every definition that there has been, with those who answer for it, and what to remember of that. */
export function guardedDefinitions({ definitions, config, setAside, listings, memory, teams, storedOwners }: Known): {
  guarded: GuardedDefinition[];
  memory: Memory;
} {
  const written = withDefinitions({ ...config.root }, setAside) as Written;
  const deleted = definitions.filter(({ isDeleted }) => isDeleted);
  const lastOwnerOf = ({ identity, body }: EverDefined): unknown =>
    memory[identity] ? memory[identity].owner : (storedOwners.get(identity) ?? (body as Section).owner);
  // For what was deleted before any owner had groups, when nothing was remembered.
  const former = withDefinitions(
    { rules: written.rules, ruleSets: written.ruleSets, tasks: {}, defaults: {} },
    deleted.map((one) => (one.section === 'tasks' ? { ...one, body: { ...one.body, owner: lastOwnerOf(one) } } : one)),
  ) as Written;
  const [uses, formerUses] = [usesIn(written, config.entries), usesIn(former, [])];
  const places = new Map(config.entries.map(({ name, options }) => [name, options]));

  // What begins now comes after all that teams hold, though `owners` has no versions, and in the order of its edits.
  const latest = latestIn(Object.values(memory));
  const next: Memory = {};
  const guarded = definitions.map((definition): GuardedDefinition => {
    const { body, ...own } = definition;
    const { identity, section, name, isDeleted } = own;
    const [key, before] = [keyOfUsed(own), memory[identity]];
    const current = isDeleted ? undefined : uses.get(key);
    if (section !== 'tasks') {
      const last = current ?? before?.uses ?? formerUses.get(key);
      if (last) next[identity] = { uses: last };
      return { ...own, uses: current ?? usesOfIdle(definition, former, last) };
    }
    const [owner] = useOf(isDeleted ? lastOwnerOf(definition) : entryOf(written.tasks[name], written).owner);
    const options = isDeleted ? undefined : places.get(name);
    const listing = Object.hasOwn(listings, name) ? listings[name] : undefined;
    const present = options && { place: placeOf(options), listing, since: latest + own.placedId };
    // One that is deleted or set aside keeps what it had.
    const holding = present ? holdingOf(present, teams.has(String(owner)), before) : before?.holding;
    next[identity] = { uses: current ?? before?.uses ?? [useOf(owner)], owner, holding };
    return { ...own, ...next[identity] };
  });
  return { guarded, memory: next };
}

/** The definitions as they would be once these tasks, by their names so far, are saved. New patterns have listed nothing yet. */
export function withSaved(
  definitions: GuardedDefinition[],
  saved: ReadonlyMap<string, Task | undefined>,
  teams: Teams,
): GuardedDefinition[] {
  const since = latestIn(definitions) + 1;
  return definitions.map((one) => {
    const options = one.holding && saved.get(one.name)?.options;
    if (!options) return one;
    const [place, { owner }] = [placeOf(options), options];
    const listing = isDeepStrictEqual(place, one.holding?.place) ? one.holding?.listing : undefined;
    const holding = holdingOf({ place, listing, since }, teams.has(String(owner)), one);
    return { ...one, origin: 'dashboard', isDeleted: false, owner, holding };
  });
}

export const claimantsAmong = (definitions: GuardedDefinition[]): Claimant[] =>
  definitions.flatMap(({ holding, ...one }) => (holding ? { ...one, ...holding } : []));

const placeOf = ({ source, table, tables, query }: TaskOptions): Tenure['place'] =>
  withoutUndefined({ source, table, tables, query }) as Tenure['place'];

const latestIn = (all: Remembered[]): number =>
  all.reduce(
    (most, { holding }) => Math.max(most, holding?.isOfTeam ? holding.since : (holding?.earlier?.at(-1)?.until ?? 0)),
    0,
  );

/** The time in which it was open to all does not count. Its team's other tasks may still go by what it read before. */
function holdingOf(present: Tenure, isOfTeam: boolean, remembered?: Remembered): Holding {
  const { holding: before, owner } = remembered ?? {};
  const now = { ...present, listing: isOfTeam ? present.listing : undefined, isOfTeam };
  if (!before?.isOfTeam) return { ...now, earlier: before?.earlier };
  const { place, since, listing, ceded, earlier = [] } = before;
  if (isOfTeam && isDeepStrictEqual(place, present.place) && !ceded?.length)
    return { ...before, listing: present.listing };
  return { ...now, earlier: [...earlier, { place, since, listing, ceded, owner, until: present.since }] };
}
