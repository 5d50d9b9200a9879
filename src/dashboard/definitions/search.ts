import { originOf } from '../../fields/bindings.js';
import { fieldsOfCheck } from '../../definitions/bind/check-fields.js';
import type { Check, Config, Task, VersionedSection } from '../../definitions/config.js';
import type { Section } from '../../definitions/options.js';
import type { DefinitionVersion } from '../../monitor/config/entities.js';
import { cached, distinct } from '../../support/collections.js';
import type { DefinitionQuery, DefinitionRow } from './dto.js';

type Use = { task: Task; check?: Check };

/** Searches by name, and by the table, field, kind and owner of wherever a definition is used. */
export function searchDefinitions(
  all: DefinitionVersion[],
  config: Config,
  section: VersionedSection,
  query: DefinitionQuery,
): DefinitionRow[] {
  const uses = usesIn(config, section);
  const [q, table, field, kind, owner] = [query.q, query.table, query.field, query.kind, query.owner].map((text) =>
    text?.trim().toLowerCase(),
  );
  const has = (text = '', part = ''): boolean => text.toLowerCase().includes(part);
  const matches = ({ task, check }: Use): boolean =>
    has(task.options.table, table) &&
    has(task.options.owner, owner) &&
    (!kind || check?.kind.name === kind) &&
    (!field ||
      (!!check &&
        fieldsOfCheck(check, task).some(
          (name) => has(name, field) || has(originOf(name, task.options.bind).column, field),
        )));
  const matchesUnused = (body: unknown): boolean =>
    !table && !owner && (!kind || (body as Section).kind === kind) && has(JSON.stringify(body), field);

  const library = all
    .filter((one) => one.section === section)
    .map(({ name, origin, version, body }) => ({ row: { name, origin, version, body }, own: uses.get(name) ?? [] }));
  return [...library, ...(section === 'rules' ? rulesInPlace(config) : [])]
    .filter(({ row, own }) => has(row.name, q) && (own.length ? own.some(matches) : matchesUnused(row.body)))
    .map(({ row, own }) => ({ ...row, tasks: distinct(own.map(({ task }) => task.name)) }));
}

function usesIn(config: Config, section: VersionedSection): Map<string, Use[]> {
  const uses = new Map<string, Use[]>();
  const { fieldSets } = config.root;
  for (const task of config.tasks.values()) {
    if (section === 'tasks' && !task.checks.length) uses.set(task.definition, [{ task }]);
    for (const check of task.checks) {
      const names = {
        tasks: () => [task.definition],
        rules: () => check.definitions,
        ruleSets: () => check.definitions,
        fields: () => fieldsOfCheck(check, task),
        fieldSets: () => Object.keys(fieldSets).filter((set) => check.definitions.includes(set)),
        metrics: () => [String((check.options as { metric?: string }).metric)],
      }[section]();
      for (const name of names) cached(uses, name, () => []).push({ task, check });
    }
  }
  return uses;
}

function rulesInPlace({ tasks, root }: Config): { row: Omit<DefinitionRow, 'tasks'>; own: Use[] }[] {
  const uses = [...tasks.values()].flatMap((task) => task.checks.map((check) => ({ task, check })));
  const inPlace = uses.filter(({ check }) => !check.definitions.some((name) => Object.hasOwn(root.rules, name)));
  return inPlace.map(({ task, check }) => {
    const body = { kind: check.kind.name, ...check.options };
    return {
      row: { name: check.name, origin: 'file', version: 0, body, inTask: task.definition },
      own: [{ task, check }],
    };
  });
}
