import type { DateTime } from 'luxon';
import { conditionsOf, hasDatedTable, seemsDated } from '../../definitions/bind/dated.js';
import { sensitiveColumns } from '../../definitions/bind/sensitive.js';
import type { Check, Task } from '../../definitions/config.js';
import { BoundTable, type Naming } from '../../fields/bound-table.js';
import { taintedNames } from '../../fields/taint.js';
import { rawColumn, rowSetOf, type CheckRowSet, type TableRowSet } from '../../metrics/row-set.js';
import type { OtherTable } from '../../rules/options.js';
import { NoSuchTable, NotArrived } from '../../sources/faults.js';
import { readOptionsOf } from '../../sources/files/read-options.js';
import type { OpenSources } from '../../sources/open-sources.js';
import type { TableRequest } from '../../sources/source.js';
import type { Column } from '../../sql/column.js';
import type { Dialect } from '../../sql/dialect.js';
import { readsRunDate, seemsToReadDateField, withDate, withDateInSql } from '../../sql/run-date.js';
import { UserError } from '../../support/errors.js';
import { openBehind } from './fence.js';
import { asMissingTable } from './missing-names.js';
import { sensitiveIn } from './privacy.js';
import { namesIn, readsWholeRows, sqlOfTask } from './whole-rows.js';

type Place = Pick<OtherTable, 'table' | 'query' | 'where'> & Pick<TableRequest, 'needs'> & { source: string };

async function open(
  place: Place,
  naming: Naming,
  task: Task,
  sources: OpenSources,
  date: DateTime,
): Promise<TableRowSet> {
  const source = await sources.get(place.source);
  if (seemsToReadDateField(place.query ?? '', source.dialect.syntax))
    throw new UserError(
      'A "query" has no fields. Write date for its column, or {date:yyyy-MM-dd} for the date of the run.',
    );
  const request = {
    table: place.table && withDate(place.table, date),
    query: place.query && withDateInSql(place.query, date, false, source.dialect.syntax),
    read: readOptionsOf(place),
    needs: readsWholeRows(task) ? undefined : place.needs,
  };
  const asked = { source, request, query: place.query };
  const found = await openBehind(task.fence, asked, sources, sqlOfTask(task)).catch(async (error: unknown) => {
    throw await asMissingTable(error, source, request.query ?? '');
  });
  const opened = { ...asked, table: found };
  const { sensitiveColumns: all, provenColumns: proven = all } = await sensitiveIn(
    opened,
    naming.sensitiveColumns,
    task,
    sources,
  );
  const inQuery = (names: string[]): string[] =>
    place.query ? taintedNames(place.query, names, source.dialect.syntax) : names;
  const masked = { sensitiveColumns: inQuery(all), provenColumns: inQuery(proven) };
  const withTwins = readsWholeRows(task) ? undefined : found.withTwins;
  const table = new BoundTable(source, { ...found, withTwins }, { ...naming, ...masked }, date);
  return { ...rowSetOf(table), where: await table.filter(place.where) };
}

/** The task's own table, with its filter and key. `wholeRows` says that more will be read than its rules name. */
export async function openTask(
  task: Task,
  sources: OpenSources,
  date: DateTime,
  wholeRows = false,
): Promise<TableRowSet> {
  const { options, naming, fault } = task;
  if (fault) throw fault;
  const place = { ...options, needs: wholeRows ? undefined : namesIn(task) };
  const rows = await open(place, naming, task, sources, date).catch((error: unknown) => {
    throw task.match ? withWayOut(error, task) : error;
  });
  const key = options.key.map(async (field) => ({
    ...rawColumn(await rows.table.value(field, 'text')),
    hasLiterals: hasLiterals(await rows.table.columnOf(field), rows.source.dialect),
  }));
  return { ...rows, key: await Promise.all(key) };
}

/** The text of bytes, of a binary fraction or of a time does not make a literal that equals it. */
const hasLiterals = ({ type, float, ownType, nativeType, needsCast }: Column, { ownLiteral }: Dialect): boolean =>
  type !== 'timestamp' &&
  type !== 'boolean' &&
  !float &&
  !needsCast &&
  nativeType !== 'binary' &&
  (!ownType || (ownType === 'uuid' && !ownLiteral));

function withWayOut(error: unknown, { options: { table } }: Task): unknown {
  if (!(error instanceof NoSuchTable || error instanceof NotArrived)) return error;
  const Fault = error instanceof NotArrived ? NotArrived : NoSuchTable;
  return new Fault(
    `${table} matched "tables" before, and has gone. If that is meant, dismiss it on the task's page, or add "!${table}" to "tables".`,
  );
}

/** A table that one of the task's rules names. Fields keep their types there, but not their bindings. */
export function openOther(other: OtherTable, task: Task, sources: OpenSources, date: DateTime): Promise<TableRowSet> {
  const { options, naming } = task;
  const { bind = {}, source = options.source } = other;
  const sensitive = [...naming.sensitiveColumns, ...sensitiveColumns(naming.fields, [bind])];
  const isOwn = source === options.source && !!other.table && other.table === options.table;
  const otherTable = isOwn ? undefined : (other.table ?? "the rule's other query");
  return open(
    { ...other, source, needs: [] },
    { ...naming, bind, sensitiveColumns: sensitive, otherTable },
    task,
    sources,
    date,
  );
}

/** These row rules have no place for a row that fails by a part which cannot be taken, so `well_formed` tells of it. */
export const passesOverUnfit = ({ kind }: Check): boolean => ['duplicates', 'sql', 'unchanged'].includes(kind.name);

/** Narrows the task's rows to one check: its own bindings, filter and groups. */
export async function rowSetOfCheck(rows: TableRowSet, check: Check): Promise<CheckRowSet> {
  const { bind, options } = check;
  const table = (passesOverUnfit(check) ? rows.table.withUnfitAsMissing() : rows.table).rebound(bind);
  const [filter, groups] = await Promise.all([table.filter(options.where), table.values(options.groupBy ?? [])]);
  return { ...rows, table, filter, groups: [...rows.groups, ...groups], groupFields: groups };
}

/** Whether each run reads other data, by a `{date}` in its tables or filters. A table is opened if only that can tell. */
export async function isDated(task: Task, sources: OpenSources, date: DateTime): Promise<boolean> {
  const conditions = conditionsOf(task);
  if (hasDatedTable(task) || conditions.some(({ sql }) => readsRunDate(sql, true))) return true;
  try {
    for (const { sql, check, other } of conditions) {
      const { table } = await (other ? openOther(other, task, sources, date) : openTask(task, sources, date));
      if (table.rebound(check?.bind ?? {}).readsRunDate(sql)) return true;
    }
    return false;
  } catch {
    // The run itself meets the same fault, and reports it.
    return seemsDated(task);
  }
}
