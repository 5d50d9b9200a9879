import type { Check, Task } from '../../definitions/config.js';
import { keyOfTask } from '../../definitions/measure.js';
import type { Baselines } from '../../rules/baselines.js';
import type { Mask } from '../../support/mask.js';
import { lineageRequest } from './copied-history.js';
import type { StoreView } from './store-reader.js';

/** Gives the store for a moment. */
export type Visit = <T>(use: (view: StoreView) => Promise<T>) => Promise<T>;

// Opening an embedded store takes a second or two, and what a visit brings is held in memory.
const BYTES_A_VISIT = 2 ** 27;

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
        for (const left = [...ids]; left.length;) yield* await visit((again) => takeSome(again, checkId, left));
      },
    });
  }
  return (check) => all.get(check);
}

/** Reads the first chunks of `ids`, and takes them off it. */
async function takeSome(view: StoreView, checkId: number, ids: string[]): Promise<Buffer[]> {
  const taken: Buffer[] = [];
  for (let bytes = 0, id; bytes < BYTES_A_VISIT && (id = ids.shift());) {
    const chunk = await view.chunk({ checkId, id });
    taken.push(chunk);
    bytes += chunk.length;
  }
  return taken;
}
