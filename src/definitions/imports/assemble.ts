import { freeName } from '../../support/wording.js';
import { buildDocument } from '../bind/build-config.js';
import { ConfigError } from '../load/config-files.js';
import type { Section } from '../options.js';
import { amended, type Finding, type ImportedTable } from './finding.js';

export const FATES = ['imported', 'approximated', 'skipped'] as const;

export interface Outcome {
  test: string;
  fate: (typeof FATES)[number];
  note?: string;
}

/** Makes a task of each table that has a rule, and accounts for every test. */
export function assemble(tables: ImportedTable[], source: string): { tasks: Section; outcomes: Outcome[] } {
  const tasks = new Map<string, Section>();
  const outcomes: Outcome[] = [];
  for (const { name, table, task, findings } of tables) {
    const rules = new Map<string, Section>();
    for (const { test, rule, note } of findings.map(validated)) {
      const ruleName = freeName(test.replace(/[^\p{L}\p{N}]+/gu, '_').slice(0, 150), rules);
      if (rule) rules.set(ruleName, { name: ruleName, ...rule });
      outcomes.push({ test: `${name}: ${test}`, fate: !rule ? 'skipped' : note ? 'approximated' : 'imported', note });
    }
    if (rules.size) tasks.set(freeName(name, tasks), { source, table, ...task, rules: [...rules.values()] });
  }
  return { tasks: Object.fromEntries(tasks), outcomes };
}

/** One rule that does not load must not spoil the rest. */
function validated({ test, rule, note }: Finding): Finding {
  if (!rule) return { test, note };
  if (/\{[{%]/.test(JSON.stringify(Object.values(rule)).replaceAll('{"', '')))
    return { test, note: 'It holds a template, which only its own tool can fill in.' };
  const defined = amended({ rule: {} }, rule).rule;
  try {
    buildDocument({ rules: { rule: defined } });
    return { test, rule: defined, note };
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    return { test, note: `As a rule it would not load: ${error.lines.join(' ').replaceAll('rules.rule', 'rule')}` };
  }
}
