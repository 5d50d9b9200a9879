import { namesOf } from '../fields/columns.js';
import { distinct, groupBy } from '../support/collections.js';
import type { Config } from './config.js';

export interface Dependent {
  name: string;
  /** Its entry in the config, which may stand for many tables. `dependsOn` may name either. */
  definition: string;
  dependsOn: string[];
}

/** Which tasks are made from which. A config has no circle, and a task that is disabled is left out. */
export class Dependencies {
  private readonly upstream: Map<string, string[]>;
  private readonly downstream: Map<string, string[]>;

  constructor(tasks: Dependent[]) {
    const byDefinition = groupBy(tasks, ({ definition }) => definition);
    const names = new Set(namesOf(tasks));
    const named = (name: string): string[] => (names.has(name) ? [name] : namesOf(byDefinition.get(name) ?? []));
    this.upstream = new Map(tasks.map(({ name, dependsOn }) => [name, distinct(dependsOn.flatMap(named))]));
    this.downstream = new Map(tasks.map(({ name }) => [name, []]));
    for (const [name, above] of this.upstream) for (const one of above) this.downstream.get(one)?.push(name);
  }

  /** One step away. */
  nextTo(name: string, direction: Direction): string[] {
    return this[direction].get(name) ?? [];
  }

  /** Any number of steps away, the nearest first. */
  allOf(name: string, ...directions: Direction[]): string[] {
    const found = new Set([name]);
    for (const one of found) for (const way of directions) for (const next of this.nextTo(one, way)) found.add(next);
    return [...found].slice(1);
  }

  isLinked(name: string): boolean {
    return this.nextTo(name, 'upstream').length + this.nextTo(name, 'downstream').length > 0;
  }

  /** In the given order, but for any task that must go before another. */
  upstreamFirst<T extends { name: string }>(tasks: T[]): T[] {
    const [ordered, byName] = [new Set<string>(), new Map(tasks.map((task) => [task.name, task]))];
    const place = (name: string): void => {
      if (ordered.has(name)) return;
      this.nextTo(name, 'upstream').forEach(place);
      ordered.add(name);
    };
    namesOf(tasks).forEach(place);
    return [...ordered].flatMap((name) => byName.get(name) ?? []);
  }

  /** Gathers those that are linked, however distantly. */
  linkedGroups<T extends { name: string }>(tasks: T[]): T[][] {
    const leaders = new Map<string, string>();
    for (const { name } of tasks)
      if (!leaders.has(name))
        for (const one of [name, ...this.allOf(name, 'upstream', 'downstream')]) leaders.set(one, name);
    return [...groupBy(tasks, ({ name }) => leaders.get(name)).values()];
  }
}

export type Direction = 'upstream' | 'downstream';

const known = new WeakMap<Config['tasks'], Dependencies>();

export function dependenciesOf({ tasks }: Pick<Config, 'tasks'>): Dependencies {
  const dependents = (): Dependent[] =>
    [...tasks.values()].map(({ name, definition, options: { dependsOn } }) => ({ name, definition, dependsOn }));
  const dependencies = known.get(tasks) ?? new Dependencies(dependents());
  known.set(tasks, dependencies);
  return dependencies;
}
