import { toYaml, withoutVariables, type Comment } from '../../definitions/export/to-yaml.js';
import type { RootOptions, Section } from '../../definitions/options.js';
import { looseName } from '../../fields/columns.js';
import { isRecord, listOf, withoutUndefined } from '../../support/collections.js';
import { plural } from '../../support/wording.js';
import { sensitiveFields } from '../suggest/personal.js';
import { entriesOf } from './rule-entries.js';
import type { Proposal } from './watch-tables.js';

/** Late enough for a night's loads to have ended. */
export const SCHEDULE = '0 7 * * *';

interface TaskFile {
  name: string;
  task: Section;
  /** Those that it needs, and that are not declared yet. */
  fields: Section;
  comments: Comment[];
}

/** A new task as a person would write it, given what the rest of the config says already. */
export function taskFileOf(
  proposal: Proposal,
  { defaults, rules: shared, fields: declared }: Pick<RootOptions, 'defaults' | 'rules' | 'fields'>,
): TaskFile {
  const { task, table, key, load, dependsOn, rows, personal, columns } = proposal;
  const { fields, bind } = sensitiveFields(task.name, personal, [...columns, ...Object.keys(declared)]);
  const entries = entriesOf(proposal, !!load, shared);
  const { size, offset, fill } = load?.window ?? {};
  // The defaults were written for other tables, and one that names a missing column would stop every rule.
  const present = [...columns, ...Object.keys({ ...(defaults.bind as Section) })].map(looseName);
  const isLacking = (names: unknown): boolean =>
    listOf(names).some((name) => !present.includes(looseName(String(name))));
  const body = withoutUndefined({
    source: defaults.source === task.options.source ? undefined : task.options.source,
    table,
    schedule: defaults.schedule ? undefined : SCHEDULE,
    key: key ?? (isLacking(defaults.key) ? [] : undefined),
    dependsOn: dependsOn.length ? dependsOn : undefined,
    window: load
      ? withoutUndefined({
          field: load.field,
          size,
          offset: offset === 1 ? undefined : offset,
          fill: fill || undefined,
        })
      : isLacking(isRecord(defaults.window) ? defaults.window.field : defaults.window)
        ? null
        : undefined,
    allowEmpty: !rows || load?.mayBeEmpty || undefined,
    bind: Object.keys(bind).length ? bind : undefined,
    rules: [...[defaults.rules ?? []].flat(), ...entries.map(({ value }) => value)],
  });
  const first = (body.rules as unknown[]).length - entries.length;
  return {
    name: task.name,
    task: body,
    fields: Object.fromEntries(Object.entries(fields).filter(([name]) => !Object.hasOwn(declared, name))),
    comments: [
      { path: ['tasks', task.name], text: aboutTable(proposal) },
      ...entries.flatMap(({ comment: text }, index) =>
        text ? { path: ['tasks', task.name, 'rules', first + index], text } : [],
      ),
    ],
  };
}

export function taskFileText({ name, task, fields, comments }: TaskFile): string {
  return toYaml(withoutVariables({ ...(Object.keys(fields).length && { fields }), tasks: { [name]: task } }), comments);
}

function aboutTable({ rows, isPartial, load }: Proposal): string {
  const learned = isPartial
    ? `Learned from a part of it, ${plural(rows, 'row')}, and not tried on the rest.`
    : `Learned from ${plural(rows, 'row')}.`;
  return load?.typicalRows
    ? `${learned} A ${load.window.size} brings about ${plural(Math.round(load.typicalRows), 'row')}.`
    : learned;
}
