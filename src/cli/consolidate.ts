import { selectTasks } from '../definitions/select-tasks.js';
import { consolidate } from '../mending/consolidate.js';
import type { MergeTally } from '../mending/merge/upsert.js';
import { copiedHistory } from '../monitor/runs/copied-history.js';
import { withSources } from '../sources/open-sources.js';
import { inTurn } from '../support/collections.js';
import { grouped, plural } from '../support/wording.js';
import { stopSignal } from './common.js';
import { withProgress } from './progress.js';
import { type ReadingOptions, warnOfSetAside, withStoreView } from './store-view.js';

export async function run(names: string[], options: ReadingOptions): Promise<void> {
  const now = new Date();
  const { config, jobs } = await withStoreView(options, names, async ({ config, mask, setAside }, view) => {
    warnOfSetAside(setAside);
    const jobs = await inTurn(selectTasks(config.tasks.values(), names), async (task) => {
      const history = view && (await copiedHistory(view, task, config.tasks, undefined, now));
      return { task, mask, history };
    });
    return { config, jobs };
  });
  const signal = stopSignal();
  for (const { task, ...stored } of jobs) {
    const done = await withProgress((show) => {
      show(task.name);
      return withSources(config.sources, { signal, timeout: task.options.timeout }, (sources) =>
        consolidate(task, config, { ...stored, sources, signal, now }),
      );
    });
    console.log(
      'count' in done ? `Wrote ${plural(done.count, 'record')} to ${done.place}.` : inWords(done, done.place),
    );
  }
}

function inWords({ added, changed, same, absorbed, leftOut }: MergeTally, place: string): string {
  return [
    `Merged ${plural(added + changed + same, 'record')} into ${place}: ${grouped(added)} new, ${grouped(changed)} changed, ${grouped(same)} as before.`,
    absorbed && `Removed ${plural(absorbed, 'row')} whose record is now part of another.`,
    leftOut && `Left out ${plural(leftOut, 'record')} with a missing or repeated key.`,
  ]
    .filter(Boolean)
    .join('\n');
}
