import type { Check, Task } from '../../definitions/config.js';
import type { PlannedCheck, PlannedTask } from '../../engine/plan/plan-task.js';
import type { BoundTable } from '../../fields/bound-table.js';
import { looseName, namesOf } from '../../fields/columns.js';
import type { FieldSql } from '../../fields/field-sql.js';
import type { CheckRowSet } from '../../metrics/row-set.js';
import { valuesOfType } from '../../options/registry.js';
import type { FailingRows } from '../../rules/kind.js';
import type { Column } from '../../sql/column.js';
import { NEVER } from '../../sql/predicate.js';
import type { Predicate, Sql } from '../../sql/sql.js';
import { distinct } from '../../support/collections.js';
import { messageOf, NotFound } from '../../support/errors.js';
import { didYouMean } from '../../support/wording.js';

interface ReadField extends FieldSql {
  column: Column;
  /** Where the source fails a row for this value, and its text does not show why: a NaN, or a part that cannot be taken. */
  unread: Predicate;
}

/** A rule whose proposals can be written to a column. */
export interface Mender {
  check: Check;
  rows: CheckRowSet;
  failing: FailingRows;
  target: Column;
  /** All that it reads, as text. */
  fields: ReadField[];
  /** The columns that its proposal for a row rests on. */
  grounds: Column[];
  /** The columns that it sees only through SQL, and so only as the source holds them. */
  indirect: string[];
}

export interface Choice {
  menders: Mender[];
  /** Why other rules that propose values are not among them. */
  leftOut: string[];
  /** Why some rules could not be prepared. */
  faults: string[];
}

export interface Wish {
  /** Names of rules or rule sets. Without any, all rules but those that guess. */
  rules: string[];
  reveal: boolean;
}

export const IS_SENSITIVE = 'is sensitive, and is written only with "--sensitive reveal"';

/** A rule that brings records together is mended by merging them. Its proposal may give one thing the name of another. */
export const onlyGuesses = ({ kind }: Check): boolean => !!kind.candidates;

export const columnBehind = (table: BoundTable, value: Sql): Column | undefined =>
  table.table.columns.find((column) => table.columnSql(column) === value);

/** Those that may turn out to propose values. */
export function checksAsked({ name, checks }: Task, rules: string[]): Check[] {
  const goesBy = (check: Check, rule: string): boolean => check.name === rule || check.aliases.includes(rule);
  const unknown = rules.find((rule) => !checks.some((check) => goesBy(check, rule)));
  if (unknown !== undefined)
    throw new NotFound(`The task "${name}" has no rule "${unknown}". ${didYouMean(unknown, namesOf(checks))}`);
  return checks
    .filter((check) => !rules.length || rules.some((rule) => goesBy(check, rule)))
    .filter(({ kind }) => kind.family === 'row' && !kind.keepsRows);
}

export async function chooseMenders(task: PlannedTask, wish: Wish): Promise<Choice> {
  const choice: Choice = { menders: [], leftOut: [], faults: [] };
  for (const planned of task.checks) {
    const { check, plan } = planned;
    if (!plan.ok) {
      if (isWanted(check, wish)) choice.faults.push(`${check.name} could not be checked. ${messageOf(plan.error)}`);
      continue;
    }
    const found = await menderOf(planned, plan.value.failing, task, wish);
    if (typeof found === 'string') choice.leftOut.push(`${check.name} is left out: ${found}.`);
    else if (found) choice.menders.push(found);
  }
  return choice;
}

/** The name of a rule set does not ask for the guesses in it. */
const isWanted = (check: Check, { rules }: Wish): boolean => !onlyGuesses(check) || rules.includes(check.name);

/** Or else the reason why its proposals are not used. Undefined if it makes none. */
async function menderOf(
  { check, rows }: PlannedCheck,
  failing: FailingRows | undefined,
  { task, whole }: PlannedTask,
  wish: Wish,
): Promise<Mender | string | undefined> {
  if (!rows || !failing?.proposed) return undefined;
  if (!isWanted(check, wish))
    return 'its proposals are guesses, which do not make it pass. Name it with "--rule" to apply them';
  const { table } = rows;
  const own = await table.value(failing.proposed.name, 'text');
  const target = columnBehind(table, own.raw);
  if (!target) return `${own.name} is not a whole column, so there is nowhere to write its value`;
  if (table.table.original?.file.partitions?.some(([name]) => looseName(name) === looseName(target.name)))
    return `${own.name} is in the name of a folder, which is never changed`;
  if (rows.key.some(({ sql }) => sql === own.raw)) return `${own.name} is part of the key, which is never changed`;
  const key = await Promise.all(rows.key.map(({ name }) => whole.table.value(name, 'text')));
  if (key.some(({ columns }) => columns.includes(target.name)))
    return `the key, which is never changed, is made from ${own.name}`;
  if ((own.sensitive || failing.proposed.sensitive) && !wish.reveal) return `${own.name} ${IS_SENSITIVE}`;

  const names = distinct([own.name, ...valuesOfType(check.options, 'field').map(String)]);
  const fields = await Promise.all(names.map((name) => readField(name, table, check)));
  const filters = await Promise.all([
    table.expand(table.withRunDate(check.options.where ?? '')),
    whole.table.expand(whole.table.withRunDate(task.options.where ?? '')),
  ]);
  const derived = fields.filter(({ raw }) => !columnBehind(table, raw));
  const read = [...fields, ...filters].flatMap(({ columns, sensitive }) => (sensitive && !wish.reveal ? [] : columns));
  return {
    check,
    rows,
    failing,
    target,
    fields,
    grounds: table.table.columns.filter(({ name, fault }) => read.includes(name) && !fault),
    indirect: [...derived, ...filters].flatMap(({ columns }) => columns),
  };
}

async function readField(name: string, table: BoundTable, { kind, options }: Check): Promise<ReadField> {
  const [text, column] = await Promise.all([table.value(name, 'text'), table.columnOf(name)]);
  // Other kinds read only the text that they change, and a group is never at fault.
  const isJudged = kind.comparesRows && !options.groupBy?.includes(name);
  const unread = !isJudged ? NEVER : (column.type === 'number' ? await table.value(name, 'number') : text).invalid;
  return { ...text, column, unread };
}
