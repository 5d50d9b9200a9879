import { Module, type DynamicModule, type INestApplicationContext } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { Outbox } from '../events/deliveries/outbox.js';
import { IncidentDesk } from '../events/incidents/incidents.service.js';
import { Store } from '../store/store.js';
import { Log } from '../support/log.js';
import { Clock } from '../support/time.js';
import { Catalogue } from './catalogue.js';
import { Chores } from './chores.js';
import { DefinitionEdits } from './definition-edits.js';
import { DefinitionStore } from './definition-store.js';
import { Digest } from './digest.js';
import { Executor } from './executor.js';
import { Expectations } from './expected.js';
import type { Foundation } from './foundation.js';
import { Health } from './health.js';
import { LedgerChanges } from './ledger-changes.js';
import { LiveConfig } from './live-config.js';
import { Profiles } from './profiles.js';
import { Replicas } from './replicas.js';
import { Retention } from './retention.js';
import { Runner } from './runner.js';
import { Scheduler } from './scheduler.js';
import { Settings } from './settings.js';
import { Trials } from './trials.js';
import { Violations } from './violations.js';
import { Worker } from './worker.js';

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
