import { Injectable } from '@nestjs/common';
import type { ActionDefinition } from '../../actions/action.js';
import { tryAction } from '../../actions/try-action.js';
import type { Config } from '../../definitions/config.js';
import { Outbox } from '../../events/deliveries/outbox.js';
import { Shutdown } from '../../monitor/config/shutdown.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { Worker } from '../../monitor/worker/worker.js';
import { messageOf, NotFound, UserError } from '../../support/errors.js';
import { Clock } from '../../support/time.js';
import { uuidOf } from '../shell/request.js';

const gone = (): Error => new NotFound('There is no such delivery, or it has gone through meanwhile.');

/** What people do about deliveries and actions. */
@Injectable()
export class DeliveryRequests {
  constructor(
    private readonly outbox: Outbox,
    private readonly worker: Worker,
    private readonly shutdown: Shutdown,
    private readonly clock: Clock,
  ) {}

  /** `through` names another action to send it through. */
  async replay(id: string, through: string | undefined, config: Config): Promise<void> {
    if (!(await this.outbox.replay(uuidOf(id), through ? actionOf(config, through) : undefined))) throw gone();
    this.worker.wake();
  }

  async replayAll(action?: string): Promise<number> {
    const count = await this.outbox.replayAll(action);
    this.worker.wake();
    return count;
  }

  async dismiss(id: string): Promise<void> {
    if (!(await this.outbox.dismiss(uuidOf(id)))) throw gone();
  }

  test(name: string, { config, baseUrl }: ConfigSnapshot): Promise<string> {
    const action = actionOf(config, name);
    const { signal } = this.shutdown;
    return tryAction(action, { ...config, signal }, `${baseUrl}/system/actions`, this.clock.now()).catch(
      (error: unknown) => Promise.reject(new UserError(`${name} does not work. ${messageOf(error)}`)),
    );
  }
}

function actionOf({ actions }: Config, name: string): ActionDefinition {
  const action = actions.get(name);
  if (!action) throw new NotFound(`There is no action "${name}".`);
  return action;
}
