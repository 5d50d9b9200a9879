import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { AccountsService, ADMIN } from '../auth/accounts.service.js';
import { newSecret } from '../auth/passwords.js';
import { openDaemon, type Daemon } from '../daemon.js';
import { Views } from '../dashboard/shell/views.js';
import { DaemonConfig } from '../monitor/config/daemon-config.js';
import { createScratchFolder } from '../sources/duckdb/scratch-folder.js';
import { Store } from '../store/store.js';
import { Log } from '../support/log.js';
import { demoConfig } from './config.js';
import { DemoClock, makeHistory, type Progress } from './history.js';
import { Mailbox } from './mailbox.js';
import { MailboxModule } from './mailbox.controller.js';

interface DemoOptions extends Progress {
  host: string;
  port: number;
}

interface Demo {
  link: string;
  folder: string;
  stop(): Promise<void>;
}

export async function startDemo({ host, port, ...progress }: DemoOptions): Promise<Demo> {
  const folder = createScratchFolder();
  const clock = new DemoClock();
  const mailbox = new Mailbox(clock);
  let daemon: Daemon | undefined;
  const stop = async (): Promise<void> => {
    await daemon?.stop();
    folder.remove();
  };

  try {
    const settings = Object.assign(new DaemonConfig(), {
      configPath: join(folder.path, 'assay.yaml'),
      store: { dataDir: join(folder.path, '.assay') },
    });
    const data = join(folder.path, 'data');
    await mkdir(data);
    await writeFile(settings.configPath, demoConfig(await mailbox.open()));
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

    const { app } = daemon;
    await app.get(Store).keepingPlans(() => makeHistory(app, clock, data, progress));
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
