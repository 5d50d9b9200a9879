import { RepositoryOf } from '../../store/repository.js';
import { storable } from '../../store/sql.js';
import { StoredProfile } from './entities.js';

const PROFILES_KEPT = 30;

export type TakenProfile = Pick<StoredProfile, 'id' | 'profile' | 'suggestions'>;

export class ProfileRepository extends RepositoryOf(StoredProfile) {
  /** Drops the oldest, once a task has too many. */
  async add({ taskId, at, profile, suggestions }: Omit<StoredProfile, 'id'>): Promise<TakenProfile> {
    const sql = 'insert into profiles (task_id, at, profile, suggestions) values ($1, $2, $3, $4) returning id';
    const { id } = await this.onlyRow(sql, taskId, at, storable(profile), storable(suggestions));
    await this.execute(
      'delete from profiles where id in (select id from profiles where task_id = $1 order by id desc offset $2)',
      taskId,
      PROFILES_KEPT,
    );
    return { id, profile, suggestions };
  }

  list(taskId: number): Promise<{ id: number; at: Date }[]> {
    return this.rows('select id, at from profiles where task_id = $1 order by id desc', taskId);
  }

  /** By default, the latest. */
  one(taskId: number, id?: number): Promise<TakenProfile | undefined> {
    const sql =
      'select id, profile, suggestions from profiles where task_id = $1 and ($2::int is null or id = $2) order by id desc limit 1';
    return this.row(sql, taskId, id);
  }

  listAll(): Promise<{ id: number; task: string }[]> {
    return this.rows('select p.id, t.name as task from profiles p join tasks t on t.id = p.task_id');
  }
}
