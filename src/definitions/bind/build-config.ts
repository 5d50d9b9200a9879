import { ActionOptions, type ActionDefinition } from '../../actions/action.js';
import { ACTION_TYPES } from '../../actions/index.js';
import { readLeniently, type Path, type Problem } from '../../options/read.js';
import { SOURCE_TYPES } from '../../sources/index.js';
import type { SourceDefinition } from '../../sources/source.js';
import { distinct, isRecord } from '../../support/collections.js';
import { redact } from '../../support/secrets.js';
import type { Config, Task } from '../config.js';
import { ConfigError, type ConfigFiles } from '../load/config-files.js';
import { RootOptions } from '../options.js';
import { bindRules } from './bind-rules.js';
import { bindTask } from './bind-task.js';
import { dependencyProblems } from './dependency-problems.js';
import { eventProblems } from './event-problems.js';
import { knownTablesOf } from './known-tables.js';
import { readLibrary, readTyped } from './library.js';
import { readOwners } from './owners.js';

export type ConfigDocument = Pick<ConfigFiles, 'baseDir' | 'document' | 'problems' | 'locate' | 'folderOf'>;

/** Validates and binds a whole document, and has each task `adapted`. Throws one error that lists every fault. */
export function buildConfig(files: ConfigDocument, adapted = (task: Task): Task => task): Config {
  const problems = [...files.problems];
  const root = readLeniently(RootOptions, files.document, [], problems);
  const library = readLibrary(root, problems);
  // Rules that no task uses yet are checked too.
  for (const name of library.rules.keys()) bindRules([[name, ['rules', name]]], library, problems);
  for (const name of library.ruleSets.keys()) bindRules([[name, ['ruleSets', name]]], library, problems);

  const sources = new Map<string, SourceDefinition>();
  for (const [name, raw] of Object.entries(root.sources)) {
    const path = ['sources', name];
    const source = readTyped(SOURCE_TYPES, raw, path, problems);
    const timezone = source?.options.timezone ?? root.timezone;
    if (source) sources.set(name, { name, ...source, timezone, baseDir: files.folderOf(path) });
  }

  const context = { baseDir: files.baseDir, timezone: root.timezone, smtp: root.smtp, sources };
  const actions = new Map<string, ActionDefinition>();
  for (const [name, raw] of Object.entries(root.actions)) {
    const at = ['actions', name];
    const { was: former, ...own } = isRecord(raw) ? raw : {};
    const { was } = readLeniently(ActionOptions, { was: former }, at, problems);
    const action = readTyped(ACTION_TYPES, own, at, problems);
    if (!action) continue;
    const fault = ({ path, message }: Problem): number => problems.push({ path: [...at, ...path], message });
    const heir = was && [...actions.values()].find((other) => other.was === was);
    if (heir) fault({ path: ['was'], message: `is also the former name of "${heir.name}". Keep it on one of them.` });
    const baseDir = files.folderOf(at);
    // As with tasks, a name that is still in use keeps what is its own.
    actions.set(name, { name, was: was && Object.hasOwn(root.actions, was) ? undefined : was, ...action, baseDir });
    const known = { ...context, sourceNames: library.sourceNames, taskNames: Object.keys(root.tasks), baseDir };
    action.type.problems?.(action.options, known).forEach(fault);
  }

  const { owners, mails, teams } = readOwners(root, files.baseDir, problems);
  for (const mail of mails) actions.set(mail.name, mail);
  const tasks = Object.entries(root.tasks).map(([name, raw]) =>
    adapted(bindTask(name, raw, { root, library, actions, owners }, problems)),
  );
  problems.push(...eventProblems(tasks, sources), ...dependencyProblems(tasks));
  if (root.digest?.do && !actions.get(root.digest.do)?.type.isMessage) {
    problems.push({ path: ['digest', 'do'], message: 'must name an email or webhook action.' });
  }
  if (problems.length) throw new ConfigError(report(problems, files), problems);

  const knownTables = knownTablesOf(tasks, sources);
  const enabled = withoutDisabled(tasks);
  return {
    ...context,
    root,
    actions,
    tasks: new Map(enabled.map((task) => [task.name, { ...task, knownTables }])),
    knownTables,
    entries: tasks,
    teams,
  };
}

/** What depends on a disabled task still depends on what that does. */
function withoutDisabled(tasks: Task[]): Task[] {
  const disabled = new Map(
    tasks.filter(({ options }) => !options.enabled).map(({ name, options }) => [name, options.dependsOn]),
  );
  return tasks
    .filter(({ options }) => options.enabled)
    .map((task) => {
      const above = new Set(task.options.dependsOn);
      for (const name of above) for (const next of disabled.get(name) ?? []) above.add(next);
      const isSame = above.size === task.options.dependsOn.length;
      return isSame ? task : { ...task, options: { ...task.options, dependsOn: [...above] } };
    });
}

/** For a document that no file holds. */
export const buildDocument = (document: ConfigDocument['document'], baseDir = '.'): Config =>
  buildConfig({ baseDir, document, problems: [], locate: () => undefined, folderOf: () => baseDir });

function report(problems: Problem[], files: ConfigDocument): string[] {
  // A value with a variable missing is wrong for that reason alone.
  const unset = new Set(files.problems.map(({ path }) => path.join()));
  const lines = problems
    .filter((problem) => files.problems.includes(problem) || !unset.has(problem.path.join()))
    .map(({ path, message }) =>
      redact([files.locate(path), `${pathInWords(path)} ${message}`].filter(Boolean).join(': ')),
    );
  return distinct(lines).sort(new Intl.Collator('en', { numeric: true }).compare);
}

export function pathInWords(path: Path): string {
  return (
    path.map((step, index) => (typeof step === 'number' ? `[${step}]` : `${index ? '.' : ''}${step}`)).join('') ||
    'The config'
  );
}
