import { DateTime } from 'luxon';
import { RepositoryOf } from '../../store/repository.js';
import { BUILT_IN_CHECKS } from '../../support/status.js';
import type { RuleChange, Span } from './dto.js';
import { CheckDay } from './entities.js';
import type { DayOfRule } from './scores.js';
import { CARRIED_DAYS } from './trend.js';

/**
 * Each check's mean in a span. One that was not due keeps its last score, as in the trend. One that has been removed
 * counts toward a span only if `stillRan` there.
 */
const meansIn = (from: string, to: string, stillRan: string): string => `
  select check_id, avg(score) as score, avg(raw_score) as raw from (
    select d.*, max(day) filter (where score is not null) over (partition by check_id) as last
    from check_days d where day between ${from}::date - ${CARRIED_DAYS} and ${to}
  ) d join checks c on c.id = check_id
  where (day >= ${from} or (day = last and not c.retired and c.name <> all('{${BUILT_IN_CHECKS.join()}}'))) and (not c.retired or ${stillRan}) group by 1`;

// Rows that fail in a window go on failing after its day. The ledger knows which, and without one all of the span's count.
const FAILING_ROWS = `greatest(
  (select failed from check_days where check_id = c.id and day between $3::date - ${CARRIED_DAYS} and $4 and score is not null order by day desc limit 1),
  case when exists (select from ledger_scopes where check_id = c.id and scope <> '') then (
    select count(*) from violations where check_id = c.id and scope <> '' and opened_at < $5 and (fixed_at is null or fixed_at >= $5))
  when c.extent -> 'window' is not null then (select sum(failed)::bigint from check_days where check_id = c.id and day between $3 and $4) end)`;

const COMPARISON = `
  select c.id as check_id, t.name as task, coalesce(c.spec -> 'rule' ->> 'owner', t.owner) as owner, c.name as rule, c.dimension, c.retired as is_retired,
    b.score as before, a.score as after, b.raw as raw_before, a.raw as raw_after, case when a.check_id is not null then ${FAILING_ROWS} end as failed,
    c.version > 1 and exists (select from check_versions v where v.check_id = c.id and v.version > 1
      and v.created_at::date between least($1::date, $3::date) and greatest($2::date, $4::date)) as is_edited
  from (${meansIn('$1', '$2', 'true')}) b
    full join (${meansIn('$3', '$4', 'exists (select from check_days later where later.check_id = c.id and later.day > $4)')}) a using (check_id)
  join checks c on c.id = check_id join tasks t on t.id = c.task_id order by c.id`;

export class CheckDayRepository extends RepositoryOf(CheckDay) {
  compare(before: Span, after: Span, zone: string): Promise<RuleChange[]> {
    const end = DateTime.fromISO(after.to, { zone }).plus({ days: 1 }).toJSDate();
    return this.rows(COMPARISON, before.from, before.to, after.from, after.to, end);
  }

  between(checkIds: number[], from: string, to: string): Promise<(DayOfRule & { rule: string; day: string })[]> {
    const sql = `select c.name as rule, day::text, score, raw_score, failed from check_days join checks c on c.id = check_id
      where check_id = any($1) and day between $2 and $3`;
    return this.rows(sql, checkIds, from, to);
  }

  /** Each check's scores over the thirty days up to `today`. */
  async recentScores(checkIds: number[], today: string): Promise<Map<number, (number | null)[]>> {
    const sql =
      'select check_id, json_agg(score order by day) as scores from check_days where check_id = any($1) and day > $2::date - 30 group by 1';
    const rows = await this.rows<{ checkId: number; scores: (number | null)[] }>(sql, checkIds, today);
    return new Map(rows.map(({ checkId, scores }) => [checkId, scores]));
  }
}
