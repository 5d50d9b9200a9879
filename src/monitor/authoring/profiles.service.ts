import { Injectable } from '@nestjs/common';
import type { RegisteredTask } from '../../definitions/registered-task.js';
import { suggestRules } from '../../profiling/suggest-rules.js';
import { withSources } from '../../sources/open-sources.js';
import { Store } from '../../store/store.js';
import { Clock } from '../../support/time.js';
import type { ConfigSnapshot } from '../config/snapshot.js';
import { type TakenProfile, ProfileRepository } from '../results/profile.repository.js';

@Injectable()
export class ProfilesService {
  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {}

  /** Profiles a task, draws suggestions from it, and stores both. */
  async take(
    { config, mask }: ConfigSnapshot,
    { id: taskId, task }: RegisteredTask,
    sample?: number,
    signal?: AbortSignal,
  ): Promise<TakenProfile> {
    const now = this.clock.now();
    const limits = { signal, timeout: task.options.timeout, snapshot: true };
    const { profile, ...suggestions } = await withSources(config.sources, limits, (sources) =>
      suggestRules(task, config, { sources, now, mask, sample }),
    );
    return this.store.transaction((db) => new ProfileRepository(db).add({ taskId, at: now, profile, suggestions }));
  }
}
