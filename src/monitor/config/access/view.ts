import { VERSIONED_SECTIONS, type Config, type Task } from '../../../definitions/config.js';
import { namedInWords } from '../../../definitions/edit/references.js';
import type { Definition } from '../../../definitions/edit/with-dashboard.js';
import type { Section } from '../../../definitions/options.js';
import { cached, isRecord, mapValues, memoized } from '../../../support/collections.js';
import type { ConfigSnapshot } from '../snapshot.js';
import { Access } from './access.js';
import { bodyAsSeen } from './bodies.js';
import { Policy } from './policy.js';

export interface Viewer {
  isAdmin: boolean;
  groups?: readonly string[];
}

// Whole sets of groups could be as many as the users, but the sets of teams that they belong to are few.
const MOST_VIEWS = 200;
const viewsOf = memoized<ConfigSnapshot, Map<string, ConfigSnapshot>>(() => new Map());

/** The snapshot as it is for one visitor: it holds nothing that is hidden from them, and its `access` says the rest. */
export function seenBy(whole: ConfigSnapshot, { isAdmin, groups = [] }: Viewer): ConfigSnapshot {
  const { teams } = whole.guards;
  const policy = new Policy(teams, groups);
  const foreign = isAdmin ? [] : [...teams.keys()].filter((owner) => policy.levelOf([owner]) !== 'full');
  if (!foreign.length) return whole;
  const views = viewsOf(whole);
  if (views.size > MOST_VIEWS) views.clear();
  return cached(views, JSON.stringify(foreign), () => {
    const access = new Access(whole.guards, whole.config, groups);
    return Object.freeze({ ...whole, ...(access.hidesAny && withoutHidden(whole, access)), access });
  });
}

function withoutHidden(
  { config, files, tasks: all, fromDashboard, unused }: ConfigSnapshot,
  access: Access,
): Partial<ConfigSnapshot> {
  const registered = [...all.values()]
    .filter(({ id }) => access.ofTask(id) !== 'none')
    .map(({ id, task, checks }) => ({
      id,
      task: taskAsSeen(task, access),
      checks: new Map([...checks].filter(([, check]) => access.ofCheck(check.id) !== 'none')),
    }));
  const entries = config.entries
    .filter(({ options }) => access.ofOwners(options.owner) !== 'none')
    .map((task) => taskAsSeen(task, access));
  // `knownTables` stays whole: no page shows it, and it says which columns are sensitive.
  const seen: Config = {
    ...config,
    root: documentAsSeen(config.root, access),
    tasks: new Map(registered.map(({ task }) => [task.name, task])),
    entries,
    actions: new Map([...config.actions].filter(([name]) => access.ofAction(name) !== 'none')),
    teams: new Map([...config.teams].filter(([owner]) => access.ofOwners(owner) !== 'none')),
  };
  const shown = (definitions: Definition[]): Definition[] =>
    definitions
      .filter((one) => !access.definitions.isHidden(one))
      .map((one) => ({ ...one, body: bodyAsSeen(one.section, one.body, access) }));
  return {
    config: seen,
    files: {
      ...files,
      written: documentAsSeen(files.written, access),
      document: documentAsSeen(files.document, access),
      config: seen,
      tasks: new Map(entries.filter(({ origin }) => origin === 'file').map((task) => [task.name, task])),
    },
    tasks: new Map(registered.map((one) => [one.task.name, one])),
    tasksById: new Map(registered.map((one) => [one.id, one])),
    fromDashboard: shown(fromDashboard),
    unused: shown(unused),
    // The reasons may name anything. Saving the definition tells them.
    setAside: shown(unused).map((one) => `Open ${namedInWords(one)}, and save it to see why.`),
  };
}

function taskAsSeen(task: Task, access: Access): Task {
  const { options, checks, subscriptions } = task;
  return {
    ...task,
    options: {
      ...options,
      dependsOn: options.dependsOn.filter((name) => !access.definitions.isHidden({ section: 'tasks', name })),
    },
    checks: checks.filter((check) => access.ofOwners(check.options.owner) !== 'none'),
    subscriptions: subscriptions.filter(({ action }) => access.ofAction(action.name) !== 'none'),
  };
}

function documentAsSeen<D extends object>(document: D, access: Access): D {
  const only = (entries: Section, isShown: (name: string) => boolean): Section =>
    Object.fromEntries(Object.entries(entries).filter(([name]) => isShown(name)));
  return mapValues(document as Section, (entries, key) => {
    if (!isRecord(entries)) return entries;
    if (key === 'defaults') return bodyAsSeen('tasks', entries, access);
    if (key === 'owners') return only(entries, (owner) => access.ofOwners(owner) !== 'none');
    if (key === 'actions') return only(entries, (name) => access.ofAction(name) !== 'none');
    const section = VERSIONED_SECTIONS.find((one) => one === key);
    if (!section) return entries;
    const shown = only(entries, (name) => !access.definitions.isHidden({ section, name }));
    return mapValues(shown, (body) => bodyAsSeen(section, body, access));
  }) as D;
}
