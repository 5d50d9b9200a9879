import { cached, distinct } from '../../support/collections.js';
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
  const taskNames = new Map<ImportedTable, string>();
  const outcomes: Outcome[] = [];
  for (const imported of tables) {
    const { name, table, task, findings } = imported;
    const rules = new Map<string, Section>();
    for (const { test, rule, note } of findings.map(validated)) {
      const ruleName = freeName(test.replace(/[^\p{L}\p{N}]+/gu, '_').slice(0, 150), rules);
      if (rule) rules.set(ruleName, { name: ruleName, ...rule });
      outcomes.push({ test: `${name}: ${test}`, fate: !rule ? 'skipped' : note ? 'approximated' : 'imported', note });
    }
    if (!rules.size) continue;
    const taskName = freeName(name, tasks);
    taskNames.set(imported, taskName);
    tasks.set(taskName, { source, table, ...task, rules: [...rules.values()] });
  }
  for (const [name, dependsOn] of nearestTasksAbove(taskNames)) {
    const { rules, ...rest } = tasks.get(name) as Section;
    if (dependsOn.length) tasks.set(name, { ...rest, dependsOn, rules });
  }
  return { tasks: Object.fromEntries(tasks), outcomes };
}

/** It looks through tables that have no task, and leaves out any link that would close a circle. */
function nearestTasksAbove(taskNames: Map<ImportedTable, string>): Map<string, string[]> {
  const [above, trail] = [new Map<ImportedTable, string[]>(), new Set<ImportedTable>()];
  const of = (table: ImportedTable): string[] =>
    cached(above, table, () => {
      trail.add(table);
      const found = (table.madeFrom ?? []).flatMap((other) => {
        if (trail.has(other)) return [];
        const further = of(other);
        return taskNames.get(other) ?? further;
      });
      trail.delete(table);
      return distinct(found);
    });
  return new Map([...taskNames].map(([table, name]) => [name, of(table)]));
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
