import type { Store } from '../../store/store.js';
import { BaselineChunkRepository } from './baseline-chunk.repository.js';
import { BaselineRepository } from './baseline.repository.js';

const DROPPED_AT_ONCE = 32;

/** Removes the baselines that no run can compare with any more, in short transactions. */
export async function tidyBaselines(store: Store, only: { taskId?: number; retiredBefore?: Date }): Promise<void> {
  for (const checkId of await new BaselineRepository(store.db).owners(only.taskId)) {
    for (let hasMore = true; hasMore;) {
      hasMore = await store.transaction(async (db) => {
        const baselines = new BaselineRepository(db);
        await baselines.lock(checkId);
        if (await baselines.isInUse(checkId)) return false;
        await baselines.dropUnwanted(checkId, only.retiredBefore);
        return new BaselineChunkRepository(db).dropUnused(checkId, DROPPED_AT_ONCE);
      });
    }
  }
}
