import { Unreachable } from '../../sources/faults.js';
import { withSources } from '../../sources/open-sources.js';
import type { ListedTable } from '../../sources/source.js';
import { distinct } from '../../support/collections.js';
import { attempt, UserError, type Attempt } from '../../support/errors.js';
import type { Config, Task } from '../config.js';
import { excluderOf, inclusionsOf, isPattern, matcherOf, namesMatching, patternsAmong } from './table-patterns.js';

/** For each entry under `tasks` that has `tables`: every table that it has stood for, until a person dismisses one. */
export type Listings = Record<string, Listing>;

interface Listing {
  source: string;
  tables: string[];
}

interface Expansion {
  tables: string[];
  /** Those of them that the source no longer lists. */
  gone: string[];
  /** The patterns that stand for nothing, and why. */
  faults: Map<string, Error>;
}

export type Lister = (source: string) => Promise<ListedTable[]>;

const MOST_TABLES = 5000;
const MOST_CHECKS = 200_000;

/** Replaces each task that has `tables` with one task for each table, named `task.table`. */
export async function expandTables(
  config: Config,
  known: Listings = {},
  list: Lister = (source) => listTables(source, config),
): Promise<{ config: Config; listings: Listings }> {
  // Those of a task that is paused, or set aside, are kept for when it runs again.
  const listings = { ...known };
  const tasks: Task[] = [];
  // Each source is asked once, and all of them together.
  const asked = distinct([...config.tasks.values()].filter(hasPatterns).map(({ options }) => options.source));
  const answers = new Map(asked.map((source) => [source, attempt(() => list(source))]));
  for (const task of config.tasks.values()) {
    const { source, tables: entries } = task.options;
    if (!entries) {
      tasks.push(task);
      continue;
    }
    const listed = (hasPatterns(task) && (await answers.get(source))) || { ok: true as const, value: [] };
    const earlier = listingOf(task, known);
    const hasSchemas = !!config.sources.get(source)?.type.schemes;
    const { tables, gone, faults } = expansionOf(task, listed, earlier?.tables ?? [], hasSchemas);
    const matchOf = (table: string): Task['match'] =>
      entries.includes(table) ? undefined : gone.includes(table) ? 'gone' : 'listed';
    listings[task.name] = { source, tables };
    tasks.push(
      ...tables.map((table) => ({ ...taskFor(task, table), match: matchOf(table) })),
      ...[...faults].map(([pattern, fault]) => ({ ...task, name: `${task.name}.${pattern}`, fault })),
    );
  }
  const byName = new Map(tasks.map((task) => [task.name, task]));
  const clash = tasks.find((task) => byName.get(task.name) !== task);
  if (clash) throw new UserError(`Two tasks are named "${clash.name}", one of them through "tables". Rename one.`);
  return { config: { ...config, tasks: byName }, listings };
}

function listingOf({ name, options: { was = name, source } }: Task, known: Listings): Listing | undefined {
  const listing = [name, was].flatMap((key) => (Object.hasOwn(known, key) ? (known[key] ?? []) : []))[0];
  return listing?.source === source ? listing : undefined;
}

const hasPatterns = ({ options: { tables = [] } }: Task): boolean => patternsAmong(tables).length > 0;

/** The config with only the entries under `tasks` that these names may stand for, so that no other source is asked. */
export function narrowedTo(config: Config, names: string[]): Config {
  const isNamed = (task: Task): boolean =>
    names.some((name) => name === task.name || name.startsWith(`${task.name}.`) || isPattern(name));
  const tasks = [...config.tasks].filter(([, task]) => !names.length || !hasPatterns(task) || isNamed(task));
  return { ...config, tasks: new Map(tasks) };
}

export function listTables(name: string, { sources }: Config, signal?: AbortSignal): Promise<ListedTable[]> {
  return withSources(sources, { signal }, async (opened) => {
    const source = await opened.get(name);
    return source.listTables?.() ?? (await source.tableNames()).map((plain) => ({ plain, qualified: plain }));
  });
}

/** A table that was matched before stays, so that neither its loss nor an outage can retire its task and incidents. */
function expansionOf(
  { options, checks }: Task,
  listed: Attempt<ListedTable[]>,
  known: string[],
  hasSchemas: boolean,
): Expansion {
  const { source, tables: entries = [] } = options;
  const mostTables = Math.min(MOST_TABLES, Math.floor(MOST_CHECKS / (checks.length || 1)));
  const present = listed.ok ? listed.value : [];
  const isExcluded = excluderOf(entries, present, hasSchemas);
  const [tables, found, faults] = [new Set<string>(), new Set<string>(), new Map<string, Error>()];
  for (const entry of distinct(inclusionsOf(entries))) {
    const matches = isPattern(entry) ? namesMatching(entry, present) : [entry];
    const isMatch = matcherOf(entry);
    const earlier = known.filter((table) => isMatch(table) && !isExcluded(table));
    const all = distinct([...matches.filter((table) => !isExcluded(table)), ...earlier]);
    const isTooMany = new Set([...tables, ...all]).size > mostTables;
    for (const table of isTooMany ? earlier : all) tables.add(table);
    for (const table of matches) found.add(table);

    const fault = (message: string): unknown => faults.set(entry, new UserError(message));
    const besides = matches.length ? ' and is not excluded' : '';
    if (isTooMany)
      fault(`"tables" matches more than ${mostTables} tables, which is the limit for a task with these rules.`);
    // The tasks of an unreachable source say so themselves.
    else if (!listed.ok && isPattern(entry) && !(all.length && listed.error instanceof Unreachable))
      faults.set(entry, listed.error);
    else if (!all.length && isPattern(entry))
      fault(`No table of source "${source}" matches "${entry}"${besides}. Check "tables", and the account's rights.`);
  }
  return { tables: [...tables], gone: listed.ok ? [...tables].filter((table) => !found.has(table)) : [], faults };
}

function taskFor(task: Task, table: string): Task {
  const { was } = task.options;
  const options = { ...task.options, table, tables: undefined, was: was && `${was}.${table}` };
  return { ...task, name: `${task.name}.${table}`, options, naming: { ...task.naming } };
}
