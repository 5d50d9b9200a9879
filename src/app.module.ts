import { Global, Module, type DynamicModule, type INestApplicationContext, type ModuleMetadata } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { buildFiles } from './definitions/edit/with-dashboard.js';
import { readConfigFiles } from './definitions/load/config-files.js';
import { DaemonConfig, FirstReading } from './monitor/config/daemon-config.js';
import { WorkerModule } from './monitor/worker/worker.module.js';
import { Store } from './store/store.js';
import { StoreModule } from './store/store.module.js';
import { Log } from './support/log.js';
import { Clock } from './support/time.js';

/** What a daemon or a command is given from outside. */
export interface AppOptions {
  settings: DaemonConfig;
  clock: Clock;
  log: Log;
}

@Global()
@Module({})
class AppModule {}

export const NEST_OPTIONS = { logger: false, abortOnError: false } as const;

/**
 * Opens the store, and has `start` make an application of the worker and any other features. The application closes the
 * store, unless it fails to start. A wrong config is reported before anything is created.
 */
export async function openApp<T>(
  { settings, clock, log }: AppOptions,
  features: NonNullable<ModuleMetadata['imports']>,
  start: (root: DynamicModule) => Promise<T>,
): Promise<T> {
  const files = buildFiles(await readConfigFiles(settings.configPath));
  const first: FirstReading = { files, fingerprint: await files.fingerprint() };
  const store = await Store.open(settings.store);
  const providers = [
    { provide: DaemonConfig, useValue: settings },
    { provide: FirstReading, useValue: first },
    { provide: Clock, useValue: clock },
    { provide: Log, useValue: log },
  ];
  const imports = [StoreModule.forRoot(store), WorkerModule, ...features];
  return start({ module: AppModule, imports, providers, exports: providers }).catch(async (error: unknown) => {
    await store.close();
    throw error;
  });
}

/** The application without a dashboard or a schedule, for one command. */
export function openForCommand(options: AppOptions): Promise<INestApplicationContext> {
  options.settings.isCommand = true;
  return openApp(options, [], (root) => NestFactory.createApplicationContext(root, NEST_OPTIONS));
}
