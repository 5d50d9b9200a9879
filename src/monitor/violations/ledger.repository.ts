import { RepositoryOf } from '../../store/repository.js';
import { isCheckWithin, type Scope } from '../../store/scope.js';
import { Ledger } from './entities.js';

export class LedgerRepository extends RepositoryOf(Ledger) {
  /** Of those that hold any violation. */
  async keyShapes(checkIds: number[]): Promise<Map<number, string>> {
    const sql =
      'select check_id, key_shape from ledgers l where check_id = any($1) and exists (select from violations v where v.check_id = l.check_id)';
    return new Map((await this.rows(sql, checkIds)).map(({ checkId, keyShape }) => [checkId, keyShape]));
  }

  /** Those in which a steward has accepted rows, or told some apart. */
  withExceptions(taskId: number | undefined, now: Date): Promise<{ id: number; rule: string; keyShape: string }[]> {
    const sql = `select c.id, c.name as rule, l.key_shape from checks c join ledgers l on l.check_id = c.id
      where c.task_id = $1 and (exists (select from violations where check_id = c.id and accepted_until > $2)
        or exists (select from distinctions where check_id = c.id))`;
    return this.rows(sql, taskId, now);
  }

  /** The rules whose ledger is not complete, and why. */
  notes(
    { task, rule }: { task?: string; rule?: string },
    within: Scope,
  ): Promise<{ task: string; rule: string; note: string }[]> {
    const sql = `select t.name as task, c.name as rule, note from ledgers l join checks c on c.id = l.check_id join tasks t on t.id = c.task_id
      where note is not null and not c.retired and ($1::text is null or t.name = $1) and ($2::text is null or c.name = $2) and ${isCheckWithin('c', '$3', '$4')} order by 1, 2 limit 10`;
    return this.rows(sql, task, rule, within.tasks, within.barredChecks);
  }
}
