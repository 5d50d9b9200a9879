import { RepositoryOf } from '../../store/repository.js';
import { lock } from '../../store/sql.js';
import { LedgerChange } from './entities.js';

const IS_OF_TASK = '($1::int is null or task_id = $1)';
const IS_ORPHAN = 'not exists (select from runs where id = c.run_id and lease = c.lease)';

export class LedgerChangeRepository extends RepositoryOf(LedgerChange) {
  async hasWork(taskId?: number): Promise<boolean> {
    return !!(await this.row(
      `select 1 from ledger_changes c where ${IS_OF_TASK} and (published or ${IS_ORPHAN}) limit 1`,
      taskId,
    ));
  }

  /** Takes the oldest published batch, and drops what runs that died have staged. */
  async takeNext(taskId?: number): Promise<LedgerChange | undefined> {
    await lock(this.manager, 'assay ledger');
    await this.execute(`delete from ledger_changes c where not published and ${IS_ORPHAN}`);
    return this.row(
      `delete from ledger_changes where id = (select min(id) from ledger_changes where published and ${IS_OF_TASK}) returning *`,
      taskId,
    );
  }
}
