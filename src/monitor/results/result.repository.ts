import { In } from 'typeorm';
import { RECENT, type Attendance } from '../../engine/judge/absent-groups.js';
import type { Recorded } from '../../engine/judge/replay.js';
import type { Past } from '../../rules/kind.js';
import { RepositoryOf } from '../../store/repository.js';
import { NotFound } from '../../support/errors.js';
import { MASK_MARK } from '../../support/mask.js';
import { STATUSES } from '../../support/status.js';
import type { Lineage } from '../tasks/check-version.repository.js';
import type { StoredCheck } from '../tasks/entities.js';
import { StoredResult } from './entities.js';

export type NamedResult = StoredResult & Pick<StoredCheck, 'kind' | 'dimension'> & { rule: string };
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

// The day's worst result stays, so that an old chart still shows what went wrong. So does each rule's last good one,
// which later runs compare with, and one result for each window.
// Only the span's last good result needs the search for a later one, whose `order by` makes it stop at the first.
const THIN = `
  delete from results where id = any(array(
    select id from (
      select id, run_id, check_id, label, at, good, max(at) filter (where good) over (partition by check_id, label) as last_good_at,
        row_number() over (partition by check_id, label, window_start
          order by case when window_start is null then array_position($3::text[], status) end, id desc) as place
      from results where run_id = any(array(select id from runs where slot >= $1 and slot < $2))
    ) r
    where place > 1 and run_id not in (select last_run_id from tasks where last_run_id is not null)
      and case when not good or at < last_good_at then true else (
        select true from results later where later.check_id = r.check_id and later.label = r.label and later.at > r.at and later.good
        order by later.at limit 1) end))`;

export class ResultRepository extends RepositoryOf(StoredResult) {
  ofRun(runId: string): Promise<NamedResult[]> {
    const sql =
      'select r.*, c.name as rule, c.kind, c.dimension from results r join checks c on c.id = r.check_id where run_id = $1 order by r.id';
    return this.rows(sql, runId);
  }

  /** Each group's last `count` results before a moment, and all from then up to `until`. The oldest come first. */
  history({ checkId, versions }: Lineage, count: number, before: Date, until = before): Promise<LabelledPast[]> {
    return this.rows(HISTORY, checkId, versions, before, until, count);
  }

  attendance({ checkId, versions }: Lineage, before: Date): Promise<Attendance[]> {
    return this.rows(ATTENDANCE, checkId, versions, before, new Date(before.getTime() - RECENT.span));
  }

  /** The newest first. */
  measured({ checkId, versions }: Lineage, limit: number): Promise<Recorded[]> {
    const sql = `select at, label, status, checked, failed, accepted, value from results
      where ${OF_LINEAGE} and status <> 'error' order by at desc, id desc limit $3`;
    return this.rows(sql, checkId, versions, limit);
  }

  latestGroups(checkId: number): Promise<StoredResult[]> {
    const sql = `select * from results where check_id = $1
      and (run_id, at) = (select run_id, at from results where check_id = $1 order by at desc, id desc limit 1) order by id`;
    return this.rows(sql, checkId);
  }

  /** The newest that there is room for, oldest first. A window that was run again counts once. */
  async series(checkId: number, label: string, since: Date, limit: number): Promise<StoredResult[]> {
    const sql = `select distinct on (at, case when window_start is null then id end) * from results
      where check_id = $1 and label in ($2, '') and at >= $3 order by at desc, case when window_start is null then id end desc, id desc limit $4`;
    return (await this.rows(sql, checkId, label, since, limit)).reverse();
  }

  /** The rows that fail in each window of one group, and are not accepted. */
  failedByWindow(checkId: number | null, label: string): Promise<{ window: string; failed: number }[]> {
    const sql = `select distinct on (window_start) window_start as window, failed - coalesce(accepted, 0) as failed from results
      where check_id = $1 and label = $2 and window_start is not null and failed is not null order by window_start, id desc`;
    return this.rows(sql, checkId, label);
  }

  ofLastRuns(): Promise<{ task: string; rule: string; score: number | null; failed: string | null }[]> {
    return this.rows(`select t.name as task, c.name as rule, avg(r.score) as score, sum(r.failed) as failed
      from tasks t join results r on r.run_id = t.last_run_id join checks c on c.id = r.check_id where not t.retired and not c.retired group by 1, 2`);
  }

  /** Makes a result that failed count as good, so that later runs take it as part of the baseline. Its status stays. */
  async markExpected(id: number, isExpected: boolean): Promise<void> {
    const { affected } = await this.update({ id, status: In(['fail', 'warn']) }, { good: isExpected });
    if (!affected) throw new NotFound('There is no such failed result.');
  }

  /** Leaves one result for each group, of the runs whose slots lie in this span. */
  thin(from: Date, to: Date): Promise<void> {
    return this.execute(THIN, from, to, STATUSES);
  }

  labelsOf(checkId: number, version: number): Promise<string[]> {
    return this.values('select distinct label from results where check_id = $1 and version = $2', checkId, version);
  }

  columnsRead(checkId: number, version: number): Promise<string[]> {
    return this.values(
      'select distinct jsonb_array_elements_text(columns) from results where check_id = $1 and version = $2',
      checkId,
      version,
    );
  }

  /** Returns whether any was in clear. */
  async hideValues(checkId: number, version: number, message: string): Promise<boolean> {
    const sql = `update results set value = null, message = $3, detail = '{}', good = false
      where check_id = $1 and version = $2 and status <> 'error' and not starts_with(coalesce(value, ''), $4) returning id`;
    return (await this.values(sql, checkId, version, message, MASK_MARK)).length > 0;
  }
}
