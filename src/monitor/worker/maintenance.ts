import { Injectable } from '@nestjs/common';
import { withDeadline } from '../../actions/deadline.js';
import type { RootOptions } from '../../definitions/options.js';
import { Store } from '../../store/store.js';
import { messageOf } from '../../support/errors.js';
import { call } from '../../support/http.js';
import { Log } from '../../support/log.js';
import { Clock, HOUR, milliseconds, MINUTE, SECOND } from '../../support/time.js';
import { CatalogueService } from '../authoring/catalogue.service.js';
import { ConfigService } from '../config/config.service.js';
import { Shutdown } from '../config/shutdown.js';
import { LedgerChanges } from '../violations/ledger-changes.js';
import { Digest } from './digest.js';
import { Retention } from './retention.js';

interface Job {
  name: string;
  every(): number;
  do(): Promise<unknown>;
  startedAt?: number;
  running?: Promise<unknown>;
}

/** The regular work beside the schedule. Each job goes on by itself, so that a slow one holds up no run. */
@Injectable()
export class Maintenance {
  private readonly jobs: Job[];

  constructor(
    store: Store,
    configs: ConfigService,
    digest: Digest,
    retention: Retention,
    ledgers: LedgerChanges,
    catalogue: CatalogueService,
    shutdown: Shutdown,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {
    const heartbeat = (): RootOptions['heartbeat'] => configs.current.config.root.heartbeat;
    this.jobs = [
      { name: 'look for a new config', every: () => 0, do: () => configs.reloadIfChanged() },
      { name: 'compare with other replicas', every: () => 5 * SECOND, do: () => configs.clearUpAfterOthers() },
      { name: 'post the digest', every: () => SECOND, do: () => digest.postIfDue() },
      {
        name: 'call the heartbeat',
        every: () => milliseconds(heartbeat()?.every ?? '1s'),
        async do() {
          const url = heartbeat()?.url;
          if (url) await withDeadline('15s', shutdown.signal, (signal) => call(url, { signal }));
        },
      },
      { name: 'bring the ledger up to date', every: () => MINUTE, do: () => ledgers.catchUp() },
      { name: 'thin old results', every: () => HOUR, do: () => retention.thin() },
      { name: 'list the tables', every: () => 6 * HOUR, do: () => catalogue.askForTables() },
      { name: 'tidy the store', every: () => 10 * MINUTE, do: () => store.tidy() },
    ];
  }

  /** Called after each good round of the scheduler, which is what makes the heartbeat mean something. */
  startDue(): void {
    const now = this.clock.now().getTime();
    for (const job of this.jobs) {
      // Ticks do not come exactly a second apart.
      if (job.running || Math.abs(now - (job.startedAt ?? -Infinity)) < job.every() - SECOND / 2) continue;
      job.startedAt = now;
      job.running = job
        .do()
        .catch((error: unknown) => this.log.warn(`Could not ${job.name}`, { error: messageOf(error) }))
        .finally(() => (job.running = undefined));
    }
  }

  async settled(): Promise<void> {
    await Promise.all(this.jobs.map(({ running }) => running));
  }
}
