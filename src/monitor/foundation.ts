import { buildConfig } from '../definitions/bind/build-config.js';
import { readConfigFiles } from '../definitions/load/config-files.js';
import { EVENT_ENTITIES } from '../events/entities.js';
import { Store } from '../store/store.js';
import type { Log } from '../support/log.js';
import type { Clock } from '../support/time.js';
import type { DaemonConfig } from './config/daemon-config.js';
import { MONITOR_ENTITIES } from './entities.js';

/** What a daemon is given from outside. */
export interface Foundation {
  settings: DaemonConfig;
  store: Store;
  clock: Clock;
  log: Log;
}

/** Opens the store, and closes it again if `build` fails. A wrong config is reported before anything is created. */
export async function onFoundation<T>(
  given: Omit<Foundation, 'store'>,
  build: (foundation: Foundation) => Promise<T>,
  moreEntities: (new () => object)[] = [],
): Promise<T> {
  buildConfig(await readConfigFiles(given.settings.configPath));
  const store = await Store.open(given.settings.store, [...MONITOR_ENTITIES, ...EVENT_ENTITIES, ...moreEntities]);
  try {
    return await build({ ...given, store });
  } catch (error) {
    await store.close();
    throw error;
  }
}
