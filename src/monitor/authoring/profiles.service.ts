import { Injectable } from '@nestjs/common';
import { profileTask } from '../../profiling/profile-task.js';
import type { Profile } from '../../profiling/profile/profile.js';
import { suggestRules, type Suggestions } from '../../profiling/suggest-rules.js';
import { withSources } from '../../sources/open-sources.js';
import { select, selectOne, storable } from '../../store/sql.js';
import { Store } from '../../store/store.js';
import { UserError } from '../../support/errors.js';
import { Clock } from '../../support/time.js';
import { ConfigService } from '../config/config.service.js';
import { Executor } from '../runs/executor.js';

const PROFILES_KEPT = 30;

export interface StoredProfile {
  id: number;
  profile: Profile;
  suggestions: Suggestions;
}

@Injectable()
export class ProfilesService {
  constructor(
    private readonly store: Store,
    private readonly live: ConfigService,
    private readonly executor: Executor,
    private readonly clock: Clock,
  ) {}

  /** Profiles a task, draws suggestions from it, and stores both. */
  async take(name: string, sample?: number, signal?: AbortSignal): Promise<StoredProfile> {
    const { config, tasks } = this.live;
    const { id: taskId, task } = tasks.get(name) ?? {};
    if (!task) throw new UserError(`There is no enabled task "${name}".`);
    const [now, mask] = [this.clock.now(), await this.executor.mask()];
    const found = await withSources(config.sources, { signal, timeout: task.options.timeout }, async (sources) => {
      const profiling = { sources, now, mask, sample };
      const { profile, findings } = await profileTask(task, config, profiling);
      return { profile, suggestions: await suggestRules(task, config, profile, findings, profiling) };
    });
    return this.store.transaction(async (db) => {
      const values = [taskId, now, storable(found.profile), storable(found.suggestions)];
      const stored = await selectOne<{ id: number }>(
        db,
        'insert into profiles (task_id, at, profile, suggestions) values ($1, $2, $3, $4) returning id',
        values,
      );
      await db.query(
        `delete from profiles where id in (select id from profiles where task_id = $1 order by id desc offset ${PROFILES_KEPT})`,
        [taskId],
      );
      return { id: stored?.id ?? 0, ...found };
    });
  }

  list(taskId: number): Promise<{ id: number; at: Date }[]> {
    return select(this.store.db, 'select id, at from profiles where task_id = $1 order by id desc', [taskId]);
  }

  /** By default, the latest. */
  one(taskId: number, id?: number): Promise<StoredProfile | undefined> {
    return selectOne(
      this.store.db,
      'select id, profile, suggestions from profiles where task_id = $1 and ($2::int is null or id = $2) order by id desc limit 1',
      [taskId, id],
    );
  }
}
