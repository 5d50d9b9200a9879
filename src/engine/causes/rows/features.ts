import { isTemporal, type FieldSql } from '../../../fields/field-sql.js';
import { fieldsJudged } from '../../../rules/kind.js';
import type { Row } from '../../../sources/source.js';
import { distinct } from '../../../support/collections.js';
import { plainnessOf, segmentColumnsOf, UNNAMED, type SegmentColumn } from '../columns.js';
import type { Drawn } from './draw.js';
import type { Population } from './population.js';
import type { Feature } from './sample.js';

/** A column that is tried for one result. */
export interface Tried extends SegmentColumn {
  /** Whether the rule reads it. */
  isOwn: boolean;
  /** Its values as dates or times, where they are known to be. */
  time?: FieldSql;
}

export interface ColumnFeature extends Feature {
  column: Tried;
  timeType?: 'date' | 'timestamp';
}

const ISO_TIME = /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d|$)/;

/** The rule's own fields would only restate it. Where it has several, one that the task lists is tried all the same. */
export async function columnsToTry({ suspect: { plan, findings }, rows: { table } }: Population): Promise<Tried[]> {
  const { task, whole } = findings;
  const own = plan.failing ? fieldsJudged(plan.failing) : [];
  const field = task.options.window?.field;
  const ofWindow = field === undefined ? undefined : await whole.table.columnOf(field);
  const columns = (await segmentColumnsOf(whole.table, task)).map(async (column): Promise<Tried> => {
    const isOwn =
      column.columns.some((name) => plan.columns.includes(name)) || own.some(({ sql }) => sql.includes(column.raw));
    // The window's text has been surveyed already, whatever its spelling.
    const isOfWindow = field !== undefined && column.name === ofWindow?.name && task.options.window?.size !== 'run';
    const time = isOfWindow ? await whole.table.value(field, await whole.table.likelyType(field, 'temporal')) : column;
    return {
      ...column,
      isOwn,
      sensitive: column.sensitive || table.isSensitive(column.name),
      time: isTemporal(time.type) ? time : undefined,
    };
  });
  return (await Promise.all(columns)).filter(({ isOwn, isListed }) => !isOwn || (isListed && own.length > 1));
}

export function featureOf(
  column: Tried,
  drawn: Drawn,
  { suspect, rows: { source }, fails }: Population,
): ColumnFeature {
  const cells = drawn.cellsOf(column.cell);
  const restatesRule = (cell: string | null): boolean =>
    column.isOwn && (cell === null || fails.includes(source.dialect.text(cell)));
  // Literals stop at milliseconds, so a time cannot be counted by its value.
  const isUnfit = (cell: string | null): boolean =>
    cell === UNNAMED || (cell !== null && column.type === 'timestamp') || restatesRule(cell);
  const timeType = column.sensitive || column.isOwn ? undefined : timeTypeOf(column, cells);
  const zone = suspect.findings.task.timezone;
  const readIn = timeType === 'date' ? zone : source.settings.timezone;
  const timeOf = (cell: string | null): number => (cell === null ? NaN : drawn.timeOf(cell, readIn));
  let plainness: number | undefined;
  return {
    column,
    zone,
    timeType,
    values: cells.map((cell) => (isUnfit(cell) ? undefined : cell)),
    times: timeType && drawn.cellsOf(column.time?.sql ?? column.cell).map(timeOf),
    plainness: () => (plainness ??= plainnessOf(column, distinct(cells))),
  };
}

function timeTypeOf({ time }: Tried, printed: Row): ColumnFeature['timeType'] {
  if (time) return time.type === 'date' ? 'date' : 'timestamp';
  const texts = printed.filter((cell) => cell !== null);
  if (!texts.length || !texts.every((text) => ISO_TIME.test(text))) return undefined;
  return texts.every(({ length }) => length === 10) ? 'date' : 'timestamp';
}
