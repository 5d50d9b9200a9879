import type { Check, Task } from '../../definitions/config.js';
import { keyOfTask } from '../../definitions/measure.js';
import type { Baselines } from '../../rules/baselines.js';
import { chunks, inTurn } from '../../support/collections.js';
import type { Mask } from '../../support/mask.js';
import { lineageRequest } from './copied-history.js';
import type { StoreView } from './store-reader.js';

/** Gives the store for a moment. */
export type Visit = <T>(use: (view: StoreView) => Promise<T>) => Promise<T>;

// Opening an embedded store takes a second or two, and these are held in memory.
const CHUNKS_A_VISIT = 256;

/** For a command that records nothing. A baseline is too large to copy, so the store is visited again for what differs. */
export async function viewedBaselines(
  view: StoreView,
  visit: Visit,
  task: Task,
  tasks: ReadonlyMap<string, Task>,
  mask: Mask,
): Promise<(check: Check) => Baselines | undefined> {
  const all = new Map<Check, Baselines>();
  for (const check of task.checks.filter(({ kind }) => kind.keepsRows)) {
    const { checkId = 0, snapshot } = await view.baseline({
      ...lineageRequest(check, task, tasks),
      key: keyOfTask(task),
    });
    all.set(check, {
      mask,
      last: async () => snapshot,
      async *read(ids) {
        for (const some of chunks(ids, CHUNKS_A_VISIT))
          yield* await visit((again) => inTurn(some, (id) => again.chunk({ checkId, id })));
      },
    });
  }
  return (check) => all.get(check);
}
