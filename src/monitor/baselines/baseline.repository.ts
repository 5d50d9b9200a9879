import type { KeyPart } from '../../definitions/measure.js';
import type { RowSnapshot } from '../../rules/baselines.js';
import { RepositoryOf } from '../../store/repository.js';
import { lock, storable } from '../../store/sql.js';
import { UserError } from '../../support/errors.js';
import { orderIn } from '../../support/order.js';
import type { Lineage } from '../tasks/check-version.repository.js';
import { Baseline } from './entities.js';

/** How many of the latest failures can be marked as expected. */
const FAILURES_KEPT = 10;
/** The present one, and one before it, so that an edit can be undone. */
const MEASURES_KEPT = 2;

const RECORDED = `baselines b join results r
  on (r.run_id, r.check_id) = (b.run_id, b.check_id) and r.detail -> 'state' ->> 'baseline' = b.id::text`;
const HAS_FAILED = "r.status in ('fail', 'warn')";

// Nothing before the last pass can count again. After it, the last mark counts, and may be undone.
const DROP_UNWANTED = `
  with recorded as (
    select b.id, b.measure, b.key, r.id as result, r.good, ${HAS_FAILED} as has_failed,
      max(r.id) over alike as latest, max(r.id) filter (where not ${HAS_FAILED}) over alike as last_pass
    from ${RECORDED} join checks c on c.id = b.check_id
    where b.check_id = $1 and not (c.retired and coalesce((select max(at) from results where check_id = $1) < $2, false))
    window alike as (partition by b.measure, b.key)
  ), ranked as (
    select *, dense_rank() over (order by latest desc) as measure_age,
      row_number() over (partition by measure, key order by result desc) as age,
      row_number() over (partition by measure, key, good, has_failed order by result desc) as age_among_like
    from recorded where result >= coalesce(last_pass, 0)
  )
  delete from baselines where check_id = $1 and id not in (
    select id from ranked where measure_age <= ${MEASURES_KEPT} and (age <= ${FAILURES_KEPT} or (good and age_among_like <= 2)))`;

const namesOf = (key: KeyPart[]): string[] => key.map(({ name }) => name);

export class BaselineRepository extends RepositoryOf(Baseline) {
  /** The rows of the last good run, under this key in any order. */
  async lastGood({ checkId, versions }: Lineage, key: KeyPart[]): Promise<RowSnapshot | undefined> {
    const sql = `select case when ${HAS_FAILED} then b.seen else b.kept end as snapshot, b.key from ${RECORDED}
      where b.check_id = $1 and r.version = any($2) and b.key @> $3 and b.key <@ $3 and r.good order by r.id desc limit 1`;
    const last = await this.row<{ snapshot: RowSnapshot; key: KeyPart[] }>(sql, checkId, versions, storable(key));
    const keyOrder = last && orderIn(namesOf(key), namesOf(last.key));
    return keyOrder && { ...last.snapshot, keyOrder };
  }

  /** Runs and tidying take turns under this, until the end of the transaction. */
  lock(checkId: number): Promise<void> {
    return lock(this.manager, `assay baselines ${checkId}`);
  }

  /** A run in progress has chunks that nothing names yet, and counts on those that it has found. */
  async isInUse(checkId: number): Promise<boolean> {
    const sql = "select 1 from checks c join runs using (task_id) where c.id = $1 and state = 'running'";
    return !!(await this.row(sql, checkId));
  }

  /** The checks that have any baseline or chunk. */
  owners(taskId?: number): Promise<number[]> {
    const sql = `select id from checks c where ($1::int is null or task_id = $1)
      and (exists (select from baselines where check_id = c.id) or exists (select from baseline_chunks where check_id = c.id))`;
    return this.values(sql, taskId);
  }

  /** Drops those of runs that were never recorded, those that are superseded, and those of a check long retired. */
  dropUnwanted(checkId: number, retiredBefore?: Date): Promise<void> {
    return this.execute(DROP_UNWANTED, checkId, retiredBefore);
  }

  /** To mark a result whose rows have gone would change nothing, and seem to. */
  async requireKeptFor(resultId: number): Promise<void> {
    const sql = `select 1 from results r where id = $1 and ${HAS_FAILED} and detail -> 'state' ? 'baseline'
      and not exists (select from baselines b where b.id::text = r.detail -> 'state' ->> 'baseline')`;
    if (await this.row(sql, resultId))
      throw new UserError('The rows of that run are no longer kept. Mark a later result as expected.');
  }
}
