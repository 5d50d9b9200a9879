import type { Dimension } from '../../rules/options.js';
import { select, type Db } from '../../store/sql.js';

/** Days, both ends included. */
export interface Span {
  from: string;
  to: string;
}

/** A rule's mean daily score in two spans; null where it was not judged. `raw` is as if no rows had been accepted. */
export interface RuleChange {
  checkId: number;
  task: string;
  owner: string | null;
  rule: string;
  dimension: Dimension;
  before: number | null;
  after: number | null;
  rawBefore: number | null;
  rawAfter: number | null;
  /** Failing rows on the last day of `after` that has a result. */
  failed: number | null;
  /** Whether its definition changed during or between the spans. */
  isEdited: boolean;
}

export function compareRules(db: Db, before: Span, after: Span): Promise<RuleChange[]> {
  const means = (span: string): string =>
    `select check_id, avg(score) as score, avg(raw_score) as raw, max(day) as last from check_days where day between ${span} group by 1`;
  return select(
    db,
    `select c.id as check_id, t.name as task, t.owner, c.name as rule, c.dimension,
       b.score as before, a.score as after, b.raw as raw_before, a.raw as raw_after,
       (select failed from check_days where check_id = c.id and day = a.last) as failed,
       c.version > 1 and exists (select from check_versions v where v.check_id = c.id and v.version > 1
         and v.created_at::date between least($1::date, $3::date) and greatest($2::date, $4::date)) as is_edited
     from (${means('$1 and $2')}) b full join (${means('$3 and $4')}) a using (check_id)
     join checks c on c.id = check_id join tasks t on t.id = c.task_id order by c.id`,
    [before.from, before.to, after.from, after.to],
  );
}

export type Mover = RuleChange & { change: number };

/** The rules whose data has moved the most, in each direction. */
export function movers(rules: RuleChange[], most: number): { better: Mover[]; worse: Mover[] } {
  const moved = rules
    .flatMap((rule) =>
      rule.isEdited || rule.rawBefore === null || rule.rawAfter === null
        ? []
        : { ...rule, change: rule.rawAfter - rule.rawBefore },
    )
    .filter(({ change }) => Math.abs(change) >= 0.005)
    .sort((a, b) => Math.abs(b.change) - Math.abs(a.change));
  return {
    better: moved.filter(({ change }) => change > 0).slice(0, most),
    worse: moved.filter(({ change }) => change < 0).slice(0, most),
  };
}
