import { type Spec, type Extent, measureOf } from '../../definitions/measure.js';
import type { LastVerdict } from '../../engine/history.js';
import { RECENT, type Attendance } from '../../engine/judge/absent-groups.js';
import { type EarlierFault, MARKED } from '../../engine/judge/earlier.js';
import type { Recorded } from '../../engine/judge/replay.js';
import type { Past } from '../../rules/kind.js';
import { RepositoryOf } from '../../store/repository.js';
import { isCheckWithin, type Scope } from '../../store/scope.js';
import { columnsOfCause, type Cause } from '../../support/cause.js';
import { NotFound } from '../../support/errors.js';
import { MASK_MARK } from '../../support/mask.js';
import { BUILT_IN_CHECKS, STATUSES } from '../../support/status.js';
import { BaselineRepository } from '../baselines/baseline.repository.js';
import type { Lineage } from '../tasks/check-version.repository.js';
import type { StoredCheck } from '../tasks/entities.js';
import { StoredResult } from './entities.js';
import type { Scorable } from './scores.js';

export type NamedResult = StoredResult & Pick<StoredCheck, 'kind' | 'dimension'> & { rule: string };
export type LabelledPast = Past & { label: string };

export type PooledResult = Scorable & { rule: string; at: Date };

const NAMED = 'select r.*, c.name as rule, c.kind, c.dimension from results r join checks c on c.id = r.check_id';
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

const STATUS_UNMARKED = "coalesce(detail ->> 'excused', status)";

// Neither an error nor a window that is empty for a while undoes a verdict.
const LAST_VERDICTS = `select distinct on (check_id, label, at) * from results where status not in ('error', 'skip')`;

const FAULTS = `
  select at, c.name as rule, label, ${STATUS_UNMARKED} as status, failed, good as is_marked,
    case when detail ? 'marked' then detail -> 'marked' ->> 'value' else value end as value,
    coalesce(detail -> 'marked' -> 'bounds', detail -> 'bounds', '{}') as bounds,
    case when r.version <> c.version then (
      select json_build_array(v.spec, coalesce(v.extent, c.extent), c.spec, c.extent) from check_versions v where (v.check_id, v.version) = (c.id, r.version)
    ) end as edit
  from (${LAST_VERDICTS} and check_id = any(array(select id from checks where task_id = $1)) and at between $2 and $3
    order by check_id, label, at, id desc) r join checks c on c.id = r.check_id
  where failed > 0 or ${STATUS_UNMARKED} <> 'pass'`;

const OF_LAST_RUN = `
  select label, status, checked, failed, value, coalesce(detail -> 'bounds', '{}') as bounds, causes from results
  where check_id = $1 and (run_id, at) = (
    select run_id, at from results where ${OF_LINEAGE} and status not in ('error', 'skip') and at >= $3 and at < $4
    order by at desc, id desc limit 1)`;

const WITH_LAPSED_ACCEPTANCES = `
  select distinct window_start from (${LAST_VERDICTS} and check_id = any($1) and at >= $2 order by check_id, label, at, id desc) r
  where accepted > 0 and accepted > (
    select count(*) from violations v where (v.check_id, v.label, v.scope) = (r.check_id, r.label, r.window_start) and accepted_until > $3)`;

// A built-in check gives no result once it is content, so only those of a window's last run count.
const POOLED = `
  with judged as (
    select r.*, c.name as rule, first_value(run_id) over (partition by at, check_id order by r.id desc) as of_rule,
      first_value(run_id) over (partition by at order by r.id desc) as of_window
    from results r join checks c on c.id = r.check_id where check_id = any($1) and at >= $2 and at < $3 and status <> 'error'
  )
  select rule, at, status, detail ->> 'excused' as excused, count(*), sum(checked)::bigint as checked, sum(failed)::bigint as failed,
    coalesce(sum(accepted), 0)::bigint as accepted
  from judged where run_id = case when rule = any($4) then of_window else of_rule end group by 1, 2, 3, 4`;

// A mark belongs to the rule, group and window, and so to each result that they have had.
const MARK = `
  update results r set good = $2, detail = case when $2 then r.detail else r.detail - 'excused' - 'marked' end,
    status = case when $2 then r.status else coalesce(r.detail ->> 'excused', r.status) end,
    message = case when $2 then r.message else regexp_replace(r.message, $3, '') end
  from (select check_id, label, at from results where id = $1 and ${STATUS_UNMARKED} in ('fail', 'warn')) one
  where (r.check_id, r.label, r.at) = (one.check_id, one.label, one.at) and ${STATUS_UNMARKED} in ('fail', 'warn')
  returning r.check_id, r.window_start, r.status`;

// The day's worst result stays, so that an old chart still shows what went wrong. So does each rule's last good one,
// which later runs compare with, and one result for each window.
// Only the span's last good result needs the search for a later one, whose `order by` makes it stop at the first.
const THIN = `
  delete from results where id = any(array(
    select id from (
      select id, run_id, check_id, label, at, good, max(at) filter (where good) over (partition by check_id, label) as last_good_at,
        row_number() over (partition by check_id, label, window_start
          order by case when window_start is null then array_position($3::text[], status) else (status in ('error', 'skip'))::int end, id desc) as place
      from results where run_id = any(array(select id from runs where slot >= $1 and slot < $2))
    ) r
    where place > 1 and run_id not in (select last_run_id from tasks where last_run_id is not null)
      and case when not good or at < last_good_at then true else (
        select true from results later where later.check_id = r.check_id and later.label = r.label and later.at > r.at and later.good
        order by later.at limit 1) end))`;

export const NO_SUCH_FAILURE = 'There is no such failed result.';

export class ResultRepository extends RepositoryOf(StoredResult) {
  ofRun(runId: string): Promise<NamedResult[]> {
    return this.rows(`${NAMED} where run_id = $1 order by r.id`, runId);
  }

  /** What a task's state rests on: its last run, or only the last window if that run filled history. */
  current(taskId: number, checkId?: number): Promise<NamedResult[]> {
    const sql = `${NAMED} join runs u on u.id = r.run_id where u.id = (select last_run_id from tasks where id = $1) and ($2::int is null or c.id = $2)
      and (u.trigger <> 'backfill' or r.window_start = (
        select window_start from results where run_id = (select last_run_id from tasks where id = $1) order by id desc limit 1)) order by r.id`;
    return this.rows(sql, taskId, checkId);
  }

  /** Each group's last `count` results before a moment, and all from then up to `until`. The oldest come first. */
  history({ checkId, versions }: Lineage, count: number, before: Date, until: Date): Promise<LabelledPast[]> {
    return this.rows(HISTORY, checkId, versions, before, until > before ? until : before, count);
  }

  attendance({ checkId, versions }: Lineage, before: Date): Promise<Attendance[]> {
    return this.rows(ATTENDANCE, checkId, versions, before, new Date(before.getTime() - RECENT.span));
  }

  /** Those of rules that have since been edited to measure something else are left out. */
  async faults(taskId: number | undefined, from: Date, to: Date): Promise<EarlierFault[]> {
    const all = await this.rows<EarlierFault & { edit: [Spec, Extent, Spec, Extent] | null }>(FAULTS, taskId, from, to);
    return all.flatMap(({ edit, ...fault }) =>
      !edit || measureOf(edit[0], edit[1]) === measureOf(edit[2], edit[3]) ? fault : [],
    );
  }

  /** Those of the last run that judged a moment in this span. */
  lastVerdicts({ checkId, versions }: Lineage, from?: Date, end?: Date): Promise<LastVerdict[]> {
    return this.rows(OF_LAST_RUN, checkId, versions, from ?? '-infinity', end ?? 'infinity');
  }

  /** The windows whose last verdict rests on an acceptance that has ended. */
  withLapsedAcceptances(checkIds: number[], from: Date, now: Date): Promise<string[]> {
    return this.values(WITH_LAPSED_ACCEPTANCES, checkIds, from, now);
  }

  /** The last verdicts on each window or run in a span, summed by rule and status. */
  pooled(checkIds: number[], from: Date, end: Date): Promise<PooledResult[]> {
    return this.rows(POOLED, checkIds, from, end, BUILT_IN_CHECKS);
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
  async series(checkId: number, label: string, since: Date, limit: number, until?: Date): Promise<StoredResult[]> {
    const sql = `select distinct on (at, case when window_start is null then id end) * from results
      where check_id = $1 and label in ($2, '') and at >= $3 and at <= coalesce($5, at) order by at desc, case when window_start is null then id end desc, id desc limit $4`;
    return (await this.rows(sql, checkId, label, since, limit, until)).reverse();
  }

  /** One group's last result that was in trouble, or the last of a window that was searched for causes, of the runs that ended in a span. */
  lastInTrouble(
    checkId: number,
    label: string,
    [from, to]: [Date, Date],
    only?: { searchedIn: string | null },
  ): Promise<(StoredResult & { ranAt: Date }) | undefined> {
    const sql = `select r.*, u.finished_at as ran_at from results r join runs u on u.id = run_id where check_id = $1 and label = $2
      and r.status in ('warn', 'fail', 'error') and u.trigger <> 'backfill' and u.finished_at between $3 and $4 and (not $5 or (causes is not null and window_start is not distinct from $6)) order by r.id desc limit 1`;
    return this.row(sql, checkId, label, from, to, !!only, only?.searchedIn);
  }

  /** For columns that have become sensitive. `isSensitive` is asked of each column that a cause names. */
  async dropCauses(checkId: number, isSensitive: (column: string) => boolean): Promise<boolean> {
    const all = await this.rows<{ id: number; causes: Cause[] }>(
      "select id, causes from results where check_id = $1 and causes <> '[]'",
      checkId,
    );
    const exposed = all.filter(({ causes }) => causes.flatMap(columnsOfCause).some(isSensitive));
    await this.updateEach(exposed.map(({ id }) => ({ id, causes: null })));
    return exposed.length > 0;
  }

  /** It may quote a group's value, or a watermark. */
  dropRowsSql(checkId: number): Promise<void> {
    return this.execute('update results set rows_sql = null where check_id = $1 and rows_sql is not null', checkId);
  }

  /** How many of one group's windows before a moment were left with a fault. */
  async unmendedBefore(checkId: number | null, label: string, before: Date): Promise<number> {
    const sql = `select count(*) from (${LAST_VERDICTS} and check_id = $1 and label = $2 and at < $3 and window_start is not null
      order by check_id, label, at, id desc) last where not good`;
    return (await this.onlyRow<{ count: number }>(sql, checkId, label, before)).count;
  }

  ofLastRuns({
    tasks,
    barredChecks,
  }: Scope): Promise<{ task: string; rule: string; score: number | null; failed: string | null }[]> {
    const sql = `select t.name as task, c.name as rule, avg(r.score) as score, sum(r.failed) as failed
      from tasks t join results r on r.run_id = t.last_run_id join checks c on c.id = r.check_id where not t.retired and not c.retired and ${isCheckWithin('c', '$1', '$2')}
      and r.window_start is not distinct from (select window_start from results where run_id = t.last_run_id order by id desc limit 1) group by 1, 2`;
    return this.rows(sql, tasks, barredChecks);
  }

  /** Makes a result that failed count as good: later runs take it as part of the baseline, and let its window pass. */
  async markExpected(id: number, isExpected: boolean): Promise<void> {
    if (isExpected) await new BaselineRepository(this.manager).requireKeptFor(id);
    const [changed] = await this.rows(MARK, id, isExpected, `${MARKED}$`);
    if (!changed) throw new NotFound(NO_SUCH_FAILURE);
    const reopen = `update task_windows set status = $3 where label = $2 and status = 'pass' and task_id = (select task_id from checks where id = $1)`;
    if (!isExpected) await this.execute(reopen, changed.checkId, changed.windowStart, changed.status);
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
    const sql = `update results set value = null, message = $3, detail = '{}', causes = null, good = false
      where check_id = $1 and version = $2 and status <> 'error' and message <> $3 and not starts_with(coalesce(value, ''), $4) returning id`;
    return (await this.values(sql, checkId, version, message, MASK_MARK)).length > 0;
  }
}
