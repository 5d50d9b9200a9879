import type { Check, Config, Task } from '../definitions/config.js';
import type { Section } from '../definitions/options.js';
import { freeName, percent } from '../support/wording.js';
import { learnTask } from './learn-task.js';
import type { Profiling } from './profile-task.js';
import { spaced } from './profile/meaning.js';
import type { Profile } from './profile/profile.js';
import { enforcedColumnsOf, isEnforced } from './suggest/enforced.js';
import { fieldsIn } from './suggest/keys.js';
import { nameOf, type Draft } from './suggest/suggestion.js';
import { checkOf, tryDrafts, untried } from './try-drafts.js';

export interface Suggestion {
  name: string;
  rule: Section;
  reason: string;
  /** How many rows it flags today. Null for a set rule, or if only a sample was read. */
  flagged: number | null;
}

export interface Suggestions {
  rules: Suggestion[];
  /** Columns that look personal, and are not declared sensitive yet. */
  personal: string[];
  /** Columns that the database keeps filled, unique or tied to another table. */
  enforced?: string[];
}

/** Profiles a task, drafts rules from that, and runs them to see what they flag. */
export async function suggestRules(
  task: Task,
  config: Config,
  profiling: Profiling,
): Promise<Suggestions & { profile: Profile }> {
  const { profile, findings, table, drafts } = await learnTask(task, config, profiling);
  const references = referenceDrafts(profile, task, config).filter((draft) => !isEnforced(draft, table));
  const all = [...drafts, ...references].map((draft) => ({ ...draft, rule: withOwnColumns(draft.rule, task) }));
  profiling.onProgress?.('trying the rules');
  const tried = profile.isSample ? untried(all) : await tryDrafts(all, task, config, profiling);

  const { rules: defined, ruleSets } = config.root;
  const taken = new Set([...Object.keys({ ...defined, ...ruleSets }), ...task.checks.map(({ name }) => name)]);
  const rules = tried.flatMap((draft) => {
    const name = freeName(`${task.name}_${nameOf(draft)}`.replace(/[^\p{L}\p{N}]+/gu, '_').slice(0, 150), taken);
    taken.add(name);
    const { rule, reason, flagged } = draft;
    const check = checkOf(draft, name, config);
    return check && !task.checks.some((other) => covers(other, check, task)) ? { name, rule, reason, flagged } : [];
  });
  const personal = findings.columns
    .filter(({ profile: column, own }) => column.isPersonal && !own.sensitive)
    .map(({ own }) => own.name);
  return { profile, personal, rules, enforced: enforcedColumnsOf(table) };
}

/** Small numbers are found among any table's ids, so for numbers the names must agree as well. */
function referenceDrafts({ overlaps, columns }: Profile, task: Task, { tasks }: Config): Draft[] {
  const seen = new Set<string>();
  return overlaps.flatMap(({ column, task: name, key, share }) => {
    const { source, table, query } = tasks.get(name)?.options ?? {};
    const stem = spaced(name).replace(/^.* |(ies|es|s)$/g, '');
    const namesAgree = spaced(column).includes(stem) || (spaced(column) === spaced(key) && spaced(key) !== 'id');
    const isText = columns.find((one) => one.name === column)?.type === 'text';
    if (share < 0.9 || !table || query || seen.has(column) || !(namesAgree || isText)) return [];
    seen.add(column);
    const other = { ...(source !== task.options.source && { source }), table, column: key };
    const reason = `${percent(100 * share)}% of its values are keys of ${name}.`;
    return { label: `in_${name}`, rule: { kind: 'reference', field: column, in: other }, reason };
  });
}

/** A draft names columns, and the task may have bound one of those names to something else. */
function withOwnColumns(rule: Section, { options }: Task): Section {
  const rebound = fieldsIn(rule).filter((name) => Object.hasOwn(options.bind, name));
  return rebound.length ? { ...rule, bind: Object.fromEntries(rebound.map((name) => [name, name])) } : rule;
}

function covers(existing: Check, draft: Check, { options }: Task): boolean {
  const subjectOf = (check: Check): string => {
    const { metric, expect, forbidden, ...rest } = check.options as unknown as Section;
    return JSON.stringify([
      check.kind.name,
      metric,
      expect,
      !!forbidden,
      fieldsIn({ ...rest, from: undefined }).map((name) => ({ ...options.bind, ...check.bind })[name]?.column ?? name),
    ]);
  };
  return subjectOf(existing) === subjectOf(draft);
}
