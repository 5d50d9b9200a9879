import { selectTasks } from '../definitions/select-tasks.js';
import { consolidate } from '../mending/consolidate.js';
import { withSources } from '../sources/open-sources.js';
import { plural } from '../support/wording.js';
import { stopSignal } from './common.js';
import { withProgress } from './progress.js';
import { type ReadingOptions, loadWithDashboard } from './store-view.js';

export async function run(names: string[], options: ReadingOptions): Promise<void> {
  const config = await loadWithDashboard(options, names);
  const signal = stopSignal();
  for (const task of selectTasks(config.tasks.values(), names)) {
    const { count, path } = await withProgress((show) => {
      show(task.name);
      return withSources(config.sources, { signal, timeout: task.options.timeout }, (sources) =>
        consolidate(task, config, { sources, signal, now: new Date() }),
      );
    });
    console.log(`Wrote ${plural(count, 'record')} to ${path}.`);
  }
}
