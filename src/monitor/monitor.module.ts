import { Module, type DynamicModule, type INestApplicationContext } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { Outbox } from '../events/deliveries/outbox.js';
import { IncidentsService } from '../events/incidents/incidents.service.js';
import { Store } from '../store/store.js';
import { Log } from '../support/log.js';
import { Clock } from '../support/time.js';
import { CatalogueService } from './authoring/catalogue.service.js';
import { DefinitionEditsService } from './authoring/definition-edits.service.js';
import { DefinitionsService } from './authoring/definitions.service.js';
import { ProfilesService } from './authoring/profiles.service.js';
import { TrialsService } from './authoring/trials.service.js';
import { ConfigService } from './config/config.service.js';
import { DaemonConfig } from './config/daemon-config.js';
import { Replicas } from './config/replicas.js';
import type { Foundation } from './foundation.js';
import { Expectations } from './results/expected.js';
import { Executor } from './runs/executor.js';
import { RunQueue } from './runs/run-queue.js';
import { Scheduler } from './runs/scheduler.js';
import { LedgerChanges } from './violations/ledger-changes.js';
import { ViolationsService } from './violations/violations.service.js';
import { Digest } from './worker/digest.js';
import { Health } from './worker/health.js';
import { Maintenance } from './worker/maintenance.js';
import { Retention } from './worker/retention.js';
import { Worker } from './worker/worker.js';

@Module({})
export class MonitorModule {
  static on({ settings, store, clock, log }: Foundation): DynamicModule {
    const providers = [
      { provide: DaemonConfig, useValue: settings },
      { provide: Store, useValue: store },
      { provide: Clock, useValue: clock },
      { provide: Log, useValue: log },
      ConfigService,
      Replicas,
      Scheduler,
      RunQueue,
      Outbox,
      Worker,
      Health,
      Executor,
      IncidentsService,
      LedgerChanges,
      ViolationsService,
      ProfilesService,
      Expectations,
      CatalogueService,
      DefinitionsService,
      DefinitionEditsService,
      TrialsService,
      Digest,
      Retention,
      Maintenance,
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
  await monitor.get(ConfigService).load();
  return monitor;
}
