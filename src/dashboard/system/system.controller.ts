import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { Needs, Who, type Visitor } from '../../auth/roles.js';
import { ConfigService } from '../../monitor/config/config.service.js';
import { RunRepository } from '../../monitor/runs/run.repository.js';
import { Worker } from '../../monitor/worker/worker.js';
import { Store } from '../../store/store.js';
import { type Fields, textOf } from '../../support/input.js';
import { VERSION } from '../../support/version.js';
import { paged, filterOf } from '../shell/paging.js';
import { localPath, Page, Redirect } from '../shell/reply.js';
import { DeliveryRequests } from './delivery-requests.js';
import { SystemQueries } from './system.queries.js';

const page = (name: string, title: string, data: object): Page =>
  new Page(new URL(`${name}.hbs`, import.meta.url), title, data);

@Controller('system')
export class SystemController {
  constructor(
    private readonly system: SystemQueries,
    private readonly requests: DeliveryRequests,
    private readonly live: ConfigService,
    private readonly worker: Worker,
    private readonly store: Store,
    private readonly storedRuns: RunRepository,
  ) {}

  @Get()
  async runs(@Query() query: Fields): Promise<Page> {
    return page('runs', 'Runs', {
      runs: await paged(query, (limit, offset) =>
        this.storedRuns.newest({ task: filterOf(query.task), state: filterOf(query.state) }, limit, offset),
      ),
      taskNames: [...this.live.tasks.keys()],
      service: {
        version: VERSION,
        store: this.store.embedded ? 'Embedded' : 'PostgreSQL server',
        lastTick: this.worker.lastTick,
      },
    });
  }

  @Get('deliveries')
  async deliveries(@Query() query: Fields, @Who() visitor: Visitor): Promise<Page> {
    return page('deliveries', 'Deliveries', {
      deliveries: await this.system.deliveries(query, visitor),
      actionNames: [...this.live.config.actions.keys()],
    });
  }

  @Get('actions')
  async actions(): Promise<Page> {
    return page('actions', 'Sources and actions', {
      sources: await this.system.sources(),
      actions: this.system.actions(),
    });
  }

  @Post('deliveries/:id/replay')
  @Needs('steward')
  async replay(@Param('id') id: string, @Body() body: Fields = {}): Promise<Redirect> {
    const through = textOf(body.action);
    await this.requests.replay(id, through);
    return new Redirect(
      localPath(body.back, '/system/deliveries'),
      through ? `The delivery is queued for ${through}.` : 'The delivery is queued again.',
    );
  }

  @Post('deliveries/:id/dismiss')
  @Needs('steward')
  async dismiss(@Param('id') id: string, @Body() body: Fields = {}): Promise<Redirect> {
    await this.requests.dismiss(id);
    return new Redirect(
      localPath(body.back, '/system/deliveries'),
      'The delivery is dismissed, and will not be tried again.',
    );
  }

  @Post('actions/:name/test')
  @Needs('steward')
  async test(@Param('name') name: string): Promise<Redirect> {
    return new Redirect('/system/actions', await this.requests.test(name));
  }
}
