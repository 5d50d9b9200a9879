import { buildConfig, type ConfigDocument } from '../bind/build-config.js';
import { sensitiveColumns } from '../bind/sensitive.js';
import { mayGive } from '../bind/table-patterns.js';
import type { Config, Task, VersionedSection } from '../config.js';
import { ConfigError, type ConfigFiles } from '../load/config-files.js';
import type { Section } from '../options.js';

/** One named entry of a section, as a config would hold it. */
export interface Definition {
  section: VersionedSection;
  name: string;
  body: unknown;
}

export const isInFiles = (
  { document }: Pick<ConfigDocument, 'document'>,
  { section, name }: Omit<Definition, 'body'>,
): boolean => Object.hasOwn((document[section] ?? {}) as Section, name);

/** `${NAME}` is never filled in here: a user of the dashboard must not be able to read the environment. */
export function withDefinitions(document: Section, definitions: Definition[]): Section {
  const merged = { ...document };
  for (const section of new Set(definitions.map((definition) => definition.section))) {
    const added = definitions
      .filter((definition) => definition.section === section)
      .map(({ name, body }) => [name, body] as const);
    merged[section] = { ...Object.fromEntries(added), ...(document[section] as Section) };
  }
  return merged;
}

/** Config files that hold by themselves, with what they come to before the dashboard adds to them. */
export interface BuiltFiles extends ConfigFiles {
  config: Config;
  /** The paused ones too. */
  tasks: ReadonlyMap<string, Task>;
}

export function buildFiles(files: ConfigFiles): BuiltFiles {
  const tasks = new Map<string, Task>();
  const config = buildConfig(files, (task) => {
    tasks.set(task.name, task);
    return task;
  });
  return { ...files, config, tasks };
}

/** The dashboard can mask a field of a task that the files define, and change nothing else about it. */
export function buildWith(files: BuiltFiles, definitions: Definition[]): Config {
  const added: Task[] = [];
  const config = buildConfig({ ...files, document: withDefinitions(files.document, definitions) }, (task) => {
    const own = files.tasks.get(task.name);
    if (own) return withMasksOf(task, own);
    refuseTakeover(task, [...files.tasks.keys()]);
    added.push(task);
    return { ...task, origin: 'dashboard' };
  });
  refuseClashes(added, [...files.tasks.values(), ...added]);
  return config;
}

/** Two tasks of one name would stop the daemon, as soon as a pattern found that table. */
function refuseClashes(added: Task[], all: Task[]): void {
  const patterned = all.filter(({ options }) => options.tables);
  for (const task of added) {
    const other =
      patterned.find((one) => mayGive(one, task.name)) ??
      (task.options.tables && all.find(({ name }) => mayGive(task, name)));
    if (!other) continue;
    const message = `could clash by name with the task "${other.name}", through "tables". Choose another name.`;
    throw new ConfigError([`tasks.${task.name} ${message}`], [{ path: ['tasks', task.name], message }]);
  }
}

/** A task of the files that is paused still owns its history, and so do the tables of its patterns. */
function refuseTakeover({ name, options: { was } }: Task, fileTasks: string[]): void {
  const owner = fileTasks.find((other) => was === other || was?.startsWith(`${other}.`));
  const message = `names "${owner}", a task of the config files, whose history stays its own.`;
  if (owner) throw new ConfigError([`tasks.${name}.was ${message}`], [{ path: ['tasks', name, 'was'], message }]);
}

function withMasksOf({ naming: merged }: Task, own: Task): Task {
  const masked = Object.keys(merged.fields).filter((name) => merged.fields[name]?.sensitive);
  const fields = { ...Object.fromEntries(masked.map((name) => [name, { sensitive: true }])), ...own.naming.fields };
  const binds = [own.naming.bind, ...own.checks.map(({ bind }) => bind)];
  return { ...own, naming: { ...own.naming, fields, sensitiveColumns: sensitiveColumns(fields, binds) } };
}

/**
 * A dashboard definition that the files have broken, as by dropping its source, is set aside: otherwise the daemon could
 * not start, and nobody could mend it.
 */
export function buildWithWhatFits(
  files: BuiltFiles,
  definitions: Definition[],
): { config: Config; used: Definition[]; setAside: string[] } {
  let used = definitions.filter((definition) => !isInFiles(files, definition));
  const setAside: string[] = [];
  while (used.length) {
    try {
      return { config: buildWith(files, used), used, setAside };
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      const rest = used.filter(
        ({ section, name }) => !error.problems.some(({ path }) => path[0] === section && path[1] === name),
      );
      // The fault may be the files' own, as when a template has gone since they were read. Then this throws.
      if (rest.length === used.length) buildConfig(files);
      used = rest.length < used.length ? rest : [];
      setAside.push(...error.lines);
    }
  }
  return { config: files.config, used, setAside };
}
