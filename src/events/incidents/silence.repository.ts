import { RepositoryOf } from '../../store/repository.js';
import type { NamedSilence } from './dto.js';
import { Silence } from './entities.js';

/** That the silence `s` covers the incident `i`. One on a rule also covers the rules of its task that have joined it. */
export const COVERS = `(s.source = i.source or exists (select from checks own where own.id = i.check_id and (
  s.task_id = own.task_id or s.check_id = own.id or s.check_id = (
    select check_id from incidents leader join checks on checks.id = check_id where leader.id = i.joined_to and task_id = own.task_id))))`;

export class SilenceRepository extends RepositoryOf(Silence) {
  inForce(now: Date): Promise<NamedSilence[]> {
    const sql = `select s.*, t.name as task, c.name as rule from silences s left join checks c on c.id = s.check_id
      left join tasks t on t.id = coalesce(s.task_id, c.task_id) where until > $1 order by until`;
    return this.rows(sql, now);
  }

  /** The open incidents that a silence covers. */
  incidentsUnder(id: number): Promise<number[]> {
    const sql = `select i.id from silences s, incidents i
      where s.id = $1 and i.closed_at is null and i.opened_at is not null and ${COVERS}`;
    return this.values(sql, id);
  }

  async taskIdOf(checkId: number): Promise<number | undefined> {
    return (await this.values<number>('select task_id from checks where id = $1', checkId))[0];
  }
}
