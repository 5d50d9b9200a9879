import { isDeepStrictEqual } from 'node:util';
import { inclusionsOf, isPattern } from '../../../definitions/bind/table-patterns.js';
import type { Listings } from '../../../definitions/bind/tables.js';
import { isInForce, type Tenure } from '../../../definitions/fence/claim.js';
import type { TaskOptions } from '../../../definitions/options.js';
import { distinct, withoutUndefined } from '../../../support/collections.js';
import type { Teams } from './policy.js';

export type Place = Pick<TaskOptions, 'source' | 'table' | 'tables' | 'query'>;

export const placeIn = ({ source, table, tables, query }: TaskOptions): Place =>
  withoutUndefined({ source, table, tables, query }) as Place;

/** A deleted task keeps the tables that its patterns have matched, and none that come later. */
export function withMatchesOnly(place: Place, listing?: Listings[string]): Place {
  const entries = inclusionsOf(place.tables ?? []);
  if (!entries.some(isPattern) || listing?.source !== place.source) return place;
  return { ...place, tables: distinct([...entries.filter((entry) => !isPattern(entry)), ...listing.tables]) };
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
export function withPresent(record: PlacedTenure[], tasks: TaskState[], teams: Teams): PlacedTenure[] {
  const now = 1 + record.reduce((last, { from, until = from }) => Math.max(last, until), 0);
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
