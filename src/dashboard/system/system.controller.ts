import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { Needs, Snapshot, Who, type Visitor } from '../../auth/roles.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { Worker } from '../../monitor/worker/worker.js';
import { Store } from '../../store/store.js';
import { Conflict } from '../../support/errors.js';
import { VERSION } from '../../support/version.js';
import { plural } from '../../support/wording.js';
import { BackForm } from '../shell/dto.js';
import { Page, Redirect } from '../shell/reply.js';
import { DeliveryRequests } from './delivery-requests.js';
import { RunQuery, DeliveryQuery, ReplayRequest, ReplayAllForm } from './dto.js';
import { SystemQueries } from './system.queries.js';

const page = (name: string, title: string, data: object): Page =>
  new Page(new URL(`${name}.hbs`, import.meta.url), title, data);

@Controller('system')
export class SystemController {
  constructor(
    private readonly system: SystemQueries,
    private readonly requests: DeliveryRequests,
    private readonly worker: Worker,
    private readonly store: Store,
  ) {}

  @Get()
  async runs(@Query() query: RunQuery, @Snapshot() { config, access }: ConfigSnapshot): Promise<Page> {
    return page('runs', 'Runs', {
      runs: await this.system.runs(query, access),
      taskNames: [...config.tasks.keys()],
      service: {
        version: VERSION,
        store: this.store.embedded ? 'Embedded' : 'PostgreSQL server',
        lastTick: this.worker.lastTick,
      },
    });
  }

  @Get('deliveries')
  async deliveries(
    @Query() query: DeliveryQuery,
    @Who() visitor: Visitor,
    @Snapshot() snapshot: ConfigSnapshot,
  ): Promise<Page> {
    return page('deliveries', 'Deliveries', {
      deliveries: await this.system.deliveries(query, visitor, snapshot),
      givenUp: await this.system.givenUp(query.action, snapshot.access),
      actionNames: [...snapshot.config.actions.keys()],
    });
  }

  @Get('actions')
  async actions(@Snapshot() snapshot: ConfigSnapshot): Promise<Page> {
    return page('actions', 'Sources and actions', {
      sources: await this.system.sources(snapshot),
      actions: this.system.actions(snapshot),
    });
  }

  @Post('deliveries/:id/replay')
  @Needs('steward')
  async replay(
    @Param('id') id: string,
    @Body() { action: through }: ReplayRequest,
    @Body() { back }: BackForm,
    @Snapshot() snapshot: ConfigSnapshot,
  ): Promise<Redirect> {
    await this.requests.replay(id, through, snapshot);
    return new Redirect(
      back ?? '/system/deliveries',
      through ? `The delivery is queued for ${through}.` : 'The delivery is queued again.',
    );
  }

  @Post('deliveries/replay')
  @Needs('steward')
  async replayAll(
    @Body() { action, seen }: ReplayAllForm,
    @Body() { back }: BackForm,
    @Snapshot() { access }: ConfigSnapshot,
  ): Promise<Redirect> {
    if (seen && seen !== (await this.system.givenUp(action, access)).digest)
      throw new Conflict('The list has changed since you opened it, so nothing was replayed. This is how it is now.');
    const count = await this.requests.replayAll(action, access);
    return new Redirect(
      back ?? '/system/deliveries',
      `Queued ${plural(count, 'delivery', 'deliveries')} again. What is no longer true is left out.`,
    );
  }

  @Post('deliveries/:id/dismiss')
  @Needs('steward')
  async dismiss(
    @Param('id') id: string,
    @Body() { back }: BackForm,
    @Snapshot() { access }: ConfigSnapshot,
  ): Promise<Redirect> {
    await this.requests.dismiss(id, access);
    return new Redirect(back ?? '/system/deliveries', 'The delivery is dismissed, and will not be tried again.');
  }

  @Post('actions/:name/test')
  @Needs('steward')
  async test(@Param('name') name: string, @Snapshot() snapshot: ConfigSnapshot): Promise<Redirect> {
    return new Redirect('/system/actions', await this.requests.test(name, snapshot));
  }
}
