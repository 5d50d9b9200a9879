import { isRecord, mapValues } from '../../support/collections.js';
import { fieldsOfCheck } from '../bind/check-fields.js';
import { VERSIONED_SECTIONS, type Config, type VersionedSection } from '../config.js';
import type { Section } from '../options.js';
import type { Definition } from './with-dashboard.js';

export type Named = Omit<Definition, 'body'>;

export const SECTION_NOUNS: Record<VersionedSection, string> = {
  rules: 'rule',
  tasks: 'task',
  ruleSets: 'rule set',
  fields: 'field',
  fieldSets: 'field set',
  metrics: 'metric',
};

export const namedInWords = ({ section, name }: Named): string => `the ${SECTION_NOUNS[section]} "${name}"`;

/** The keys under which a definition of each section is named by others. `''` is a rule set's own list. */
const NAMED_UNDER: Record<VersionedSection, string[]> = {
  fields: [],
  fieldSets: ['each'],
  metrics: ['metric'],
  rules: ['rules', 'use', ''],
  ruleSets: ['rules', 'use', ''],
  tasks: ['dependsOn'],
};

/** A definition's body, with each reference to another as `nameFor` has it. `sections` are those that it may be to. */
export function withReferences(
  { section, body }: Definition,
  nameFor: (name: string, sections: VersionedSection[]) => string,
): unknown {
  const renamed = (value: unknown, key: string | undefined): unknown => {
    if (Array.isArray(value)) return value.map((item) => renamed(item, key));
    if (isRecord(value))
      return mapValues(value, (item, inner) => (inner === 'bind' || inner === 'scheme' ? item : renamed(item, inner)));
    const sections = VERSIONED_SECTIONS.filter((one) => key !== undefined && NAMED_UNDER[one].includes(key));
    return typeof value === 'string' && sections.length ? nameFor(value, sections) : value;
  };
  return renamed(body, section === 'ruleSets' ? '' : undefined);
}

export const withReferencesRenamed = (definition: Definition, target: Named, name: string): unknown =>
  withReferences(definition, (own, sections) =>
    own === target.name && sections.includes(target.section) ? name : own,
  );

function allDefinitions({ root }: Config): Definition[] {
  return VERSIONED_SECTIONS.flatMap((section) =>
    Object.entries(root[section] as Section).map(([name, body]) => ({ section, name, body })),
  );
}

/** The definitions that rely on this one. `unused` are those that are set aside, and may return. */
export function usersOf(target: Named, { config, unused }: { config: Config; unused: Definition[] }): Named[] {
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
  const quoted = JSON.stringify(name);
  return [...allDefinitions(config), ...unused]
    .filter((other) => {
      const text = JSON.stringify(other.body);
      return text.includes(quoted) && JSON.stringify(withReferencesRenamed(other, target, '\0')) !== text;
    })
    .map((other) => ({ section: other.section, name: other.name }));
}
