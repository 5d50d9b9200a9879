import { openDaemon } from '../daemon.js';
import { TROUBLE } from '../support/errors.js';
import { Log } from '../support/log.js';
import { Clock } from '../support/time.js';
import { settingsOf, stopSignal, whenStopped, type ListenOptions } from './common.js';

export async function run(_: string[], options: ListenOptions): Promise<void> {
  const signal = stopSignal();
  const { settings, environment } = await settingsOf(options);
  const log = new Log();
  const daemon = await openDaemon({
    ...options,
    settings,
    log,
    clock: new Clock(),
    adminPassword: environment.ASSAY_ADMIN_PASSWORD,
    apiToken: environment.ASSAY_API_TOKEN,
    trustProxy: environment.ASSAY_TRUST_PROXY,
  });
  await daemon.start();
  console.log(`Assay is serving ${daemon.url}`);
  if (daemon.setupUrl) console.log(`Set the password of "admin" with this link, which works once:\n${daemon.setupUrl}`);

  const fault = await Promise.race([whenStopped(signal).then(() => undefined), daemon.storeEnded]);
  if (fault) log.error('Stopping, since nothing can be recorded', { error: fault.message });
  else log.info('Stopping once the work in progress is done');
  await daemon.stop();
  // A receiver that hangs may still hold a socket open.
  process.exit(fault ? TROUBLE : 0);
}
