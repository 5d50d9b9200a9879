import type { Config, Team } from '../../../definitions/config.js';
import { distinct } from '../../../support/collections.js';

/** `figures` are results and scores, without rows and without any change. */
export type Level = 'none' | 'figures' | 'full';

/** The owners that answer for something in one place: those of a task and of its rule. */
export type Use = string[];

export type Teams = ReadonlyMap<string, Team>;

export const useOf = (...owners: unknown[]): Use =>
  distinct(owners.flatMap((owner) => (owner === undefined || owner === null ? [] : String(owner))));

/** What someone in some groups may do. A role can only take from that. */
export class Policy {
  constructor(
    private readonly teams: Teams,
    private readonly groups: readonly string[],
  ) {}

  /** Each of the owners must let them in. */
  levelOf(use: Use): Level {
    const foreign = use
      .flatMap((owner) => this.teams.get(owner) ?? [])
      .filter(({ groups }) => !groups.some((group) => this.groups.includes(group)));
    return foreign.some((team) => team.private) ? 'none' : foreign.length ? 'figures' : 'full';
  }

  /** Something that several share shows if any of its uses does, and is theirs to change only if all are. */
  levelAmong(uses: Use[]): Level {
    const levels = uses.map((use) => this.levelOf(use));
    if (levels.every((level) => level === 'full')) return 'full';
    return levels.every((level) => level === 'none') ? 'none' : 'figures';
  }
}

/** Whether everyone who sees the rows of one owner may see those of the other. */
export function isWithin(teams: Teams, owner: string | undefined, other: string | undefined): boolean {
  const [own, theirs] = [owner, other].map((name) => (name === undefined ? undefined : teams.get(name)));
  return !theirs || !!own?.groups.every((group) => theirs.groups.includes(group));
}

/** An owner whose entry has gone keeps its groups, so that a lost file or a new name opens nothing. */
export function teamsOf({ teams, root }: Config, before: Record<string, Team>): Teams {
  return new Map([...Object.entries(before).filter(([owner]) => !Object.hasOwn(root.owners, owner)), ...teams]);
}
