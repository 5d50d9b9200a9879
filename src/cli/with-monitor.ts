import type { INestApplicationContext } from '@nestjs/common';
import { StoreBusy, type DaemonAddress } from '../store/lock.js';
import { attempt } from '../support/errors.js';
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
  const [{ openForCommand }, { ConfigService }] = await Promise.all([
    import('../app.module.js'),
    import('../monitor/config/config.service.js'),
  ]);
  const opened = await attempt(() => openForCommand({ settings, clock: new Clock(), log: new Log('error') }));
  if (!opened.ok) {
    if (opened.error instanceof StoreBusy && opened.error.daemon) return there(opened.error.daemon);
    throw opened.error;
  }
  try {
    if (tasks) await opened.value.get(ConfigService).awaitTables(tasks);
    return await here(opened.value);
  } finally {
    await opened.value.close();
  }
}
