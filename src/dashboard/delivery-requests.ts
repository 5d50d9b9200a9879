import { Injectable, NotFoundException } from '@nestjs/common';
import { Outbox } from '../events/outbox.js';
import { tryAction } from '../events/try-action.js';
import { LiveConfig } from '../monitor/live-config.js';
import { Worker } from '../monitor/worker.js';
import { messageOf, UserError } from '../support/errors.js';
import { Clock } from '../support/time.js';
import { uuidOf } from './queries/paging.js';

const gone = (): Error => new NotFoundException('There is no such delivery, or it has gone through meanwhile.');

/** What people do about deliveries and actions. */
@Injectable()
export class DeliveryRequests {
  constructor(
    private readonly outbox: Outbox,
    private readonly worker: Worker,
    private readonly live: LiveConfig,
    private readonly clock: Clock,
  ) {}

  async replay(id: string): Promise<void> {
    if (!(await this.outbox.replay(uuidOf(id)))) throw gone();
    this.worker.wake();
  }

  async dismiss(id: string): Promise<void> {
    if (!(await this.outbox.dismiss(uuidOf(id)))) throw gone();
  }

  test(name: string): Promise<string> {
    const { config, baseUrl } = this.live;
    const action = config.actions.get(name);
    if (!action) throw new NotFoundException(`There is no action "${name}".`);
    return tryAction(action, config, `${baseUrl}/system/actions`, this.clock.now()).catch((error: unknown) =>
      Promise.reject(new UserError(`${name} does not work. ${messageOf(error)}`)),
    );
  }
}
