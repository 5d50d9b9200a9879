import { access } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { readEnvironment, type Environment } from '../definitions/load/environment.js';
import { DaemonConfig } from '../monitor/config/daemon-config.js';
import { attempt, codeOf, UserError } from '../support/errors.js';
import { DURATION, milliseconds } from '../support/time.js';

export interface CommonOptions {
  config: string;
  dataDir?: string;
}

export interface ListenOptions extends CommonOptions {
  host: string;
  port: number;
}

export async function settingsOf({
  config,
  dataDir,
}: CommonOptions): Promise<{ settings: DaemonConfig; environment: Environment }> {
  const configPath = resolve(config);
  const environment = await readEnvironment(dirname(configPath));
  const { ASSAY_DATABASE_URL: databaseUrl, ASSAY_LEASE: lease } = environment;
  if (lease && !DURATION.test(lease)) throw new UserError('ASSAY_LEASE must be a duration, such as 30s.');
  const store = {
    dataDir: resolve(dataDir ?? join(dirname(configPath), '.assay')),
    databaseUrl,
    lease: lease ? milliseconds(lease) : undefined,
  };
  return { settings: Object.assign(new DaemonConfig(), { configPath, store }), environment };
}

/** Aborts on the first Ctrl-C or SIGTERM, so that work can be wound up. A second one ends the process at once. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  const stop = (): void =>
    controller.signal.aborted ? process.exit(130) : controller.abort(new UserError('Stopped.'));
  process.on('SIGINT', stop).on('SIGTERM', stop);
  return controller.signal;
}

export function whenStopped(signal: AbortSignal): Promise<unknown> {
  return new Promise((resolve) => (signal.aborted ? resolve(undefined) : signal.addEventListener('abort', resolve)));
}

/** Whether there is a store already. Commands that do not need one must not create it. */
export async function hasStore(options: CommonOptions): Promise<boolean> {
  const { databaseUrl, dataDir } = (await settingsOf(options)).settings.store;
  if (databaseUrl) return true;
  const looked = await attempt(() => access(join(dataDir, 'pg')));
  // One that this user may not read is there all the same.
  return looked.ok || codeOf(looked.error) === 'EACCES';
}
