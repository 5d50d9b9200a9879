import { resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Config, Task } from '../definitions/config.js';
import { selectTasks } from '../definitions/select-tasks.js';
import { NO_HISTORY } from '../engine/history.js';
import { writeCorrectedCopy } from '../mending/copies/corrected-copy.js';
import type { Repair, RepairOptions } from '../mending/repair/repair.js';
import type { Period } from '../mending/repair/scope.js';
import { repairScript } from '../mending/repair/script.js';
import { copiedHistory } from '../monitor/runs/copied-history.js';
import { files } from '../sources/files/index.js';
import { isRemote } from '../sources/files/storage/remote/address.js';
import { withSources } from '../sources/open-sources.js';
import { namesOf } from '../fields/columns.js';
import { codeOf, TROUBLE, UserError } from '../support/errors.js';
import { writeAtomically } from '../support/files.js';
import { listed } from '../support/wording.js';
import { stopSignal } from './common.js';
import { withProgress } from './progress.js';
import { printable } from './report.js';
import { warnOfSetAside, withStoreView, type ReadingOptions } from './store-view.js';

interface Options extends ReadingOptions, Period {
  to?: string;
  rule?: string[];
  sensitive: 'mask' | 'reveal';
}

export async function run(names: string[], options: Options): Promise<number> {
  const { to, from, until, rule: rules = [], sensitive } = options;
  if (to !== undefined && isRemote(to)) throw new UserError('--to takes a path on this machine.');
  const now = new Date();
  const { config, task, mask, history } = await withStoreView(options, names, async (loaded, view) => {
    warnOfSetAside(loaded.setAside);
    const { tasks } = loaded.config;
    const selected = selectTasks(tasks.values(), names);
    const [task] = selected as [Task];
    if (selected.length > 1) throw new UserError(`Repair one task at a time: ${listed(namesOf(selected))}.`);
    return { ...loaded, task, history: view ? await copiedHistory(view, task, tasks, undefined, now) : NO_HISTORY };
  });
  const limits = { signal: stopSignal(), timeout: task.options.timeout, snapshot: true };
  const { account, isComplete } = await withSources(config.sources, limits, (sources) =>
    write(
      task,
      to,
      config,
      { sources, now, mask, history, rules, from, until, reveal: sensitive === 'reveal' },
      limits.signal,
    ),
  );
  // The standard output is the script's alone.
  for (const line of [...account, ...(to ? [`Wrote ${resolve(to)}.`] : [])]) console.error(printable(line));
  return isComplete ? 0 : TROUBLE;
}

async function write(
  task: Task,
  to: string | undefined,
  config: Config,
  options: RepairOptions,
  signal: AbortSignal,
): Promise<Pick<Repair, 'account' | 'isComplete'>> {
  const showing = <T>(work: () => Promise<T>): Promise<T> => withProgress((show) => (show(task.name), work()));
  if (to !== undefined && config.sources.get(task.options.source)?.type === files)
    return showing(() => writeCorrectedCopy(task, resolve(to), config, options));
  if (to !== undefined && !/\.sql$/i.test(to))
    throw new UserError(
      `The task "${task.name}" reads a database, so its repair is a script. Give --to a name that ends in .sql.`,
    );
  const script = await showing(() => repairScript(task, options));
  if (to !== undefined) await writeAtomically(to, script.text(), options.reveal ? 0o600 : undefined);
  else
    await pipeline(script.text(), process.stdout, { end: false, signal }).catch((error: unknown) => {
      signal.throwIfAborted();
      if (codeOf(error) !== 'EPIPE') throw error;
    });
  return script;
}
