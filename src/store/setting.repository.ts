import { Setting } from './entities.js';
import { RepositoryOf } from './repository.js';
import { storable } from './sql.js';

const OTHER_REPLICAS = "key like 'replica %' and key <> $1";
const IS_LIVE = "(value ->> 'until')::timestamptz > now()";

export class SettingRepository extends RepositoryOf(Setting) {
  async get<T>(key: string): Promise<T | undefined> {
    return (await this.values<T>('select value from settings where key = $1', key))[0];
  }

  /** The stored value, which `initial` supplies the first time. */
  async getOr<T>(key: string, initial: T): Promise<T> {
    const sql =
      'insert into settings values ($1, $2) on conflict (key) do update set key = excluded.key returning value';
    return (await this.values<T>(sql, key, storable(initial)))[0] as T;
  }

  set(key: string, value: unknown): Promise<void> {
    return this.upsertAll([{ key, value }]);
  }

  /** Moves a stored time on to `next` if it has come. Of several callers, only one gets true. */
  async advance(key: string, now: Date, next: Date): Promise<boolean> {
    await this.insertAll([{ key, value: next }], 'on conflict do nothing');
    const sql = "update settings set value = $2 where key = $1 and (value #>> '{}')::timestamptz <= $3 returning key";
    return !!(await this.row(sql, key, storable(next), now));
  }

  /** A replica's entry lasts a minute, by the database's clock. */
  renewReplica(key: string, holding: object): Promise<void> {
    return this.execute(
      `insert into settings values ($1, $2::jsonb || jsonb_build_object('until', now() + interval '1 minute'))
      on conflict (key) do update set value = excluded.value`,
      key,
      storable(holding),
    );
  }

  expireReplica(key: string): Promise<void> {
    return this.execute(`update settings set value = value || '{"until": "-infinity"}' where key = $1`, key);
  }

  liveReplicas<T>(exceptKey: string): Promise<T[]> {
    return this.values(`select value from settings where ${OTHER_REPLICAS} and ${IS_LIVE}`, exceptKey);
  }

  dropExpiredReplicas<T>(exceptKey: string): Promise<T[]> {
    return this.values(`delete from settings where ${OTHER_REPLICAS} and not ${IS_LIVE} returning value`, exceptKey);
  }
}
