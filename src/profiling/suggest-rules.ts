import { bindRules } from '../definitions/bind/bind-rules.js';
import { readLibrary } from '../definitions/bind/library.js';
import type { Check, Config, Task } from '../definitions/config.js';
import type { Section } from '../definitions/options.js';
import { dueWindows } from '../definitions/windows.js';
import { evaluate } from '../engine/evaluate.js';
import { NO_HISTORY } from '../engine/history.js';
import { freeName, percent } from '../support/wording.js';
import { profileTask, type Profiling } from './profile-task.js';
import { spaced } from './profile/meaning.js';
import type { Profile } from './profile/profile.js';
import { draftRules } from './suggest/drafts.js';
import type { Draft } from './suggest/suggestion.js';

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
}

/** Profiles a task, drafts rules from that, and runs them to see what they flag. */
export async function suggestRules(
  task: Task,
  config: Config,
  profiling: Profiling,
): Promise<Suggestions & { profile: Profile }> {
  const { profile, findings } = await profileTask(task, config, profiling);
  const library = readLibrary(config.root, []);
  const taken = new Set([...library.rules.keys(), ...library.ruleSets.keys(), ...task.checks.map(({ name }) => name)]);
  const drafts = [
    ...draftRules(findings, !!task.options.window, profiling.now),
    ...referenceDrafts(profile, task, config),
  ];
  const candidates = drafts.flatMap(({ label, rule: drafted, reason }) => {
    const rule = withOwnColumns(drafted, task);
    const name = freeName(`${task.name}_${label}`.replace(/[^\p{L}\p{N}]+/gu, '_').slice(0, 150), taken);
    taken.add(name);
    const [check] = bindRules([[{ ...rule, name }, []]], library, []).checks;
    return check && !task.checks.some((other) => covers(other, check, task)) ? { name, rule, reason, check } : [];
  });

  const personal = findings.columns
    .filter(({ profile: column, own }) => column.isPersonal && !own.sensitive)
    .map(({ own }) => own.name);
  if (profile.isSample)
    return {
      profile,
      personal,
      rules: candidates.map(({ name, rule, reason }) => ({ name, rule, reason, flagged: null })),
    };

  profiling.onProgress?.('trying the rules');
  const trial = {
    ...task,
    options: { ...task.options, window: undefined },
    checks: candidates.map(({ check }) => check),
  };
  const [evaluation] = await evaluate(trial, {
    ...profiling,
    history: NO_HISTORY,
    slot: dueWindows(task, profiling.now)?.[0]?.start.toJSDate(),
  });
  const rules = candidates.flatMap(({ name, rule, reason }) => {
    const result = evaluation?.results.find((one) => one.rule === name);
    return !result || result.status === 'error' ? [] : { name, rule, reason, flagged: result.failed };
  });
  return { profile, personal, rules };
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
    return { label: `${column}_in_${name}`, rule: { kind: 'reference', field: column, in: other }, reason };
  });
}

const fieldsIn = ({ field, fields, from }: Section): string[] =>
  [field, fields, from].flat().filter((name) => typeof name === 'string');

/** A draft names columns, and the task may have bound one of those names to something else. */
function withOwnColumns(rule: Section, { options }: Task): Section {
  const rebound = fieldsIn(rule).filter((name) => Object.hasOwn(options.bind, name));
  return rebound.length ? { ...rule, bind: Object.fromEntries(rebound.map((name) => [name, name])) } : rule;
}

function covers(existing: Check, draft: Check, { options }: Task): boolean {
  const subjectOf = (check: Check): string => {
    const { metric, ...rest } = check.options as unknown as Section;
    return JSON.stringify([
      check.kind.name,
      metric,
      fieldsIn({ ...rest, from: undefined }).map((name) => ({ ...options.bind, ...check.bind })[name]?.column ?? name),
    ]);
  };
  return subjectOf(existing) === subjectOf(draft);
}
