import 'reflect-metadata';
import { loadConfig } from '../../dist/definitions/bind/load-config.js';
import { evaluate } from '../../dist/engine/evaluate.js';
import { NO_HISTORY } from '../../dist/engine/history.js';
import { withSources } from '../../dist/sources/open-sources.js';
import { maskWith } from '../../dist/support/mask.js';

/** The results of one task, as `check` gets them. With `samples`, failing rows are read as the daemon does. */
export async function resultsOf(configPath, name, options = {}) {
  const config = await loadConfig(configPath);
  const setting = { now: new Date(), history: NO_HISTORY, mask: maskWith(), causes: true, onCauseFault: console.error };
  const evaluations = await withSources(config.sources, { snapshot: true }, (sources) =>
    evaluate(config.tasks.get(name), { ...setting, sources, ...options }),
  );
  const { results } = evaluations.at(-1);
  const error = results.find(({ status }) => status === 'error');
  if (error) throw new Error(error.message);
  return results;
}
