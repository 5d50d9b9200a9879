import type { Config, Task } from '../../definitions/config.js';
import { namesOf } from '../../fields/columns.js';
import { nameParts } from '../../sql/dialect.js';
import type { Syntax } from '../../sql/lexer.js';
import { tablesReadBy } from '../../sql/tables-read.js';
import { UserError } from '../../support/errors.js';
import { maskWith } from '../../support/mask.js';
import { learnTask, type Learned } from '../learn-task.js';
import { declaredKeyOf, referringColumnsOf } from '../suggest/enforced.js';
import { fieldsIn } from '../suggest/keys.js';
import type { Draft } from '../suggest/suggestion.js';
import { withinBudget, type Budgeted } from './budget.js';
import { linkOf, type Link } from './references.js';

/** The little that is kept of a table while the others are read. */
export interface Survey extends Pick<Learned, 'load'> {
  task: Task;
  table: string;
  rows: number;
  /** Whether it was too large to read whole in the time. */
  isPartial: boolean;
  columns: string[];
  personal: string[];
  drafts: Draft[];
  declaredKey?: string[];
  /** Those of its declared key, or else of its likeliest. */
  keyFields: string[];
  /** Its key of one column, if other tables may refer to it. */
  key?: Link;
  links: Link[];
  /** The columns under a foreign key. */
  referring: string[];
  /** False for one that is materialized, as that has rows of its own. */
  isView: boolean;
  /** For a view: the tables that it reads. */
  reads: string[][];
  /** The SQL of a view, or of generated columns. */
  definitions: (string | null)[];
  syntax?: Syntax;
}

export interface Surveying extends Budgeted {
  now: Date;
}

/** What is read of a table that is too large. */
const NEWEST_ROWS = 50_000;
const KEPT = { keys: 2000, values: 200 };

export async function surveyOf(task: Task, config: Config, surveying: Surveying): Promise<Survey> {
  const table = String(task.options.table);
  const read = (sample?: number): Promise<Survey | undefined> =>
    withinBudget(config, surveying, async (sources) => {
      const profiling = { sources, now: surveying.now, mask: maskWith(), isBrief: true, sample };
      const learned = await learnTask(task, config, profiling, !task.checks.length);
      const source = await sources.get(task.options.source);
      const name = nameParts(table.toLowerCase()).slice(-1);
      const { syntax } = source.dialect;
      // These go by the name alone, so a table also gets those of a view of that name in another schema.
      const definitions = (await source.derivations?.(name, table)) ?? [];
      const reads = definitions
        .map((definition) => tablesReadBy(definition ?? '', syntax))
        .filter((some) => !learned.table.stored || !some.some((parts) => parts.at(-1) === name[0]))
        .flat();
      const isView = !learned.table.stored && reads.length > 0;
      return { task, table, reads, definitions, syntax, ...keptOf(learned, isView) };
    });
  const survey = (await read()) ?? (await read(NEWEST_ROWS));
  if (!survey) throw new UserError('Not even a part of it could be read in the time. Raise --budget.');
  return survey;
}

function keptOf(
  { profile, findings, table, drafts, load }: Learned,
  isView: boolean,
): Omit<Survey, 'task' | 'table' | 'reads' | 'definitions' | 'syntax'> {
  const declaredKey = declaredKeyOf(table) ?? table.stored?.statedKey;
  const keyFields = declaredKey ?? fieldsIn(drafts.find(({ isKey }) => isKey)?.rule ?? {});
  const keyColumn = findings.columns.find(({ profile: { name } }) => keyFields.length === 1 && name === keyFields[0]);
  return {
    isView,
    rows: profile.rows,
    isPartial: profile.isSample,
    columns: namesOf(table.columns),
    personal: findings.columns
      .filter(({ profile: one, own }) => one.isPersonal && !own.sensitive)
      .map(({ own }) => own.name),
    drafts,
    load,
    declaredKey,
    keyFields,
    key: keyColumn && !isView ? linkOf(keyColumn, KEPT.keys) : undefined,
    links: findings.columns.flatMap((column) => linkOf(column, KEPT.values) ?? []),
    referring: referringColumnsOf(table),
  };
}
