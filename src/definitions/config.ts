import type { ActionDefinition, ActionContext } from '../actions/action.js';
import type { Subscription } from '../actions/subscription.js';
import type { Binding, Naming } from '../fields/bound-table.js';
import type { Path } from '../options/read.js';
import type { RuleKind } from '../rules/kind.js';
import type { Dimension, RuleOptions } from '../rules/options.js';
import type { ReadOptions } from '../sources/files/read-options.js';
import type { Fence } from './fence/claim.js';
import { OwnerOptions, type RootOptions, type TaskOptions } from './options.js';

/** The sections whose definitions are kept as versions. The others may hold secrets, and exist only in files. */
export const VERSIONED_SECTIONS = ['fields', 'fieldSets', 'metrics', 'rules', 'ruleSets', 'tasks'] as const;
export type VersionedSection = (typeof VERSIONED_SECTIONS)[number];

/** A rule bound to one task. */
export interface Check {
  name: string;
  was?: string;
  /** If its name is made from that of an entry under `rules`. */
  namedAfter?: [prefix: string, rule: string, suffix: string];
  /** Every name by which an event may ask for it: its own, its rule's and its rule sets'. */
  aliases: string[];
  /** The rules, rule sets and field sets that it is drawn from. */
  definitions: string[];
  /** Where it is written: its own definition first, and then each use of that. */
  places: Path[];
  kind: RuleKind;
  options: RuleOptions;
  dimension: Dimension;
  bind: Record<string, Binding>;
}

export const usesWindow = ({ kind, options }: Check): boolean =>
  !kind.ignoresRows && (options.scope ? options.scope === 'window' : !kind.ignoresWindow);

export interface Task {
  name: string;
  /** The entry under `tasks` that it comes from. */
  definition: string;
  /** A task of the dashboard may have been written by someone who must not see sensitive values. */
  origin: 'file' | 'dashboard';
  options: TaskOptions;
  timezone: string;
  naming: Naming;
  knownTables: KnownTable[];
  metrics: Record<string, string>;
  checks: Check[];
  subscriptions: Subscription[];
  /** Why its `tables` could not be listed. Running it reports this. */
  fault?: Error;
  /** For a table that a pattern in `tables` has matched: whether it was there when they were last listed. */
  match?: 'listed' | 'gone';
  /** The tables that are kept from it, since they are another team's. */
  fence?: Fence;
}

/** A table as some task reads it, which tells every other task where its sensitive values lie. */
export interface KnownTable {
  source: string;
  isFiles: boolean;
  /** A name or a pattern. */
  table?: string;
  /** The task's `tables`, if `table` is one of its patterns. */
  among?: string[];
  query?: string;
  read: ReadOptions;
  /** The columns that are sensitive through a binding, rather than by their names. */
  bound: string[];
  origin: Task['origin'];
}

/** An owner that has groups. */
export type Team = Pick<OwnerOptions, 'groups' | 'private'>;

export interface Config extends ActionContext {
  root: RootOptions;
  actions: ReadonlyMap<string, ActionDefinition>;
  tasks: ReadonlyMap<string, Task>;
  /** Those of every task, enabled or not. */
  knownTables: KnownTable[];
  /** One for each entry under `tasks`, enabled or not. */
  entries: Task[];
  teams: ReadonlyMap<string, Team>;
}

/** What people should know of a rule. Its owner and its runbook are its task's, unless it has its own. */
export function aboutRule(
  { checks, options }: Task,
  rule: string | null,
): Pick<RuleOptions, 'description' | 'owner' | 'runbook'> {
  const {
    description,
    owner = options.owner,
    runbook = options.runbook,
  } = checks.find(({ name }) => name === rule)?.options ?? {};
  return { description, owner, runbook };
}
