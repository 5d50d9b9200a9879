import { Injectable } from '@nestjs/common';
import { Clock, MINUTE } from '../../support/time.js';
import { ConfigService } from '../config/config.service.js';
import { Replicas, type Difference } from '../config/replicas.js';
import { Worker } from './worker.js';

const STALL = MINUTE;

/** Whether Assay itself is doing its job. */
@Injectable()
export class Health {
  constructor(
    private readonly worker: Worker,
    private readonly configs: ConfigService,
    private readonly replicas: Replicas,
    private readonly clock: Clock,
  ) {}

  get isStalled(): boolean {
    const { lastTick } = this.worker;
    return !lastTick || this.clock.now().getTime() - lastTick.getTime() > STALL;
  }

  /** What stopped the scheduler's last round, if anything did. */
  get fault(): string | undefined {
    return this.worker.fault;
  }

  get rejection(): string | undefined {
    return this.configs.rejection;
  }

  get differences(): Difference[] {
    return this.replicas.differences;
  }
}
