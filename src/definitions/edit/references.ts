import { isRecord, mapValues } from '../../support/collections.js';
import { fieldsOfCheck } from '../bind/check-fields.js';
import { VERSIONED_SECTIONS, type Config, type VersionedSection } from '../config.js';
import type { Section } from '../options.js';
import type { Definition } from './with-dashboard.js';

export type Named = Omit<Definition, 'body'>;

/** The keys under which a definition of each section is named by others. `''` is a rule set's own list. */
const NAMED_UNDER: Record<VersionedSection, string[]> = {
  fields: [],
  fieldSets: ['each'],
  metrics: ['metric'],
  rules: ['rules', 'use', ''],
  ruleSets: ['rules', 'use', ''],
  tasks: ['dependsOn'],
};

/** A definition's body, with every reference to `target` given a new name. */
export function withReferencesRenamed({ section, body }: Definition, target: Named, name: string): unknown {
  const renamed = (value: unknown, key: string | undefined): unknown => {
    if (Array.isArray(value)) return value.map((item) => renamed(item, key));
    if (isRecord(value))
      return mapValues(value, (item, inner) => (inner === 'bind' || inner === 'scheme' ? item : renamed(item, inner)));
    return value === target.name && key !== undefined && NAMED_UNDER[target.section].includes(key) ? name : value;
  };
  return renamed(body, section === 'ruleSets' ? '' : undefined);
}

function allDefinitions({ root }: Config): Definition[] {
  return VERSIONED_SECTIONS.flatMap((section) =>
    Object.entries(root[section] as Section).map(([name, body]) => ({ section, name, body })),
  );
}

/** The definitions that rely on this one. */
export function usersOf(target: Named, config: Config): Named[] {
  const { section, name } = target;
  if (section === 'fields') {
    const tasks = [...config.tasks.values()].filter(
      (task) =>
        task.options.key.includes(name) || task.checks.some((check) => fieldsOfCheck(check, task).includes(name)),
    );
    const sets = Object.entries(config.root.fieldSets).filter(([, fields]) => (fields as string[]).includes(name));
    return [...new Set(tasks.map((task) => task.definition))]
      .map((task): Named => ({ section: 'tasks', name: task }))
      .concat(sets.map(([set]) => ({ section: 'fieldSets', name: set })));
  }
  return allDefinitions(config)
    .filter((other) => JSON.stringify(withReferencesRenamed(other, target, '\0')) !== JSON.stringify(other.body))
    .map((other) => ({ section: other.section, name: other.name }));
}
