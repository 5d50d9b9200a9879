import type { ActionDefinition } from '../../actions/action.js';
import type { Subscription } from '../../actions/subscription.js';
import { oneOf } from '../../options/decorators.js';
import { readLeniently, type Path, type Problem } from '../../options/read.js';
import { distinct, groupBy, isRecord } from '../../support/collections.js';
import { BUILT_IN_CHECKS } from '../../support/status.js';
import { type Check, type Task } from '../config.js';
import { TaskOptions, type RootOptions, type Section } from '../options.js';
import { bindRules, type BoundRules } from './bind-rules.js';
import { fieldsOfCheck } from './check-fields.js';
import { nameFault, requireKnown, type Library } from './library.js';
import { type Owners, ownersEvents } from './owners.js';
import { sensitiveColumns } from './sensitive.js';

interface TaskContext {
  root: RootOptions;
  library: Library;
  actions: ReadonlyMap<string, ActionDefinition>;
  owners?: Owners;
}

export function bindTask(name: string, raw: unknown, context: TaskContext, problems: Problem[]): Task {
  const { root, library } = context;
  const path = ['tasks', name];
  const found: Problem[] = [];
  const options = readLeniently(TaskOptions, isRecord(raw) ? withDefaults(raw, root.defaults) : raw, path, found);
  for (const message of [nameFault(name), ...oneOf(options, 'table', 'query', 'tables')])
    if (message) found.push({ path, message });
  if (options.source) requireKnown(options.source, library.sourceNames, 'source', [...path, 'source'], found);

  const rules = bindRules(
    options.rules.map((entry, index): [unknown, Path] => [entry, [...path, 'rules', index]]),
    library,
    found,
  );
  const checks = withoutRepeats(rules.checks, [...path, 'rules'], found);
  const subscriptions = subscriptionsOf(options, rules, context, [...path, 'events'], found);

  const isFromDefaults = ([section, , key = '']: Path): boolean =>
    section === 'tasks' && isRecord(raw) && !Object.hasOwn(raw, key) && Object.hasOwn(root.defaults, key);
  problems.push(
    ...found.map((problem) =>
      isFromDefaults(problem.path) ? { ...problem, path: ['defaults', ...problem.path.slice(2)] } : problem,
    ),
  );

  const { fields, metrics } = library;
  const naming = {
    fields,
    bind: options.bind,
    expected: [...options.key, ...checks.flatMap((check) => fieldsOfCheck(check, library))],
    sensitiveColumns: sensitiveColumns(fields, [options.bind, ...checks.map(({ bind }) => bind)]),
  };
  return {
    name,
    definition: name,
    origin: 'file',
    options,
    timezone: options.timezone ?? root.timezone,
    naming,
    knownTables: [],
    metrics,
    checks,
    subscriptions,
  };
}

function withDefaults(raw: Section, defaults: Section): Section {
  const bind = isRecord(raw.bind) && isRecord(defaults.bind) ? { bind: { ...defaults.bind, ...raw.bind } } : {};
  return { ...defaults, ...raw, ...bind };
}

/** A rule that comes through two sets runs once. Two different rules of one name are a fault. */
function withoutRepeats(checks: Check[], path: Path, problems: Problem[]): Check[] {
  return [...groupBy(checks, ({ name }) => name)].map(([name, same]) => {
    const fault = (message: string): number => problems.push({ path, message });
    if (BUILT_IN_CHECKS.includes(name))
      fault(`has a rule named "${name}", which is the name of a built-in result. Choose another.`);
    if (new Set(same.map(({ kind, options, bind }) => JSON.stringify([kind.name, options, bind]))).size > 1)
      fault(`has two different rules named "${name}". Give one of them another "name".`);
    const all = (key: 'aliases' | 'definitions'): string[] => same.flatMap((check) => check[key]);
    return { ...same[0], aliases: all('aliases'), definitions: all('definitions') };
  });
}

function subscriptionsOf(
  options: TaskOptions,
  { checks, idle }: BoundRules,
  { root, actions, owners = new Map() }: TaskContext,
  path: Path,
  problems: Problem[],
): Subscription[] {
  const known = new Set([...BUILT_IN_CHECKS, ...idle, ...checks.flatMap(({ aliases }) => aliases)]);
  for (const [index, { do: name, rules = [] }] of options.events.entries()) {
    if (name) requireKnown(name, Object.keys(root.actions), 'action', [...path, index, 'do'], problems);
    for (const rule of rules) requireKnown(rule, known, 'rule', [...path, index, 'rules'], problems);
  }
  const events: ReturnType<typeof ownersEvents> = [...options.events, ...ownersEvents(options, checks, owners)];
  return events.flatMap(({ do: name, when, rules, only }) => {
    const action = actions.get(name);
    if (!action) return [];
    const named = rules && [
      ...checks.filter(({ aliases }) => aliases.some((alias) => rules.includes(alias))).map((check) => check.name),
      ...BUILT_IN_CHECKS.filter((rule) => rules.includes(rule)),
    ];
    const heard = named?.filter((rule) => !only || only.includes(rule)) ?? only;
    // Data is not clean while rows went unread, whichever rules the event asks for.
    const guards = when?.includes('passed') ? BUILT_IN_CHECKS : [];
    return { action, when: when ?? action.type.defaultWhen, checks: heard && distinct([...heard, ...guards]) };
  });
}
