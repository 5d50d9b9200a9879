import { namesOf } from '../../fields/columns.js';
import { UserError } from '../../support/errors.js';
import { didYouMean } from '../../support/wording.js';
import type { Config, Task } from '../config.js';
import { readConfigFiles } from '../load/config-files.js';
import { buildConfig } from './build-config.js';
import { expandTables, narrowedTo } from './tables.js';

export async function loadConfig(path: string, wanted: string[] = []): Promise<Config> {
  return (await expandTables(narrowedTo(buildConfig(await readConfigFiles(path)), wanted))).config;
}

/** The named tasks, or all of them. */
export function selectTasks<T extends Pick<Task, 'name' | 'definition'>>(tasks: Iterable<T>, names: string[]): T[] {
  const all = [...tasks];
  if (!names.length) return all;
  return [...new Set(names)].flatMap((name) => {
    const found = all.filter((task) => task.name === name || task.definition === name);
    if (!found.length) throw new UserError(`There is no enabled task "${name}". ${didYouMean(name, namesOf(all))}`);
    return found;
  });
}
