import { RepositoryOf } from '../../store/repository.js';
import type { Scope } from '../../store/scope.js';
import type { NamedSilence } from './dto.js';
import { Silence } from './entities.js';
import type { Sight } from './sight.js';

/** That the silence `s` covers the incident `i`. One on a rule also covers the rules of its task that have joined it. */
export const COVERS = `(s.source = i.source or exists (select from checks own where own.id = i.check_id and (
  s.task_id = own.task_id or s.check_id = own.id or s.check_id = (
    select check_id from incidents leader join checks on checks.id = check_id where leader.id = i.joined_to and task_id = own.task_id))))`;

const WITHIN = `silences s left join checks c on c.id = s.check_id left join tasks t on t.id = coalesce(s.task_id, c.task_id)
  where case when s.source is null then ($1::int[] is null or t.id = any($1)) and coalesce(c.id, 0) <> all($2::int[])
    else s.source <> all($3::text[]) end`;

export class SilenceRepository extends RepositoryOf(Silence) {
  inForce(now: Date, within: Scope): Promise<NamedSilence[]> {
    const sql = `select s.*, t.name as task, c.name as rule from ${WITHIN} and until > $4 order by until`;
    return this.rows(sql, within.tasks, within.barredChecks, within.barredSources, now);
  }

  /** Those that the person may end. One on a whole task covers each of its rules. */
  idsOwn({ own, whollyOwn }: Sight): Promise<number[]> {
    const sql = `select s.id from ${WITHIN} and (s.task_id is null or $4::int[] is null or s.task_id = any($4))`;
    return this.values(sql, own.tasks, own.barredChecks, own.barredSources, whollyOwn.tasks);
  }

  async isWithin(id: number, { tasks, barredChecks, barredSources }: Scope): Promise<boolean> {
    return !!(await this.row(`select 1 from ${WITHIN} and s.id = $4`, tasks, barredChecks, barredSources, id));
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
