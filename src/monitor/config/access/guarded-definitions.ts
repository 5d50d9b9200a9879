import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../../../definitions/config.js';
import { withDefinitions, type Definition } from '../../../definitions/edit/with-dashboard.js';
import { TaskOptions, type Section } from '../../../definitions/options.js';
import { withoutUndefined } from '../../../support/collections.js';
import type { EverDefined } from '../definition-version.repository.js';
import type { Holding } from './claims.js';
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
  memory: Memory;
  teams: Teams;
  /** The owner that each task's stored history has, by the identity of its definition. */
  storedOwners: Map<number | undefined, string | null>;
}

/** Every definition that there has been, with those who answer for it, and what to remember of that. */
export function guardedDefinitions({ definitions, config, setAside, memory, teams, storedOwners }: Known): {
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

  // After every version that there is, and before the next.
  const now = (definitions.at(-1)?.lastId ?? 0) + 0.5;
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
    const holding = holdingOf(options, teams.has(String(owner)), before ? now : own.lastId, before?.holding);
    next[identity] = { uses: current ?? before?.uses ?? [useOf(owner)], owner, holding };
    return { ...own, ...next[identity] };
  });
  return { guarded, memory: next };
}

/** One that is deleted or set aside keeps what it had. The time in which it was open to all does not count. */
function holdingOf(
  options: TaskOptions | undefined,
  isOfTeam: boolean,
  since: number,
  before?: Holding,
): Holding | undefined {
  if (!options) return before;
  const { source, table, tables, query } = options;
  const place = withoutUndefined({ source, table, tables, query }) as Holding['place'];
  if (before?.isOfTeam !== isOfTeam) return { place, since, isOfTeam };
  if (isDeepStrictEqual(before.place, place)) return before;
  const earlier = isOfTeam ? [...(before.earlier ?? []), { place: before.place, since: before.since }] : undefined;
  return { place, since, isOfTeam, earlier };
}
