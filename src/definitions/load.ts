import { UserError } from '../support/errors.js';
import { didYouMean } from '../support/wording.js';
import { buildConfig } from './build-config.js';
import { readConfigFiles } from './config-files.js';
import type { Config, Task } from './config.js';
import { expandTables } from './tables.js';

export async function loadConfig(path: string): Promise<Config> {
  return (await expandTables(buildConfig(await readConfigFiles(path)))).config;
}

/** The named tasks, or all of them. */
export function selectTasks<T extends Pick<Task, 'name' | 'definition'>>(tasks: Iterable<T>, names: string[]): T[] {
  const all = [...tasks];
  if (!names.length) return all;
  return [...new Set(names)].flatMap((name) => {
    const found = all.filter((task) => task.name === name || task.definition === name);
    if (!found.length)
      throw new UserError(
        `There is no enabled task "${name}". ${didYouMean(
          name,
          all.map((task) => task.name),
        )}`,
      );
    return found;
  });
}
