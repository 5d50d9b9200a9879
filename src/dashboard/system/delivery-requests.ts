import { Injectable } from '@nestjs/common';
import type { ActionDefinition } from '../../actions/action.js';
import { tryAction } from '../../actions/try-action.js';
import { DeliveryRepository } from '../../events/deliveries/delivery.repository.js';
import { Outbox } from '../../events/deliveries/outbox.js';
import { OtherTeams } from '../../events/incidents/sight.js';
import { Access } from '../../monitor/config/access/access.js';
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
    private readonly deliveries: DeliveryRepository,
    private readonly worker: Worker,
    private readonly shutdown: Shutdown,
    private readonly clock: Clock,
  ) {}

  /** `through` names another action to send it through. */
  async replay(id: string, through: string | undefined, snapshot: ConfigSnapshot): Promise<void> {
    const action = through ? actionOf(snapshot, through) : undefined;
    if (!(await this.outbox.replay(await this.own(id, snapshot.access), action))) throw gone();
    this.worker.wake();
  }

  async replayAll(action: string | undefined, { own }: Access): Promise<number> {
    const count = await this.outbox.replayAll(action, own);
    this.worker.wake();
    return count;
  }

  async dismiss(id: string, access: Access): Promise<void> {
    if (!(await this.outbox.dismiss(await this.own(id, access)))) throw gone();
  }

  test(name: string, snapshot: ConfigSnapshot): Promise<string> {
    const [{ config, baseUrl }, action] = [snapshot, actionOf(snapshot, name)];
    const { signal } = this.shutdown;
    return tryAction(action, { ...config, signal }, `${baseUrl}/system/actions`, this.clock.now()).catch(
      (error: unknown) => Promise.reject(new UserError(`${name} does not work. ${messageOf(error)}`)),
    );
  }

  private async own(id: string, { seen, own }: Access): Promise<string> {
    const ids = [uuidOf(id)];
    if (!(await this.deliveries.idsWithin({ ids }, seen)).length) throw gone();
    if (!(await this.deliveries.idsWithin({ ids }, own)).length) throw new OtherTeams();
    return id;
  }
}

function actionOf({ config, access }: ConfigSnapshot, name: string): ActionDefinition {
  const action = config.actions.get(name);
  if (!action) throw new NotFound(`There is no action "${name}".`);
  if (access.ofAction(name) !== 'full') throw new OtherTeams();
  return action;
}
