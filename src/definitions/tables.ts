import picomatch from 'picomatch';
import { withSources } from '../sources/open-sources.js';
import { distinct } from '../support/collections.js';
import { UserError } from '../support/errors.js';
import type { Config, Task } from './config.js';
import { shareSensitiveColumns } from './sensitive.js';

/** The tables that each task's `tables` stood for when its source last answered. */
export type Listings = Record<string, string[]>;

const MOST_TABLES = 5000;
const isPattern = (name: string): boolean => /[*?]/.test(name);

/** Replaces each task that has `tables` with one task for each table, named `task.table`. */
export async function expandTables(
  config: Config,
  known: Listings = {},
): Promise<{ config: Config; listings: Listings }> {
  const listings: Listings = {};
  const tasks: Task[] = [];
  for (const task of config.tasks.values()) {
    if (!task.options.tables) {
      tasks.push(task);
      continue;
    }
    // An outage must not retire the tasks, and with them their incidents.
    const tables = await listTables(task, config).catch(
      (error: Error) => (Object.hasOwn(known, task.name) && known[task.name]) || error,
    );
    if (tables instanceof Error) tasks.push({ ...task, fault: tables });
    else tasks.push(...(listings[task.name] = tables).map((table) => taskFor(task, table)));
  }
  const byName = new Map(tasks.map((task) => [task.name, task]));
  const clash = tasks.find((task) => byName.get(task.name) !== task);
  if (clash) throw new UserError(`Two tasks are named "${clash.name}", one of them through "tables". Rename one.`);
  shareSensitiveColumns(tasks);
  return { config: { ...config, tasks: byName }, listings };
}

async function listTables({ options: { source, tables = [] } }: Task, { sources }: Config): Promise<string[]> {
  const found = await withSources(sources, {}, async (opened) => {
    const names: string[] = [];
    for (const entry of tables) {
      const matches = isPattern(entry)
        ? (await (await opened.get(source)).tableNames(entry.includes('.'))).filter((name) =>
            picomatch.isMatch(name, entry),
          )
        : [entry];
      if (!matches.length)
        throw new UserError(
          `No table of source "${source}" matches "${entry}". Check "tables", and the account's rights.`,
        );
      names.push(...matches);
    }
    return distinct(names);
  });
  if (found.length > MOST_TABLES)
    throw new UserError(`"tables" matches more than ${MOST_TABLES} tables, which is the limit for one task.`);
  return found;
}

function taskFor(task: Task, table: string): Task {
  const { was } = task.options;
  const options = { ...task.options, table, tables: undefined, was: was && `${was}.${table}` };
  return { ...task, name: `${task.name}.${table}`, options, naming: { ...task.naming } };
}
