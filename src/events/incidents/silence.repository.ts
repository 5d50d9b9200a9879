import { RepositoryOf } from '../../store/repository.js';
import type { NamedSilence } from './dto.js';
import { Silence } from './entities.js';

export class SilenceRepository extends RepositoryOf(Silence) {
  inForce(now: Date): Promise<NamedSilence[]> {
    const sql = `select s.*, t.name as task, c.name as rule from silences s left join checks c on c.id = s.check_id
      left join tasks t on t.id = coalesce(s.task_id, c.task_id) where until > $1 order by until`;
    return this.rows(sql, now);
  }

  /** The open incidents that a silence covers. */
  incidentsUnder(id: number): Promise<number[]> {
    const sql = `select i.id from silences s, incidents i left join checks c on c.id = i.check_id
      where s.id = $1 and i.closed_at is null and i.opened_at is not null and (s.check_id = c.id or s.task_id = c.task_id or s.source = i.source)`;
    return this.values(sql, id);
  }

  async taskIdOf(checkId: number): Promise<number | undefined> {
    return (await this.values<number>('select task_id from checks where id = $1', checkId))[0];
  }
}
