import { DateTime } from 'luxon';
import { RepositoryOf } from '../../store/repository.js';
import { isCheckWithin, type Scope } from '../../store/scope.js';
import { distinct } from '../../support/collections.js';
import { BUILT_IN_CHECKS } from '../../support/status.js';
import type { RuleChange, Span } from './dto.js';
import { CheckDay } from './entities.js';
import type { DayOfRule } from './scores.js';
import { CARRIED_DAYS, dayNumber } from './trend.js';

/** The newest of a check's days that meets a condition. */
const newest = (columns: string, condition: string): string =>
  `select ${columns} from check_days where check_id = c.id and ${condition} order by day desc limit 1`;

/** Each check's last day up to this one. Most have the very day, and reading that is far quicker than a search for each. */
const standingOn = (day: string): string => `
  select * from check_days where day = ${day} union all
  select earlier.* from checks c, lateral (${newest('*', `day < ${day}`)}) earlier
  where c.id not in (select check_id from check_days where day = ${day})`;

/** A span in SQL: its first and last day, and the aliases of the checks' standings before it and at its end. */
type Ends = Record<'from' | 'to' | 'base' | 'last', string>;

/** A built-in check counts only while it fails, so its last score is not carried. */
const IS_RULE = `c.name <> all('{${BUILT_IN_CHECKS.join()}}')`;

/** Few rules have one of their own, and looking for the word is quicker than parsing each. */
const OWNER = `coalesce(case when c.spec::text like '%"owner"%' then c.spec -> 'rule' ->> 'owner' end, t.owner)`;

const lastScored = (column: string, { from, to }: Ends): string =>
  `(${newest(column, `day between ${from} - ${CARRIED_DAYS} and ${to} and score is not null`)})`;

/** A check's mean in a span. One that was not due keeps its last score, as in the trend. */
function meanIn(ends: Ends, score: string, shortfall: string): string {
  const gain = (total: string): string => `(${ends.last}.${total} - coalesce(${ends.base}.${total}, 0))`;
  return `case when ${gain('scored_days')} > 0 then 100 - ${gain(shortfall)} / ${gain('scored_days')}
    when ${ends.last}.scored_days > 0 and not c.retired and ${IS_RULE} then ${lastScored(score, ends)} end`;
}

/** Rows that fail in a window go on failing after its day. The ledger knows which, and without one all of the span's count. */
const failingAtEndOf = (ends: Ends): string => `greatest(
  coalesce(case when ${ends.last}.day >= ${ends.from} then ${ends.last}.failed end, ${lastScored('failed', ends)}),
  case when c.id in (select check_id from ledger_scopes where scope <> '') then (
    select count(*) from violations where check_id = c.id and scope <> '' and opened_at < :end and (fixed_at is null or fixed_at >= :end))
  when c.extent -> 'window' is not null then (
    select sum(failed)::bigint from check_days where check_id = c.id and day between ${ends.from} and ${ends.to}) end)`;

/** `areAdjacent` spares reading the day between the spans twice. */
function comparisonSql(areAdjacent: boolean): string {
  const before = { from: ':beforeFrom::date', to: ':beforeTo::date', base: 'b0', last: 'b1' };
  const after = { from: ':from::date', to: ':to::date', base: areAdjacent ? before.last : 'a0', last: 'a1' };
  const standings = new Map(
    [before, after].flatMap(({ base, last, from, to }) => [
      [base, `${from} - 1`],
      [last, to],
    ]),
  );
  // One that has been removed counts toward the later span only if it outlived it.
  const later = (value: string): string =>
    `case when not c.retired or (${newest('day', 'true')}) > ${after.to} then ${value} end`;
  return `select c.id as check_id, t.name as task, ${OWNER} as owner, c.name as rule, c.dimension, c.retired as is_retired,
      ${meanIn(before, 'score', 'shortfall')} as before, ${meanIn(before, 'raw_score', 'raw_shortfall')} as raw_before,
      ${later(meanIn(after, 'score', 'shortfall'))} as after, ${later(meanIn(after, 'raw_score', 'raw_shortfall'))} as raw_after,
      ${later(`case when a1.day >= ${after.from} or ${meanIn(after, 'score', 'shortfall')} is not null then ${failingAtEndOf(after)} end`)} as failed,
      c.version > 1 and exists (select from check_versions v where v.check_id = c.id and v.version > 1
        and v.created_at::date between least(${before.from}, ${after.from}) and greatest(${before.to}, ${after.to})) as is_edited
    from checks c join tasks t on t.id = c.task_id
      ${[...standings].map(([alias, day]) => `left join (${standingOn(day)}) ${alias} on ${alias}.check_id = c.id`).join('\n')}
    where (a1.day is not null or b1.day is not null) and ${isCheckWithin('c', ':tasks', ':barredChecks')} order by c.id`;
}

const TOTALLING = `
  update check_days d set scored_days = t.scored_days, shortfall = t.shortfall, raw_shortfall = t.raw_shortfall from (
    select c.id, own.day, coalesce(base.scored_days, 0) + count(own.score) over earlier as scored_days,
      coalesce(base.shortfall, 0) + coalesce(sum(100 - own.score::float8) over earlier, 0) as shortfall,
      coalesce(base.raw_shortfall, 0) + coalesce(sum(100 - own.raw_score::float8) over earlier, 0) as raw_shortfall
    from unnest($1::int[]) c (id) left join lateral (${newest('*', 'day < $2')}) base on true
      join check_days own on own.check_id = c.id and own.day >= $2
    window earlier as (partition by c.id order by own.day)
  ) t where (d.day, d.check_id) = (t.day, t.id) and d.day >= $2 and d.check_id = any($1)`;

export class CheckDayRepository extends RepositoryOf(CheckDay) {
  async record(days: (DayOfRule & Pick<CheckDay, 'checkId' | 'day'>)[]): Promise<void> {
    await this.upsertAll(days);
    const [first] = days.map(({ day }) => day).sort();
    if (first) await this.totalFrom(first, distinct(days.map(({ checkId }) => checkId)));
  }

  /** Brings the running totals up to date, after the scores of this day or later ones have changed. */
  totalFrom(day: string, checkIds: number[]): Promise<void> {
    return this.execute(TOTALLING, checkIds, day);
  }

  compare(before: Span, after: Span, zone: string, within: Scope): Promise<RuleChange[]> {
    const end = DateTime.fromISO(after.to, { zone }).plus({ days: 1 }).toJSDate();
    const sql = comparisonSql(dayNumber(before.to) + 1 === dayNumber(after.from));
    return this.rowsByName(sql, { beforeFrom: before.from, beforeTo: before.to, ...after, ...within, end });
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
