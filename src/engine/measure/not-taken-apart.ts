import { judgedFields } from '../../definitions/bind/check-fields.js';
import { usesWindow, type Check, type Task } from '../../definitions/config.js';
import type { BoundTable } from '../../fields/bound-table.js';
import { namesOf } from '../../fields/columns.js';
import type { FieldSql, Unfit } from '../../fields/field-sql.js';
import { countIn, sharedQuery, type TableRowSet } from '../../metrics/row-set.js';
import { measure, valuesOf } from '../../sources/scan.js';
import { placeholdersIn } from '../../sql/placeholders.js';
import { ALWAYS, and, isNull } from '../../sql/predicate.js';
import { sql } from '../../sql/sql.js';
import { distinctBy } from '../../support/collections.js';
import { attempt } from '../../support/errors.js';
import { plural } from '../../support/wording.js';
import { passesOverUnfit } from '../prepare/open-table.js';
import type { OpenedTask } from '../prepare/prepare-task.js';

/** Rows that something has passed over, because it needed a part of a value that cannot be taken apart. */
interface Gap {
  /** As a message calls it. */
  by: string;
  rows: TableRowSet;
  unfit: Unfit;
}

const hasParts = ({ naming, checks }: Task): boolean =>
  [naming, ...checks].some(({ bind }) => Object.values(bind).some(({ part }) => part !== undefined));

const unfitAmong = (values: FieldSql[]): Unfit[] =>
  distinctBy(
    values.flatMap(({ unfit }) => unfit ?? []),
    ({ condition }) => condition,
  );

/** Says how many rows went unchecked in that way. A row rule needs no word here for its own fields: it fails such a row. */
export async function rowsNotTakenApart(opened: OpenedTask): Promise<string[]> {
  const { task, whole } = opened;
  if (!hasParts(task)) return [];
  // What keeps a rule from being prepared is that rule's own error.
  const ofChecks = await Promise.all(task.checks.map((check) => attempt(() => gapsOfCheck(opened, check))));
  const ofTask = await undecidedBy(whole.table, task.options.where);
  const unfiltered = ofTask.length ? await opened.watched({ ...whole, where: ALWAYS }) : whole;
  const gaps = [
    ...ofTask.map((unfit): Gap => ({ by: 'the "where" of the task', rows: unfiltered, unfit })),
    ...ofChecks.flatMap((one) => (one.ok ? one.value : [])),
  ];
  const queries = gaps.map(({ rows, unfit }) =>
    sharedQuery({ ...rows, groups: [] }, { unfit: countIn(rows, unfit.condition) }),
  );
  const answerTo = await measure(queries);
  return queries.flatMap((query, index) => {
    const [count, { by, unfit }] = [Number(valuesOf(answerTo(query)).unfit), gaps[index] as Gap];
    return count ? `${by} passed over ${plural(count, 'row')} in which ${unfit.fault}` : [];
  });
}

async function gapsOfCheck({ task, whole, watched }: OpenedTask, check: Check): Promise<Gap[]> {
  const table = whole.table.rebound(check.bind);
  const { where = '' } = check.options;
  const inFilter = namesOf(placeholdersIn(where, table.syntax));
  const fields = check.kind.family === 'set' || passesOverUnfit(check) ? judgedFields(check, task) : [];
  const own = fields.filter((field) => table.has(field) && !inFilter.includes(field));
  const judged = unfitAmong(await Promise.all(own.map((field) => table.value(field, 'text'))));
  const undecided = await undecidedBy(table, where);
  if (!judged.length && !undecided.length) return [];
  const rows = usesWindow(check) ? await watched(whole) : whole;
  const filtered = { ...rows, filter: await table.filter(where) };
  return [
    ...undecided.map((unfit) => ({ by: `the "where" of ${check.name}`, rows, unfit })),
    ...judged.map((unfit) => ({ by: check.name, rows: filtered, unfit })),
  ];
}

/** A filter that is true or false without the part has missed nothing. */
async function undecidedBy(table: BoundTable, where: string | undefined): Promise<Unfit[]> {
  if (!where) return [];
  const { sql: filter, values } = await table.expand(table.withRunDate(where));
  const isUndecided = isNull(sql`coalesce(${filter}, null)`);
  return unfitAmong(values).map((unfit) => ({ ...unfit, condition: and(unfit.condition, isUndecided) }));
}
