import { Module, type DynamicModule, type INestApplicationContext } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { Outbox } from '../events/deliveries/outbox.js';
import { IncidentDesk } from '../events/incidents/incidents.service.js';
import { Store } from '../store/store.js';
import { Log } from '../support/log.js';
import { Clock } from '../support/time.js';
import { Catalogue } from './authoring/catalogue.service.js';
import { DefinitionEdits } from './authoring/definition-edits.service.js';
import { DefinitionStore } from './authoring/definitions.service.js';
import { Profiles } from './authoring/profiles.service.js';
import { Trials } from './authoring/trials.service.js';
import { LiveConfig } from './config/config.service.js';
import { Settings } from './config/daemon-config.js';
import { Replicas } from './config/replicas.js';
import type { Foundation } from './foundation.js';
import { Expectations } from './results/expected.js';
import { Executor } from './runs/executor.js';
import { Runner } from './runs/run-queue.js';
import { Scheduler } from './runs/scheduler.js';
import { LedgerChanges } from './violations/ledger-changes.js';
import { Violations } from './violations/violations.service.js';
import { Digest } from './worker/digest.js';
import { Health } from './worker/health.js';
import { Chores } from './worker/maintenance.js';
import { Retention } from './worker/retention.js';
import { Worker } from './worker/worker.js';

@Module({})
export class MonitorModule {
  static on({ settings, store, clock, log }: Foundation): DynamicModule {
    const providers = [
      { provide: Settings, useValue: settings },
      { provide: Store, useValue: store },
      { provide: Clock, useValue: clock },
      { provide: Log, useValue: log },
      LiveConfig,
      Replicas,
      Scheduler,
      Runner,
      Outbox,
      Worker,
      Health,
      Executor,
      IncidentDesk,
      LedgerChanges,
      Violations,
      Profiles,
      Expectations,
      Catalogue,
      DefinitionStore,
      DefinitionEdits,
      Trials,
      Digest,
      Retention,
      Chores,
    ];
    return { module: MonitorModule, global: true, providers, exports: providers };
  }
}

/** The monitor without a dashboard or an alarm, for one command. */
export async function openMonitor(foundation: Foundation): Promise<INestApplicationContext> {
  foundation.settings.isCommand = true;
  const monitor = await NestFactory.createApplicationContext(MonitorModule.on(foundation), {
    logger: false,
    abortOnError: false,
  });
  await monitor.get(LiveConfig).load();
  return monitor;
}
