import { originOf } from '../../fields/bindings.js';
import { fieldsOfCheck } from '../../definitions/bind/check-fields.js';
import type { Config, Task } from '../../definitions/config.js';
import { namesOf } from '../../fields/columns.js';
import { CatalogueEntry } from '../../monitor/tasks/entities.js';
import { distinct, distinctBy, groupBy } from '../../support/collections.js';
import { rulePath, taskPath } from '../../support/links.js';
import { listed } from '../../support/wording.js';

export const FOUND_KINDS = ['tasks', 'rules', 'columns'] as const;
export type FoundKind = (typeof FOUND_KINDS)[number];

interface Findable {
  name: string;
  task: string;
  /** A few words on it, which are searched too. */
  about: string;
  link: string;
}

type Index = Record<FoundKind, Findable[]>;

const indexes = new WeakMap<Config, Index>();

/** What the config itself knows. A column is listed with the rules that read it. */
export function indexOf(config: Config): Index {
  const all = [...config.tasks.values()];
  const index = indexes.get(config) ?? {
    tasks: all.map(({ name, options: { source, table, owner, tags, description } }) => ({
      ...{ name, task: name, link: taskPath(name) },
      about: [`${source} / ${table ?? 'a query'}`, owner, ...tags, description].filter(Boolean).join(' · '),
    })),
    rules: all.flatMap(({ name: task, checks }) =>
      checks.map(({ name, kind, options: { description } }) => ({
        ...{ name, task, link: rulePath(task, name) },
        about: [kind.name, description].filter(Boolean).join(' · '),
      })),
    ),
    columns: all.flatMap(checkedColumnsOf),
  };
  indexes.set(config, index);
  return index;
}

function checkedColumnsOf(task: Task): Findable[] {
  const uses = task.checks.flatMap((check) => {
    const bind = { ...task.options.bind, ...check.bind };
    return fieldsOfCheck(check, task).map((field) => ({
      column: originOf(field, bind).column ?? field,
      name: check.name,
    }));
  });
  return [...groupBy(uses, ({ column }) => column)].map(([name, rules]) => ({
    ...{ name, task: task.name, link: taskPath(task.name) },
    about: `Checked by ${listed(distinct(namesOf(rules)), 3)}`,
  }));
}

/** Those and the columns that no rule reads. */
export function allColumnsOf(config: Config, catalogue: CatalogueEntry[]): Findable[] {
  const [checked, byTable] = [indexOf(config).columns, groupBy(catalogue, ({ source, name }) => `${source} ${name}`)];
  const rest = [...config.tasks.values()].flatMap(({ name: task, options: { source, table } }) =>
    (byTable.get(`${source} ${table}`)?.[0].columns ?? []).map((name) => ({
      name,
      task,
      about: 'No rule reads it',
      link: taskPath(task),
    })),
  );
  return distinctBy([...checked, ...rest], ({ name, task }) => `${task} ${name.toLowerCase()}`);
}

/** Each word must occur, and one of them in the thing's own name or words. The closest names come first. */
export function found(all: Findable[], query: string, kind: FoundKind): Findable[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const ranked = all.flatMap((one) => {
    const name = one.name.toLowerCase();
    const own = kind === 'columns' ? name : `${name} ${one.about.toLowerCase()}`;
    const missing = words.filter((word) => !own.includes(word));
    if (missing.length === words.length || !missing.every((word) => one.task.toLowerCase().includes(word))) return [];
    const tests = [
      (word: string) => name === word,
      (word: string) => name.startsWith(word),
      (word: string) => name.includes(word),
    ];
    return { one, closeness: tests.filter((test) => words.some(test)).length };
  });
  return ranked.sort((a, b) => b.closeness - a.closeness).map(({ one }) => one);
}
