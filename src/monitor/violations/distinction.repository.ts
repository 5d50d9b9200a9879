import type { Distinction } from '../../engine/prepare/distinctions.js';
import { RepositoryOf } from '../../store/repository.js';
import { isCheckWithin, type Scope } from '../../store/scope.js';
import type { DistinctionRow } from './dto.js';
import { StoredDistinction } from './entities.js';
import { byName, type ViolationFilter } from './violation.repository.js';

const ROWS = 'unnest(d.violation_ids, d.sides) as s (violation_id, side) join violations v on v.id = s.violation_id';

type DistinctionFilter = Pick<ViolationFilter, 'within' | 'task' | 'rule'>;
type Stored = Omit<DistinctionRow, 'rows'> & { keyNames: string[]; rows: { key: string; side: number }[] };

export class DistinctionRepository extends RepositoryOf(StoredDistinction) {
  /** Saying the same twice adds nothing. */
  add(violationIds: number[], sides: number[], author: string, at: Date): Promise<void> {
    const sql = `insert into distinctions (check_id, violation_ids, sides, author, at)
      select check_id, $1::bigint[], $2::int[], $3, $4 from violations v where id = ($1::bigint[])[1]
        and not exists (select from distinctions where (check_id, violation_ids, sides) = (v.check_id, $1::bigint[], $2::int[]))`;
    return this.execute(sql, violationIds, sides, author, at);
  }

  ofCheck(checkId: number): Promise<Distinction[]> {
    return this.rows(
      `select v.key, d.id as verdict, s.side from distinctions d, ${ROWS} where d.check_id = $1`,
      checkId,
    );
  }

  /** The newest first. With `of`, only those about any of these rows. */
  async search(
    { within, task, rule }: DistinctionFilter,
    limit: number,
    offset = 0,
    of?: number[],
  ): Promise<DistinctionRow[]> {
    const sql = `select d.id, d.author, d.at, t.name as task, c.name as rule, l.key_names,
        (select json_agg(json_build_object('key', v.key, 'side', s.side) order by s.side, v.id) from ${ROWS}) as rows
      from distinctions d join ledgers l using (check_id) join checks c on c.id = d.check_id join tasks t on t.id = c.task_id
      where not c.retired and ($1::text is null or t.name = $1) and ($2::text is null or c.name = $2) and ${isCheckWithin('c', '$3', '$4')}
        and ($7::bigint[] is null or d.violation_ids && $7)
      order by d.id desc limit $5 offset $6`;
    const found = await this.rows<Stored>(sql, task, rule, within.tasks, within.barredChecks, limit, offset, of);
    return found.map(({ keyNames, rows, ...rest }) => ({
      ...rest,
      rows: rows.map(({ key, side }) => ({ key: byName(keyNames, key), side })),
    }));
  }

  /** False if there is none to take back. Windows may have passed because of it, so its task checks them again. */
  async withdraw(id: number, within: Scope, now: Date): Promise<boolean> {
    const sql = `with gone as (delete from distinctions d using checks c
      where d.id = $1 and c.id = d.check_id and ${isCheckWithin('c', '$2', '$3')} returning c.task_id)
      update tasks t set recheck_until = $4 from gone where t.id = gone.task_id returning t.id`;
    return (await this.values(sql, id, within.tasks, within.barredChecks, now)).length > 0;
  }
}
