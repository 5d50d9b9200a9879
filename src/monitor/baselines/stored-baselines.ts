import { randomUUID } from 'node:crypto';
import type { Check, Task } from '../../definitions/config.js';
import { keyOfTask, measureOfCheck } from '../../definitions/measure.js';
import type { Baselines, BaselineWriter } from '../../rules/baselines.js';
import type { Store } from '../../store/store.js';
import type { Mask } from '../../support/mask.js';
import type { Lineage } from '../tasks/check-version.repository.js';
import { BaselineChunkRepository } from './baseline-chunk.repository.js';
import { BaselineRepository } from './baseline.repository.js';
import type { Baseline, BaselineChunk } from './entities.js';

// What one transaction may write, so that no page waits for the embedded store's one connection.
const BATCH = { bytes: 2 ** 19, chunks: 256 };

/** Each check's baselines in the store. With `runId`, which must be of a run in progress, they can be added to. */
export function storedBaselines(
  store: Store,
  task: Task,
  history: { lineageOf(check: Check): Promise<Lineage> },
  mask: Mask,
  runId?: string,
): (check: Check) => Baselines {
  return (check) => {
    const key = keyOfTask(task);
    // Rows are hashed with their key, so a baseline goes on in the order of the one before it.
    let keyOrder: number[] | undefined;
    const checkId = async (): Promise<number | undefined> => (await history.lineageOf(check)).checkId;
    const owner = async (run: string): Promise<Owner> => ({
      checkId: (await checkId()) as number,
      runId: run,
      key: keyOrder?.flatMap((place) => key[place] ?? []) ?? key,
      measure: measureOfCheck(check, task),
    });
    return {
      mask,
      async last() {
        const lineage = await history.lineageOf(check);
        const last = await store.transaction(async (db) => {
          // Tidying that began before the run must end first. Any later one sees the run, and stands back.
          if (lineage.checkId) await new BaselineRepository(db).lock(lineage.checkId);
          return new BaselineRepository(db).lastGood(lineage, key);
        });
        keyOrder = last?.keyOrder;
        return last;
      },
      async *read(ids) {
        yield* new BaselineChunkRepository(store.db).read(await checkId(), ids);
      },
      writer: runId ? writerOf(store, () => owner(runId)) : undefined,
    };
  };
}

type Owner = Omit<Baseline, 'id' | 'seen' | 'kept'>;

function writerOf(store: Store, ownerOf: () => Promise<Owner>): BaselineWriter {
  let stored: Set<string> | undefined;
  let waiting: Omit<BaselineChunk, 'checkId'>[] = [];
  let bytes = 0;
  async function flush(): Promise<void> {
    const { checkId } = await ownerOf();
    await store.transaction((db) => new BaselineChunkRepository(db).add(checkId, waiting));
    [waiting, bytes] = [[], 0];
  }
  return {
    async put(id, data) {
      stored ??= new Set(await new BaselineChunkRepository(store.db).idsOf((await ownerOf()).checkId));
      if (stored.has(id)) return;
      stored.add(id);
      waiting.push({ id, data });
      bytes += data.length;
      if (bytes >= BATCH.bytes || waiting.length >= BATCH.chunks) await flush();
    },
    async finish(snapshots) {
      await flush();
      const baseline = { id: randomUUID(), ...(await ownerOf()), ...snapshots };
      await store.transaction((db) => new BaselineRepository(db).insertAll([baseline]));
      return { baseline: baseline.id };
    },
  };
}
