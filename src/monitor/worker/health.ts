import { Injectable } from '@nestjs/common';
import { select } from '../../store/sql.js';
import { Store } from '../../store/store.js';
import { Clock, MINUTE } from '../../support/time.js';
import { Worker } from './worker.js';

const STALL = MINUTE;

export interface DeliveryTrouble {
  action: string;
  /** `queued` ones are being tried again. */
  state: 'queued' | 'dead' | 'unknown';
  count: number;
  error: string | null;
}

/** Whether Assay itself is doing its job. */
@Injectable()
export class Health {
  constructor(
    private readonly store: Store,
    private readonly worker: Worker,
    private readonly clock: Clock,
  ) {}

  get isStalled(): boolean {
    return this.clock.now().getTime() - (this.worker.lastTick?.getTime() ?? 0) > STALL;
  }

  /** What stopped the scheduler's last round, if anything did. */
  get fault(): string | undefined {
    return this.worker.fault;
  }

  deliveryTroubles(): Promise<DeliveryTrouble[]> {
    return select(
      this.store.db,
      `select action, replace(state, 'running', 'queued') as state, count(*), (array_agg(error order by seq) filter (where error is not null))[1] as error
       from deliveries where state in ('queued', 'running', 'dead', 'unknown') group by 1, 2
       having count(error) > 0 or min(state) = 'unknown' order by 1, 2`,
    );
  }
}
