import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { AccountsService, ADMIN } from '../auth/accounts.service.js';
import { newSecret } from '../auth/passwords.js';
import { openDaemon, type Daemon } from '../daemon.js';
import { Views } from '../dashboard/shell/views.js';
import { DaemonConfig } from '../monitor/config/daemon-config.js';
import { Store, type StoreLocation } from '../store/store.js';
import { Log } from '../support/log.js';
import { demoConfig } from './config.js';
import { DemoClock, makeHistory, shopNights, type Progress } from './history.js';
import { Mailbox } from './mailbox.js';
import { MailboxModule } from './mailbox.controller.js';
import { STOCKTAKING_DAY } from './shop.js';

export interface DemoOptions extends Progress {
  host: string;
  port: number;
}

/** A running daemon with the shop's history, and a link that signs in to it. Its config and data go into `folder`. */
export async function startShopDaemon(
  folder: string,
  opening: Promise<StoreLocation>,
  { host, port, ...progress }: DemoOptions,
): Promise<{ daemon: Daemon; link: string }> {
  const clock = new DemoClock();
  const mailbox = new Mailbox(clock);
  // What the first run and the first mail would wait for is done while the store is not ready anyway.
  await Promise.all([import('@duckdb/node-api'), import('nodemailer'), import('handlebars')]);
  const nights = shopNights(clock);
  const store = await opening;
  const settings = Object.assign(new DaemonConfig(), { configPath: join(folder, 'assay.yaml'), store });
  const data = join(folder, 'data');
  await mkdir(data);
  await writeFile(settings.configPath, demoConfig(await mailbox.open(), clock.nightOf(STOCKTAKING_DAY).getUTCDay()));
  const { ASSAY_ADMIN_PASSWORD: adminPassword = newSecret(), ASSAY_API_TOKEN: apiToken } = process.env;
  const daemon = await openDaemon({
    settings,
    host,
    port,
    clock,
    adminPassword,
    apiToken,
    log: new Log('warn'),
    modules: [MailboxModule.of(mailbox)],
  });
  const { app } = daemon;
  try {
    app.get(Views).menu.push({ label: 'Mailbox', path: '/mailbox' });
    await app.get(Store).keepingPlans(() => makeHistory(app, clock, nights, data, progress));
    await daemon.start();
    return { daemon, link: `${daemon.url}/sign-in/${await app.get(AccountsService).issue('link', ADMIN)}` };
  } catch (error) {
    await daemon.stop();
    throw error;
  }
}
