import { isDeepStrictEqual } from 'node:util';
import { namesAmong, namesMatching, patternsAmong } from '../../../definitions/bind/table-patterns.js';
import { isInForce, type Tenure } from '../../../definitions/fence/claim.js';
import type { TaskOptions } from '../../../definitions/options.js';
import type { ListedTable } from '../../../sources/source.js';
import { distinct, withoutUndefined } from '../../../support/collections.js';
import type { Teams } from './policy.js';

export type Place = Pick<TaskOptions, 'source' | 'table' | 'tables' | 'query'>;

export const placeIn = ({ source, table, tables, query }: TaskOptions): Place =>
  withoutUndefined({ source, table, tables, query }) as Place;

/** What its patterns have matched, also while it was disabled. Undefined if its source has never answered. */
export function matchesOf({ tables = [] }: Place, listed?: ListedTable[], before?: string[]): string[] | undefined {
  const patterns = patternsAmong(tables);
  if (!patterns.length || !listed) return before;
  return distinct([...(before ?? []), ...patterns.flatMap((pattern) => namesMatching(pattern, listed))]);
}

/** A deleted task keeps the tables that its patterns have matched, and none that come later. */
export function withMatchesOnly(place: Place, matches?: string[]): Place {
  const { tables = [] } = place;
  if (!patternsAmong(tables).length || !matches) return place;
  return { ...place, tables: distinct([...namesAmong(tables), ...matches]) };
}

export interface PlacedTenure extends Tenure {
  place: Place;
}

/** An entry under `tasks` as it stands, or stood when it was deleted. */
export type TaskState = Omit<PlacedTenure, 'team' | 'from' | 'until'>;

const termsOf = ({ owner, team, origin, isDeleted, place }: PlacedTenure): unknown[] => [
  owner,
  team,
  origin,
  isDeleted,
  place,
];

/** The record after one more moment, at which the tasks are these. A task that has changed starts a new tenure. */
export function withPresent(record: PlacedTenure[], tasks: TaskState[], teams: Teams, now: number): PlacedTenure[] {
  const current = new Map(record.filter(isInForce).map((tenure) => [tenure.task, tenure]));
  const present = tasks.flatMap((task): PlacedTenure | [] => {
    const groups = teams.get(String(task.owner))?.groups;
    if (!groups && (task.origin === 'dashboard' || task.isDeleted)) return [];
    const before = current.get(task.task);
    const team = groups && JSON.stringify(groups.toSorted());
    const tenure = { ...task, owner: team && task.owner, team, from: now };
    if (!before || !isDeepStrictEqual(termsOf(before), termsOf(tenure))) return tenure;
    current.delete(task.task);
    return before;
  });
  const ended = [...current.values()].map((tenure) => ({ ...tenure, until: now }));
  return [...record.filter((tenure) => !isInForce(tenure)), ...ended, ...present];
}
