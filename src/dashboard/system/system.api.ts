import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Who, type Visitor, Snapshot, Needs } from '../../auth/roles.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { RunRow } from '../../monitor/runs/dto.js';
import { PageOf, type Paged } from '../shell/dto.js';
import { Operation } from '../shell/operation.js';
import { DeliveryRequests } from './delivery-requests.js';
import {
  RunQuery,
  DeliveryRow,
  DeliveryQuery,
  ReplayRequest,
  SourceRow,
  TestOutcome,
  ReplayAllRequest,
  Replayed,
} from './dto.js';
import { SystemQueries } from './system.queries.js';

@Controller('api')
@ApiTags('Runs and deliveries')
export class SystemApi {
  constructor(
    private readonly system: SystemQueries,
    private readonly requests: DeliveryRequests,
  ) {}

  @Get('runs')
  @Operation('Runs, and slots that were missed or skipped.', PageOf(RunRow))
  runs(@Query() query: RunQuery, @Snapshot() { access }: ConfigSnapshot): Promise<Paged<RunRow>> {
    return this.system.runs(query, access);
  }

  @Get('deliveries')
  @Operation('What has been sent, and what has not.', PageOf(DeliveryRow))
  deliveries(
    @Query() query: DeliveryQuery,
    @Who() visitor: Visitor,
    @Snapshot() snapshot: ConfigSnapshot,
  ): Promise<Paged<DeliveryRow>> {
    return this.system.deliveries(query, visitor, snapshot);
  }

  @Post('deliveries/:id/replay')
  @Needs('steward')
  @Operation('Queues a delivery again, under the same id.')
  replay(
    @Param('id') id: string,
    @Body() { action }: ReplayRequest,
    @Snapshot() snapshot: ConfigSnapshot,
  ): Promise<void> {
    return this.requests.replay(id, action, snapshot);
  }

  @Post('deliveries/replay')
  @Needs('steward')
  @Operation('Queues all deliveries that were given up again, in their first order.', Replayed)
  async replayAll(@Body() { action }: ReplayAllRequest, @Snapshot() { access }: ConfigSnapshot): Promise<Replayed> {
    return { count: await this.requests.replayAll(action, access) };
  }

  @Post('deliveries/:id/dismiss')
  @Needs('steward')
  @Operation('Gives a delivery up for good.')
  dismiss(@Param('id') id: string, @Snapshot() { access }: ConfigSnapshot): Promise<void> {
    return this.requests.dismiss(id, access);
  }

  @Get('sources')
  @Operation('The sources, as runs have found them.', [SourceRow])
  sources(@Snapshot() snapshot: ConfigSnapshot): Promise<SourceRow[]> {
    return this.system.sources(snapshot);
  }

  @Post('actions/:name/test')
  @Needs('steward')
  @Operation('Sends a test message, or checks that another action could work.', TestOutcome)
  async test(@Param('name') name: string, @Snapshot() snapshot: ConfigSnapshot): Promise<TestOutcome> {
    return { outcome: await this.requests.test(name, snapshot) };
  }
}
