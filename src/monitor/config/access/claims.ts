import {
  closedAt,
  type TablePlace,
  filesNamedIn,
  hasSchema,
  isFencedByName,
  mayMean,
  OPEN_IN_FILES,
  placeOf,
} from '../../../definitions/fence/fence.js';
import { inclusionsOf, isPattern } from '../../../definitions/bind/table-patterns.js';
import type { Listings } from '../../../definitions/bind/tables.js';
import type { Claim, Config, Fence, PastClaims, Task } from '../../../definitions/config.js';
import { TaskOptions } from '../../../definitions/options.js';
import { tablesReadBy } from '../../../profiling/database/lineage.js';
import type { SourceDefinition } from '../../../sources/source.js';
import { cached, distinct, memoized } from '../../../support/collections.js';
import { isWithin, type Teams } from './policy.js';
import { isOneTable, withSeniority } from './seniority.js';
import type { SourceAddresses } from './source-addresses.js';

/** What an entry under `tasks` reads, and since when it has done so for a team. `since` only gives an order. */
export interface Tenure {
  place: Pick<TaskOptions, 'source' | 'table' | 'tables' | 'query'>;
  /** What its `tables` have stood for. */
  listing?: Listings[string];
  since: number;
  /** The tables that the files have given to other owners while it was deleted. */
  ceded?: string[];
}

export interface Holding extends Tenure {
  isOfTeam: boolean;
  /** What it has read for a team before that, the oldest first. */
  earlier?: (Tenure & { owner?: string; until?: number })[];
}

export interface Claimant extends Holding {
  name: string;
  owner?: string;
  origin: Task['origin'];
  isDeleted: boolean;
}

const TEAM_IN_FILES = 0;
const ONCE_IN_FILES = OPEN_IN_FILES + 1;

/** The files come before the dashboard, where the first to have a table keeps it. */
function rankOf({ origin, isDeleted, since }: Claimant, isOfTeam: boolean): number {
  if (origin === 'dashboard') return ONCE_IN_FILES + since;
  return isDeleted ? ONCE_IN_FILES : isOfTeam ? TEAM_IN_FILES : OPEN_IN_FILES;
}

function claimsAt(claimant: Claimant, { name: source, type }: SourceDefinition): Claim[] {
  const { name: definition, owner, origin, place, listing, ceded = [] } = claimant;
  const { tables: listed = [], spellings = [] } = (place.tables && type.schemes && listing) || {};
  const gone = new Set<string | undefined>(ceded);
  const spelled = new Set(spellings.flatMap(({ plain, qualified }) => [plain, qualified]));
  const [{ table, tables = [], query }, isFiles] = [place, !type.schemes];
  const own = { definition, owner, origin, source, isFiles, read: {}, bound: [], rank: rankOf(claimant, !!owner) };
  const named = [...(table ? [table] : []), ...inclusionsOf(tables).filter((entry) => !isPattern(entry))];
  if (!owner) return named.map((one) => ({ ...own, table: one }));
  const drawnOn = !query ? [] : isFiles ? filesNamedIn(query) : tablesReadBy(query).map((parts) => parts.join('.'));
  const among = [...tables, ...ceded.map((one) => `!${one}`)];
  const claims: Claim[] = [
    ...distinct([...named, ...listed.filter((one) => !spelled.has(one))]).map((one) => ({ ...own, table: one })),
    ...spellings
      .filter(({ plain, qualified }) => !gone.has(plain) && !gone.has(qualified))
      // As a pattern, the plain name stands for no table of another schema.
      .flatMap(({ plain, qualified }) => [
        { ...own, table: qualified },
        { ...own, table: plain, among: [plain], qualified },
      ]),
    ...inclusionsOf(tables)
      .filter(isPattern)
      .map((pattern) => ({ ...own, table: pattern, among })),
    ...(query ? [{ ...own, query }] : []),
    ...drawnOn
      .filter(Boolean)
      .map((one) => ({ ...own, table: one, isIndirect: true, rank: Math.max(own.rank, ONCE_IN_FILES) })),
  ];
  return claims.filter((claim) => !gone.has(claim.table)).map((claim) => withCeded(claim, ceded));
}

/** Whether the name stands for more than one table, as a glob, a folder or a name without a schema does, and may take in the other. */
export const mayTakeIn = (claim: Claim, table: string): boolean =>
  claim.isFiles
    ? !isOneTable(claim)
    : !hasSchema(claim) && hasSchema({ table }) && mayMean(claim, { source: claim.source, table });

function withCeded(claim: Claim, ceded: string[]): Claim {
  const parts = ceded.filter((table) => mayTakeIn(claim, table));
  return parts.length ? { ...claim, ceded: parts } : claim;
}

/** A task as it was before an edit of its tables, with the owner that it had then. */
interface Former extends Claimant {
  until: number;
}

const formerOf = (claimant: Claimant): Former[] =>
  (claimant.earlier ?? []).map((tenure, index, all) => ({
    ...claimant,
    origin: 'dashboard',
    listing: undefined,
    ceded: [],
    ...tenure,
    until: tenure.until ?? (all[index + 1] ?? claimant).since,
  }));

/** What they claimed at a source, the latest edit first. */
function pastOf(formers: Former[], source: SourceDefinition, sources: SourceAddresses): PastClaims[] {
  const all = formers.flatMap((former) => {
    const { source: name } = former.place;
    // Another folder may hold the same files.
    const others = sources.standingFor(name).filter(({ type }) => !type.schemes && !source.type.schemes);
    const reached = sources.areSame(name, source.name) ? [source] : others;
    const claims = reached.flatMap((one) => claimsAt(former, one));
    return claims.length ? { claims, rank: ONCE_IN_FILES + former.since, until: ONCE_IN_FILES + former.until } : [];
  });
  return all.sort((a, b) => b.until - a.until);
}

/** The tables of teams' tasks, and those that an open task of the files names in so many words. */
export function claimsOf(claimants: Claimant[], teams: Teams, sources: SourceAddresses): Claim[] {
  const formers = claimants.flatMap(formerOf);
  const pasts = new Map<string, PastClaims[]>();
  const all = claimants.flatMap((claimant): Claim[] => {
    const { origin, isDeleted, place } = claimant;
    const owner = teams.has(String(claimant.owner)) ? claimant.owner : undefined;
    if (!owner && (origin === 'dashboard' || isDeleted)) return [];
    return sources.standingFor(place.source).flatMap((source) => {
      const now = claimsAt({ ...claimant, owner }, source);
      if (origin === 'file') return now;
      // An owner that is renamed is still the same people.
      const isOwn = (former: Former): boolean =>
        isWithin(teams, owner, former.owner) && isWithin(teams, former.owner, owner);
      // What it read for another team counts for this task alone.
      const brought = formerOf(claimant).filter((former) => !isOwn(former));
      const earlier = cached(pasts, JSON.stringify([owner, source.name, brought.length && claimant.name]), () =>
        pastOf([...formers.filter(isOwn), ...brought], source, sources),
      );
      return earlier.length ? withSeniority(now, earlier) : now;
    });
  });
  // A table that has a task of its own goes by that, and not by each query that joins it.
  const direct = all.filter(({ isIndirect, among }) => !isIndirect && !among);
  const isTaken = (claim: Claim): boolean => direct.some((other) => other.rank <= claim.rank && mayMean(other, claim));
  return all
    .filter((claim) => !claim.isIndirect || !isTaken(claim))
    .flatMap((claim) => sources.spellingsOf(claim.source).map((source) => ({ ...claim, source })));
}

/** Undefined if nothing is closed. */
export function fenceOf(claims: Claim[], isOpen: (owner?: string) => boolean): Fence | undefined {
  const closed = claims.filter(({ owner }) => !isOpen(owner));
  return closed.length
    ? { closed, open: claims.filter(({ owner, isIndirect }) => isOpen(owner) && !isIndirect) }
    : undefined;
}

/** The teams that the files keep a table to. A steward's claim must not hide a task of the files from those who watch it. */
export function keepersIn(claims: Claim[]): (place: TablePlace) => (string | undefined)[] {
  const fence = fenceOf(
    claims.filter(({ origin, isIndirect }) => origin === 'file' && !isIndirect),
    (owner) => !owner,
  );
  return (place) => (fence && isFencedByName(fence, place) ? closedAt(fence, place).map(({ owner }) => owner) : []);
}

interface Claimed {
  claims: Claim[];
  teams: Teams;
}

const fencesByOwner = memoized<Claimed, Map<string | undefined, Fence | undefined>>(() => new Map());

/** For what is stored with a task, and so shown to all who see its owner's rows. */
export function fenceOfTask(claimed: Claimed, { options }: Task): Fence | undefined {
  return cached(fencesByOwner(claimed), options.owner, () =>
    fenceOf(claimed.claims, (owner) => isWithin(claimed.teams, options.owner, owner)),
  );
}

/** The dashboard's tasks, each behind its fence. A pattern leaves out the tables that are closed to it. */
export function withFences(config: Config, claimed: Claimed): Config {
  const tasks = [...config.tasks.values()].flatMap((task) => {
    if (task.origin === 'file') return task;
    const fence = fenceOfTask(claimed, task);
    return task.match && isFencedByName(fence, placeOf(task)) ? [] : { ...task, fence };
  });
  return { ...config, tasks: new Map(tasks.map((task) => [task.name, task])) };
}
