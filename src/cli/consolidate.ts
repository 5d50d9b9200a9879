import { loadConfig, selectTasks } from '../definitions/load.js';
import { consolidate } from '../engine/consolidate.js';
import { withSources } from '../sources/open-sources.js';
import { plural } from '../support/wording.js';
import { stopSignal, type CommonOptions } from './common.js';
import { withProgress } from './progress.js';

export async function run(names: string[], options: CommonOptions): Promise<void> {
  const config = await loadConfig(options.config);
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
