import { mkdir, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { AccountsService, ADMIN } from '../auth/accounts.service.js';
import { newSecret } from '../auth/passwords.js';
import { openDaemon, type Daemon } from '../daemon.js';
import { Views } from '../dashboard/shell/views.js';
import { DaemonConfig } from '../monitor/config/daemon-config.js';
import { RunQueue } from '../monitor/runs/run-queue.js';
import { Worker } from '../monitor/worker/worker.js';
import { createScratchFolder } from '../sources/duckdb/scratch-folder.js';
import { Store } from '../store/store.js';
import { Log } from '../support/log.js';
import { Clock, DAY, HOUR } from '../support/time.js';
import { demoConfig } from './config.js';
import { Mailbox } from './mailbox.js';
import { MailboxModule } from './mailbox.controller.js';
import { DEMO_DAYS, shopFiles } from './shop.js';

interface DemoOptions {
  host: string;
  port: number;
  signal: AbortSignal;
  onProgress(text: string): void;
}

interface Demo {
  link: string;
  folder: string;
  stop(): Promise<void>;
}

/** Stands still in the past while the history is made, and then tells the real time. */
class DemoClock extends Clock {
  past?: Date;

  override now(): Date {
    return this.past ?? super.now();
  }
}

const RUN_HOUR = 2 * HOUR;

export async function startDemo({ host, port, signal, onProgress }: DemoOptions): Promise<Demo> {
  const folder = createScratchFolder();
  const clock = new DemoClock();
  const mailbox = new Mailbox(clock);
  let daemon: Daemon | undefined;
  const stop = async (): Promise<void> => {
    await daemon?.stop();
    folder.remove();
  };

  try {
    const lastNight = Math.floor((Date.now() - RUN_HOUR) / DAY) * DAY + RUN_HOUR;
    const nightOf = (day: number): Date => new Date(lastNight - (DEMO_DAYS - 1 - day) * DAY);
    const settings = Object.assign(new DaemonConfig(), {
      configPath: join(folder.path, 'assay.yaml'),
      store: { dataDir: join(folder.path, '.assay') },
    });
    await mkdir(join(folder.path, 'data'));
    await writeFile(settings.configPath, demoConfig(await mailbox.open()));
    clock.past = nightOf(-1);
    const { ASSAY_ADMIN_PASSWORD: adminPassword = newSecret(), ASSAY_API_TOKEN: apiToken } = process.env;
    daemon = await openDaemon({
      settings,
      host,
      port,
      clock,
      adminPassword,
      apiToken,
      log: new Log('warn'),
      modules: [MailboxModule.of(mailbox)],
    });
    await daemon.app.get(Store).skipSyncing();
    daemon.app.get(Views).menu.push({ label: 'Mailbox', path: '/mailbox' });

    for (let day = 0; day < DEMO_DAYS; day++) {
      onProgress(`night ${day + 1} of ${DEMO_DAYS}`);
      clock.past = nightOf(day);
      for (const [name, text] of Object.entries(shopFiles(day, clock.past))) {
        const path = join(folder.path, 'data', name);
        await writeFile(path, text);
        // A file that has only just been written would be waited for.
        await utimes(path, clock.past, clock.past);
      }
      // Not every task is scheduled for the first night, but the trend should start with all of them.
      if (day === 0)
        await daemon.app
          .get(RunQueue)
          .enqueueTogether(['customers', 'stock', 'reorders', 'stock_value', 'shop_window'], 'manual');
      await daemon.app.get(Worker).settle({ signal });
    }
    clock.past = undefined;
    await daemon.start();
    return {
      link: `${daemon.url}/sign-in/${await daemon.app.get(AccountsService).issue('link', ADMIN)}`,
      folder: folder.path,
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
