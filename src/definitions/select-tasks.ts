import { namesOf } from '../fields/columns.js';
import { distinct } from '../support/collections.js';
import { UserError } from '../support/errors.js';
import { globFault, globMatcher } from '../support/glob.js';
import { didYouMean } from '../support/wording.js';
import type { Task } from './config.js';
import { Dependencies, type Dependent } from './dependencies.js';

/** What a task can be selected by. */
interface Selectable extends Dependent {
  tags: string[];
  /** Its own, and those of its rules. */
  owners: string[];
}

/** A task must have one of the tags, if any are given, and one of the owners. */
export interface TaskFilter {
  tag?: string[];
  owner?: string[];
}

export const selectable = ({ name, definition, options, checks }: Task): Selectable => ({
  name,
  definition,
  dependsOn: options.dependsOn,
  tags: options.tags,
  owners: distinct([options, ...checks.map((check) => check.options)].flatMap(({ owner }) => owner ?? [])),
});

export function hasName(pattern: string): (task: Selectable) => boolean {
  const fault = globFault(pattern);
  if (fault) throw new UserError(`The pattern ${fault}`);
  const matches = globMatcher(pattern);
  return ({ name, definition }) => name === pattern || definition === pattern || matches(name);
}

export const passes = ({ tags, owners }: Selectable, { tag = [], owner = [] }: TaskFilter): boolean =>
  (!tag.length || tag.some((one) => tags.includes(one))) &&
  (!owner.length || owner.some((one) => owners.includes(one)));

/** Those with these names or patterns, or all, upstream first. Whatever selects nothing is an error, so that a slip cannot pass as a clean run. */
export function selectAmong<T extends Selectable>(all: T[], names: string[], filter: TaskFilter = {}): T[] {
  const named = names.flatMap((name) => {
    const exact = all.filter((task) => task.name === name || task.definition === name);
    const found = exact.length ? exact : all.filter(hasName(name));
    if (!found.length) throw new UserError(`There is no enabled task "${name}". ${didYouMean(name, namesOf(all))}`);
    return found;
  });
  for (const [key, known] of [
    ['tag', all.flatMap(({ tags }) => tags)],
    ['owner', all.flatMap(({ owners }) => owners)],
  ] as const)
    for (const word of filter[key] ?? [])
      if (!known.includes(word))
        throw new UserError(`No enabled task has the ${key} "${word}". ${didYouMean(word, distinct(known))}`);
  const selected = (names.length ? distinct(named) : all).filter((task) => passes(task, filter));
  if (all.length && !selected.length) throw new UserError('No task has all that was asked for.');
  return new Dependencies(all).upstreamFirst(selected);
}

export function selectTasks(tasks: Iterable<Task>, names: string[], filter?: TaskFilter): Task[] {
  const all = [...tasks].map((task) => ({ ...selectable(task), task }));
  return selectAmong(all, names, filter).map(({ task }) => task);
}
