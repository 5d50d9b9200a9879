import { Semaphore } from 'async-mutex';
import { buildDocument } from '../../definitions/bind/build-config.js';
import type { Config, Task } from '../../definitions/config.js';
import { WindowOptions } from '../../definitions/options.js';
import { Unreachable } from '../../sources/faults.js';
import { OpenSources } from '../../sources/open-sources.js';
import { distinct } from '../../support/collections.js';
import { messageOf, UserError } from '../../support/errors.js';
import { maskWith } from '../../support/mask.js';
import { freeName } from '../../support/wording.js';
import { fieldsIn } from '../suggest/keys.js';
import { taskNameFor } from '../suggest/names.js';
import type { Draft } from '../suggest/suggestion.js';
import { tryDrafts, untried, type Tried } from '../try-drafts.js';
import { withinBudget } from './budget.js';
import { withoutDerivedValues } from './derived-personal.js';
import { resolved, withoutCircles } from './lineage.js';
import { ReferenceFinder, type Parent } from './references.js';
import { surveyOf, type Survey, type Surveying } from './survey.js';

/** All that is proposed for one table. */
export interface Proposal extends Pick<
  Survey,
  'task' | 'table' | 'rows' | 'isPartial' | 'columns' | 'personal' | 'load'
> {
  rules: Tried[];
  key?: string[];
  dependsOn: string[];
}

export interface Watching extends Surveying {
  onProgress(step: string): void;
}

export interface Proposals {
  proposals: Proposal[];
  /** The tables that could not be read, with the reason. */
  leftOut: Map<string, string>;
}

/** A task with no rules for each table, under a name that is free in the config. */
export function bareTasks(source: string, tables: string[], config: Config, others: string[] = []): Task[] {
  const { timezone, sources, fields, tasks } = config.root;
  const taken = new Set([...Object.keys(tasks), ...others].map((name) => name.toLowerCase()));
  const entries = tables.map((table) => {
    // Each gets a file, and some file systems ignore letter case.
    const name = freeName(taskNameFor(table).slice(0, 100), { has: (one) => taken.has(one.toLowerCase()) });
    taken.add(name.toLowerCase());
    return [name, { source, table }] as const;
  });
  const built = buildDocument({ timezone, sources, fields, tasks: Object.fromEntries(entries) }, '.');
  return [...built.tasks.values()].map((task) => ({ ...task, knownTables: config.knownTables }));
}

/** Reads the tables of one source, finds how they hang together and with those that `config` has, and tries the rules. */
export async function propose(tasks: Task[], config: Config, watching: Watching): Promise<Proposals> {
  const leftOut = new Map<string, string>();
  const source = tasks[0]?.options.source ?? '';
  // While one table is being thought about, the server reads the next. Files would need their memory twice.
  const turns = new Semaphore(config.sources.get(source)?.type.schemes ? 2 : 1);
  async function each<T, R>(
    doing: string,
    items: T[],
    tableOf: (item: T) => string,
    work: (item: T) => Promise<R>,
  ): Promise<R[]> {
    let fault: unknown;
    const step = async (item: T, index: number): Promise<R[]> => {
      if (fault) return [];
      watching.onProgress(`${doing} ${tableOf(item)} (${index + 1} of ${items.length})`);
      try {
        return [await work(item)];
      } catch (error) {
        if (error instanceof UserError && !(error instanceof Unreachable) && !watching.signal.aborted)
          leftOut.set(tableOf(item), messageOf(error));
        else fault = error;
        return [];
      }
    };
    const done = await Promise.all(items.map((item, index) => turns.runExclusive(() => step(item, index))));
    if (fault) throw fault;
    return done.flat();
  }

  const read = await each(
    'reading',
    tasks,
    ({ options }) => String(options.table),
    (task) => surveyOf(task, config, watching),
  );
  const surveys = read.map((survey) => withoutDerivedValues(survey, read));
  const known = [...config.tasks.values()].filter(({ options }) => options.source === source && options.table);
  const drafts = withReferences(surveys, known);
  const upstream = upstreamOf(surveys, known);
  const proposals = await each(
    'trying the rules of',
    surveys,
    ({ table }) => table,
    async (survey) => {
      const rules = await tried(drafts.get(survey) as Draft[], survey, config, watching);
      const { task, table, rows, isPartial, columns, personal, load, declaredKey } = survey;
      const inferred = rules.find(({ isKey }) => isKey);
      const key = declaredKey ?? (inferred && fieldsIn(inferred.rule));
      return {
        task,
        table,
        rows,
        isPartial,
        columns,
        personal,
        load,
        rules,
        key,
        dependsOn: upstream.get(task.name) ?? [],
      };
    },
  );
  const names = new Set([...known, ...proposals.map(({ task }) => task)].map(({ name }) => name));
  return {
    leftOut,
    proposals: proposals.map((one) => ({ ...one, dependsOn: one.dependsOn.filter((name) => names.has(name)) })),
  };
}

function withReferences(surveys: Survey[], known: Task[]): Map<Survey, Draft[]> {
  const surveyed = new Set(surveys.map(({ table }) => table));
  const parents = [
    ...surveys.flatMap(({ table, rows, key }): Parent | [] => (key ? { table, rows, key } : [])),
    ...known.flatMap(({ options: { table = '', key, dependsOn, bind } }): Parent | [] => {
      const isPlain = key.length === 1 && !dependsOn.length && !surveyed.has(table);
      return isPlain ? { table, key: { name: bind[String(key)]?.column ?? String(key), values: [] } } : [];
    }),
  ];
  const finder = new ReferenceFinder(parents);
  const onHeads = surveys.flatMap(
    ({ table, links, isView, keyFields }) => (!isView && finder.draftOnHead(table, links, keyFields)) || [],
  );
  const draftsOf = ({ table, links, referring, drafts, isView }: Survey): Draft[] => {
    // What a view refers to, and how it moves, is watched in the tables below it.
    const references = isView
      ? []
      : finder.draftsFor(
          table,
          links.filter(({ name }) => !referring.includes(name)),
        );
    const refers = [...referring, ...references.map(({ rule }) => rule.field)];
    // That each customer has ordered once does not mean that none may order again.
    const isAccident = ({ rule, isKey }: Draft): boolean =>
      rule.kind === 'unique' &&
      refers.includes(rule.field) &&
      !(isKey && drafts.find((one) => one.isKey)?.rule === rule);
    // What it refers to may grow, and a value that is not there is caught anyway.
    const isList = ({ label, rule }: Draft, among: unknown[]): boolean =>
      label === 'known' && among.includes(rule.field);
    const ofHead = onHeads.filter(({ head }) => head === table).map(({ draft }) => draft);
    return [
      ...drafts
        .filter(
          (draft) => !isAccident(draft) && !isList(draft, referring) && !(isView && draft.rule.kind === 'anomaly'),
        )
        .map((draft) => (isList(draft, refers) ? { ...draft, standsInFor: 'found' } : draft)),
      ...references,
      ...ofHead,
    ];
  };
  return new Map(surveys.map((survey) => [survey, draftsOf(survey)]));
}

/** The tasks that each view's task depends on. */
function upstreamOf(surveys: Survey[], known: Task[]): Map<string, string[]> {
  const tasks = [...known.filter(({ name, definition }) => name === definition), ...surveys.map(({ task }) => task)];
  const names = new Map(tasks.map(({ name, options }) => [String(options.table), name]));
  const read = ({ reads }: Survey): string[] =>
    distinct(resolved(reads, [...names.keys()]).map((table) => names.get(table) as string));
  return withoutCircles(new Map(surveys.map((survey) => [survey.task.name, read(survey)])));
}

/** Where there is no time to try them, those go that a part of the table cannot vouch for. */
async function tried(
  drafts: Draft[],
  { task, load, isPartial }: Survey,
  config: Config,
  watching: Watching,
): Promise<Tried[]> {
  const proposed = load && Object.assign(new WindowOptions(), { field: load.field, ...load.window });
  const windowed = task.checks.length ? task : { ...task, options: { ...task.options, window: proposed } };
  const trial = (sources: OpenSources): Promise<Tried[]> =>
    tryDrafts(drafts, windowed, config, { sources, now: watching.now, mask: maskWith() });
  const isSafe = ({ rule, mostFailing }: Draft): boolean =>
    rule.kind === 'anomaly'
      ? rule.metric === 'row_count'
      : !['unique', 'reference', 'dependency'].includes(String(rule.kind)) || Number(mostFailing) >= 0.05;
  return (isPartial ? undefined : await withinBudget(config, watching, trial)) ?? untried(drafts.filter(isSafe));
}
