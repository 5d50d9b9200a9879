import { Injectable } from '@nestjs/common';
import type { RegisteredTask } from '../../definitions/registered-task.js';
import type { Overlap } from '../../profiling/profile/profile.js';
import { suggestRules } from '../../profiling/suggest-rules.js';
import { withSources } from '../../sources/open-sources.js';
import { Store } from '../../store/store.js';
import { Clock } from '../../support/time.js';
import { fenceOfTask } from '../config/access/fences.js';
import { isWithin } from '../config/access/policy.js';
import { ConfigService } from '../config/config.service.js';
import { requireOwnTask, type ConfigSnapshot } from '../config/snapshot.js';
import { type TakenProfile, ProfileRepository } from '../results/profile.repository.js';

@Injectable()
export class ProfilesService {
  constructor(
    private readonly store: Store,
    private readonly stored: ProfileRepository,
    private readonly configs: ConfigService,
    private readonly clock: Clock,
  ) {}

  /** Profiles a task, draws suggestions from it, and stores both. */
  async take(
    snapshot: ConfigSnapshot,
    { id: taskId, task: seen }: RegisteredTask,
    sample?: number,
    signal?: AbortSignal,
  ): Promise<TakenProfile> {
    const [now, whole] = [this.clock.now(), this.configs.current];
    const { guards, mask } = whole;
    // Whoever takes it, it is kept with the task, and so reads only what the task's owner may.
    const fence = fenceOfTask(guards, seen);
    const task = { ...seen, fence };
    const others = [...whole.config.tasks.values()].filter(({ options }) =>
      isWithin(guards.teams, task.options.owner, options.owner),
    );
    const config = { ...whole.config, tasks: new Map(others.map((other) => [other.name, { ...other, fence }])) };
    const limits = { signal, timeout: task.options.timeout, snapshot: true };
    const { profile, ...suggestions } = await withSources(config.sources, limits, (sources) =>
      suggestRules(task, config, { sources, now, mask, sample }),
    );
    const taken = await this.store.transaction((db) =>
      new ProfileRepository(db).add({ taskId, at: now, profile, suggestions }),
    );
    return asSeen(taken, snapshot);
  }

  /** By default, the latest. */
  async one(snapshot: ConfigSnapshot, task: string, id?: number): Promise<TakenProfile | undefined> {
    const taken = await this.stored.one(requireOwnTask(snapshot, task).id, id);
    return taken && asSeen(taken, snapshot);
  }
}

/** It names the tasks among whose keys its values were found, and one of those may since have gone to another team. */
function asSeen(taken: TakenProfile, { access, tasks }: ConfigSnapshot): TakenProfile {
  if (!access.isLimited) return taken;
  const { profile, suggestions } = taken;
  const isOwn = ({ task }: Overlap): boolean => access.ofTask(tasks.get(task)?.id ?? 0) === 'full';
  const foreign = profile.overlaps.filter((overlap) => !isOwn(overlap));
  const rules = suggestions.rules.filter(
    ({ rule }) => rule.kind !== 'reference' || !foreign.some(({ column }) => column === rule.field),
  );
  return {
    ...taken,
    profile: { ...profile, overlaps: profile.overlaps.filter(isOwn) },
    suggestions: { ...suggestions, rules },
  };
}
