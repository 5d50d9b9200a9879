import type { Config } from '../../../definitions/config.js';
import { withDefinitions, type Definition } from '../../../definitions/edit/with-dashboard.js';
import type { Section } from '../../../definitions/options.js';
import type { ListedTable } from '../../../sources/source.js';
import type { EverDefined } from '../definition-version.repository.js';
import { useOf, type Use } from './policy.js';
import { matchesOf, placeIn, withMatchesOnly, type Place } from './tenures.js';
import { entryOf, keyOfUsed, usesIn, usesOfIdle, type Written } from './uses.js';

/** What is kept of a definition's owners, for when it is deleted or no task uses it any more. */
interface Remembered {
  uses: Use[];
  /** Of a task. */
  owner?: string;
  place?: Place;
  matches?: string[];
}

/** By identity. */
export type Memory = Record<number, Remembered>;

export type GuardedDefinition = Omit<EverDefined, 'body'> & Remembered;

interface Known {
  definitions: EverDefined[];
  config: Config;
  /** Those of the dashboard that no longer fit the files. */
  setAside: Definition[];
  listedBy(source: string): ListedTable[] | undefined;
  memory: Memory;
  /** The owner that each task's stored history has, by the identity of its definition. */
  storedOwners: Map<number | undefined, string | null>;
}

/** Every definition that there has been, with those who answer for it, and what to remember of that. */
export function guardedDefinitions({ definitions, config, setAside, listedBy, memory, storedOwners }: Known): {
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
  const places = new Map(config.entries.map(({ name, options }) => [name, placeIn(options)]));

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
    // One that is deleted or set aside keeps what it had.
    const last = (!isDeleted && places.get(name)) || before?.place;
    const place = last && isDeleted ? withMatchesOnly(last, before?.matches) : last;
    const matches =
      place && owner && !isDeleted ? matchesOf(place, listedBy(place.source), before?.matches) : undefined;
    next[identity] = { uses: current ?? before?.uses ?? [useOf(owner)], owner, place, matches };
    return { ...own, ...next[identity] };
  });
  return { guarded, memory: next };
}
