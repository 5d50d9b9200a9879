import { RepositoryOf } from '../../store/repository.js';
import type { RuleChange, Span } from './dto.js';
import { CheckDay } from './entities.js';

export class CheckDayRepository extends RepositoryOf(CheckDay) {
  compare(before: Span, after: Span): Promise<RuleChange[]> {
    const means = (span: string): string =>
      `select check_id, avg(score) as score, avg(raw_score) as raw, max(day) as last from check_days where day between ${span} group by 1`;
    return this.rows(
      `select c.id as check_id, t.name as task, t.owner, c.name as rule, c.dimension,
       b.score as before, a.score as after, b.raw as raw_before, a.raw as raw_after,
       (select failed from check_days where check_id = c.id and day = a.last) as failed,
       c.version > 1 and exists (select from check_versions v where v.check_id = c.id and v.version > 1
         and v.created_at::date between least($1::date, $3::date) and greatest($2::date, $4::date)) as is_edited
     from (${means('$1 and $2')}) b full join (${means('$3 and $4')}) a using (check_id)
     join checks c on c.id = check_id join tasks t on t.id = c.task_id order by c.id`,
      before.from,
      before.to,
      after.from,
      after.to,
    );
  }

  /** Each check's scores over the thirty days up to `today`. */
  async recentScores(checkIds: number[], today: string): Promise<Map<number, (number | null)[]>> {
    const sql =
      'select check_id, json_agg(score order by day) as scores from check_days where check_id = any($1) and day > $2::date - 30 group by 1';
    const rows = await this.rows<{ checkId: number; scores: (number | null)[] }>(sql, checkIds, today);
    return new Map(rows.map(({ checkId, scores }) => [checkId, scores]));
  }
}
