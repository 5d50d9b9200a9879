import { measureOf, type Extent, type Spec } from '../../definitions/measure.js';
import { RECENT, type Attendance } from '../../engine/judge/absent-groups.js';
import type { Past } from '../../rules/kind.js';
import { select, type Db } from '../../store/sql.js';

/** A stored check, as far as it measured one thing. */
export interface Lineage {
  checkId: number;
  versions: number[];
}

export type LabelledPast = Past & { label: string };

const OF_LINEAGE = 'check_id = $1 and version = any($2)';
const IS_ABSENT = "detail ? 'isAbsent'";

// A window that was run again counts once. The last good result is kept however long ago it was.
const HISTORY = `
  with measured as (
    select distinct on (label, at) label, at, value, detail -> 'state' as state, good from results
    where ${OF_LINEAGE} and at < $4 and status <> 'error' and not ${IS_ABSENT} order by label, at, id desc
  ), ranked as (
    select *, row_number() over (partition by label, at < $3 order by at desc) as age,
      row_number() over (partition by label, at < $3, good order by at desc) as age_among_like
    from measured
  )
  select label, at, value, state, good from ranked
  where at >= $3 or age <= $5 or (good and age_among_like = 1) order by at`;

const ATTENDANCE = `
  with runs as (
    select at, row_number() over (order by at desc) as age from (
      select distinct at from results where ${OF_LINEAGE} and at < $3 and label <> '' order by at desc limit ${RECENT.most}
    ) latest
  ), groups as (
    select at, label, bool_and(${IS_ABSENT}) and bool_or(good or status = 'skip') as has_ended from results join runs using (at)
    where ${OF_LINEAGE} and label <> '' and (age <= ${RECENT.runs} or at >= $4) group by at, label
  )
  select at, coalesce(json_agg(label) filter (where not has_ended), '[]') as groups from groups group by at order by at`;

/** The versions of a check that measured what it measures now. `extent` stands in for any that none was stored with. */
export async function lineageOf(db: Db, checkId: number, measure: string, extent: Extent): Promise<Lineage> {
  const all = await select<{ version: number; spec: Spec; extent: Extent | null }>(
    db,
    'select version, spec, extent from check_versions where check_id = $1',
    [checkId],
  );
  const alike = all.filter((stored) => measureOf(stored.spec, stored.extent ?? extent) === measure);
  return { checkId, versions: alike.map(({ version }) => version) };
}

/** Each group's last `count` results before a moment, and all from then up to `until`. The oldest come first. */
export function historyOf(
  db: Db,
  lineage: Lineage,
  count: number,
  before: Date,
  until = before,
): Promise<LabelledPast[]> {
  return select(db, HISTORY, [lineage.checkId, lineage.versions, before, until, count]);
}

export function attendanceOf(db: Db, { checkId, versions }: Lineage, before: Date): Promise<Attendance[]> {
  return select(db, ATTENDANCE, [checkId, versions, before, new Date(before.getTime() - RECENT.span)]);
}
