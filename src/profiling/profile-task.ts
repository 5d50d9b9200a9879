import { DateTime } from 'luxon';
import type { Config, Task } from '../definitions/config.js';
import { dueWindows } from '../definitions/windows.js';
import { openTask } from '../engine/prepare/open-table.js';
import { BoundTable, ROW } from '../fields/bound-table.js';
import { ALWAYS } from '../sql/predicate.js';
import { inSlice, rowSetOf, selectFrom, type TableRowSet } from '../metrics/row-set.js';
import type { OpenSources } from '../sources/open-sources.js';
import { relation, sql } from '../sql/sql.js';
import type { Mask } from '../support/mask.js';
import { findOverlaps } from './profile/overlaps.js';
import { profilesOfParts } from './profile/parts.js';
import type { ColumnProfile, Profile } from './profile/profile.js';
import { examine, type Examining, type Findings } from './profile/table.js';

export interface Profiling extends Examining {
  sources: OpenSources;
  now: Date;
  mask: Mask;
  /** Reads only this many rows, from the start of the table. */
  sample?: number;
}

/** Profiles the task's table within its `where`, whatever its window. */
export async function profileTask(
  task: Task,
  config: Config,
  { sources, now, mask, sample, isBrief, onProgress }: Profiling,
): Promise<{ profile: Profile; findings: Findings; rowSet: TableRowSet }> {
  const date = dueWindows(task, now)?.[0]?.start ?? DateTime.fromJSDate(now, { zone: task.timezone });
  const whole = await openTask(task, sources, date, true);
  const rowSet = sample ? firstRows(whole, sample, isBrief) : whole;
  const findings = await examine(rowSet, { isBrief, onProgress });
  onProgress?.('other tables');
  const overlaps = await findOverlaps(task, config, findings, sources, date);
  const { rows, columns, ...relations } = findings.profile;
  const parts = isBrief ? [] : await profilesOfParts(rowSet, columns);
  const masked = [...columns, ...parts].map((column) => maskedProfile(column, mask));
  const about = { task: task.name, at: now.toISOString(), rows, isSample: rows === sample };
  const profile = { ...about, columns: masked, ...relations, overlaps };
  return { profile, findings, rowSet };
}

/** With `newestFirst`, by the primary key where there is one. */
function firstRows(rows: TableRowSet, count: number, newestFirst = false): TableRowSet {
  const { source, table, naming, date } = rows.table;
  const key = (newestFirst && (table.stored?.keys?.[0] ?? table.stored?.statedKey)) || [];
  const orderBy = key.map((name) => sql`${ROW}.${source.dialect.name(name)} desc`);
  const near = rows.where === ALWAYS ? inSlice(rows, { count, descending: key }) : rows;
  const from = relation`(${selectFrom(near, { orderBy, limit: count })})`;
  return rowSetOf(
    new BoundTable(
      source,
      { ...table, from, withTwins: table.withTwins && from, isSnapshot: false, slice: undefined },
      naming,
      date,
    ),
  );
}

/** Counts and patterns stay. A stored profile is no place for a personal value, declared or not. */
export function maskedProfile(column: ColumnProfile, mask: Mask): ColumnProfile {
  if (!column.isPersonal) return column;
  const { min, max, commonest } = column;
  const hidden = { mean: undefined, deviation: undefined, percentiles: undefined, histogram: undefined };
  return {
    ...column,
    ...hidden,
    // Their counts would tell which hash stands for which of them.
    disguised: [],
    min: min && mask(min),
    max: max && mask(max),
    commonest: commonest.map(({ value, count }) => ({ value: mask(value), count })),
  };
}
