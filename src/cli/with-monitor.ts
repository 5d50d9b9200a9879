import type { INestApplicationContext } from '@nestjs/common';
import { StoreBusy, type DaemonAddress } from '../store/lock.js';
import { Log } from '../support/log.js';
import { Clock } from '../support/time.js';
import { settingsOf, type CommonOptions } from './common.js';

interface Ways<T> {
  /** The tasks that it needs; none for all. */
  tasks?: string[];
  /** With the store open in this process. */
  here(monitor: INestApplicationContext): Promise<T>;
  /** Where a daemon holds the embedded store. */
  there(daemon: DaemonAddress): Promise<T>;
}

/** Does something that needs the store, in whichever way is open. */
export async function withMonitor<T>(options: CommonOptions, { here, there, tasks }: Ways<T>): Promise<T> {
  const { settings } = await settingsOf(options);
  const { onFoundation } = await import('../monitor/foundation.js');
  try {
    const { store, result } = await onFoundation(
      { settings, clock: new Clock(), log: new Log('error') },
      async (foundation) => {
        const { openMonitor } = await import('../monitor/monitor.module.js');
        const { ConfigService } = await import('../monitor/config/config.service.js');
        const monitor = await openMonitor(foundation);
        try {
          if (tasks) await monitor.get(ConfigService).awaitTables(tasks);
          return { store: foundation.store, result: await here(monitor) };
        } finally {
          await monitor.close();
        }
      },
    );
    await store.close();
    return result;
  } catch (error) {
    if (error instanceof StoreBusy && error.daemon) return there(error.daemon);
    throw error;
  }
}
