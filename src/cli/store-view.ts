import { expandTables, narrowedTo } from '../definitions/bind/tables.js';
import type { Config } from '../definitions/config.js';
import { buildFiles, buildWithWhatFits } from '../definitions/edit/with-dashboard.js';
import { readConfigFiles, type ConfigFiles } from '../definitions/load/config-files.js';
import type { EarlierFault } from '../engine/judge/earlier.js';
import type { CheckPast, StoreView } from '../monitor/runs/store-reader.js';
import { StoreBusy, type DaemonAddress } from '../store/lock.js';
import { attempt, messageOf, UserError } from '../support/errors.js';
import { maskWith, type Mask } from '../support/mask.js';
import { MINUTE } from '../support/time.js';
import { hasStore, settingsOf, type CommonOptions } from './common.js';
import { readDaemon } from './daemon-client.js';
import { printable } from './report.js';

export interface ReadingOptions extends CommonOptions {
  /** False for --no-store. */
  store?: boolean;
}

/** The config as the daemon would run it. */
interface Loaded {
  config: Config;
  mask: Mask;
  /** Why some definitions from the dashboard are not in it. */
  setAside: string[];
}

// A run that holds the embedded store may take long, and a gate should sooner wait than fail.
const LOCK_TIMEOUT = 10 * MINUTE;

/** `use` gets the store, if there is one, and should be quick: an embedded one is held meanwhile. */
export async function withStoreView<T>(
  options: ReadingOptions,
  tasks: string[],
  use: (loaded: Loaded, view?: StoreView) => Promise<T>,
  amend = (files: ConfigFiles): ConfigFiles => files,
): Promise<T> {
  const files = amend(await readConfigFiles(options.config));
  return visitStore(options, async (view) => {
    const { definitions = [], listings, maskKey } = (await view?.basics()) ?? {};
    const { config: built, setAside } = buildWithWhatFits(buildFiles(files), definitions);
    const { config } = await expandTables(narrowedTo(built, tasks), listings);
    return use({ config, setAside, mask: maskWith(maskKey ? Buffer.from(maskKey, 'hex') : undefined) }, view);
  });
}

/** The same, without the config. */
export async function visitStore<T>(options: ReadingOptions, work: (view?: StoreView) => Promise<T>): Promise<T> {
  if (options.store === false || !(await hasStore(options))) return work();

  const [{ Store }, { StoreReader }] = await Promise.all([
    import('../store/store.js'),
    import('../monitor/runs/store-reader.js'),
  ]);
  const { store: location } = (await settingsOf(options)).settings;
  const opened = await attempt(() => Store.connect({ ...location, lockTimeout: LOCK_TIMEOUT }));
  if (opened.ok)
    return opened.value.peek((db) => work(db && new StoreReader(db, new Date()))).finally(() => opened.value.close());
  const { error } = opened;
  if (error instanceof StoreBusy && error.daemon) return work(viewThrough(error.daemon));
  throw new UserError(`${messageOf(error)}\n--no-store goes by the files alone, with no history and no exceptions.`);
}

/** For commands that need no history. */
export async function loadWithDashboard(
  options: ReadingOptions,
  tasks: string[],
  amend?: (files: ConfigFiles) => ConfigFiles,
): Promise<Config> {
  const { config, setAside } = await withStoreView(options, tasks, async (loaded) => loaded, amend);
  warnOfSetAside(setAside);
  return config;
}

export function warnOfSetAside(lines: string[]): void {
  for (const line of lines) console.error(printable(`Left out, from the dashboard: ${line}`));
}

function viewThrough(daemon: DaemonAddress): StoreView {
  const read = <T>(path: string, request: unknown = null): Promise<T> =>
    readDaemon(daemon, `/api/store/${path}?request=${encodeURIComponent(JSON.stringify(request))}`);
  const dated = <T extends { at: Date }>(items: T[]): T[] => items.map((item) => ({ ...item, at: new Date(item.at) }));
  return {
    basics: () => read('basics'),
    exceptions: (task) => read('exceptions', task),
    progress: (task) => read('progress', task),
    faults: async (request) => dated(await read<EarlierFault[]>('faults', request)),
    baseline: (request) => read('baseline', request),
    chunk: async (request) => Buffer.from((await read<{ base64: string }>('chunk', request)).base64, 'base64'),
    async past(request) {
      const { history, attendance } = await read<CheckPast>('past', request);
      return { history: dated(history), attendance: dated(attendance) };
    },
  };
}
