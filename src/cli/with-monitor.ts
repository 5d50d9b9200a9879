import type { INestApplicationContext } from '@nestjs/common';
import { StoreBusy, type DaemonAddress } from '../store/lock.js';
import { attempt } from '../support/errors.js';
import { Log } from '../support/log.js';
import { Clock } from '../support/time.js';
import { settingsOf, type CommonOptions } from './common.js';

interface Ways<Opened, T> {
  /** With the store open in this process. */
  here(opened: Opened): Promise<T>;
  /** Where a daemon holds the embedded store. */
  there(daemon: DaemonAddress): Promise<T>;
}

/** Does something that needs the store, in whichever way is open. */
export async function hereOrThere<Opened extends { close(): Promise<void> }, T>(
  open: () => Promise<Opened>,
  { here, there }: Ways<Opened, T>,
): Promise<T> {
  const opened = await attempt(open);
  if (opened.ok) return here(opened.value).finally(() => opened.value.close());
  if (opened.error instanceof StoreBusy && opened.error.daemon) return there(opened.error.daemon);
  throw opened.error;
}

/** `tasks` are those that it needs; an empty list stands for all. */
export async function withMonitor<T>(
  options: CommonOptions,
  { here, there, tasks }: Ways<INestApplicationContext, T> & { tasks?: string[] },
): Promise<T> {
  const { settings } = await settingsOf(options);
  const { openForCommand } = await import('../app.module.js');
  const { ConfigService } = await import('../monitor/config/config.service.js');
  return hereOrThere(() => openForCommand({ settings, clock: new Clock(), log: new Log('error') }), {
    async here(monitor) {
      if (tasks) await monitor.get(ConfigService).awaitTables(tasks);
      return here(monitor);
    },
    there,
  });
}
