import { Body, Controller, Delete, Get, Param, Post, Query, Req } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Needs, Snapshot, Who, type Visitor, type VisitorRequest } from '../../auth/roles.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { ClustersService } from '../../monitor/violations/clusters.service.js';
import { DistinctionRepository } from '../../monitor/violations/distinction.repository.js';
import { Cluster, DistinctionRow } from '../../monitor/violations/dto.js';
import { PageOf, type Paged } from '../shell/dto.js';
import { Operation } from '../shell/operation.js';
import { paged } from '../shell/paging.js';
import { idOf } from '../shell/request.js';
import { DistinctionQuery, Split } from './dto.js';

@Controller('api/violations')
@ApiTags('Violations')
@Needs('steward')
export class ClustersApi {
  constructor(
    private readonly clusters: ClustersService,
    private readonly distinctions: DistinctionRepository,
  ) {}

  @Get('clusters/:id')
  @Operation('The rows that are taken for the same thing as the violation with this id.', Cluster)
  cluster(@Param('id') id: string, @Snapshot() { access }: ConfigSnapshot): Promise<Cluster> {
    return this.clusters.of(idOf(id), access.own);
  }

  @Post('clusters/:id')
  @Operation('Says that some of those rows are not the same, for all later runs.')
  async tellApart(
    @Param('id') id: string,
    @Body() split: Split,
    @Who() { name }: Visitor,
    @Req() request: VisitorRequest,
  ): Promise<void> {
    const cluster = await this.clusters.of(idOf(id), request.snapshot.access.own);
    await this.clusters.tellApart(cluster, split, name);
    request.audited = { task: cluster.task, rule: cluster.rule };
  }

  @Get('distinctions')
  @Operation('What has been said to be not the same.', PageOf(DistinctionRow))
  verdicts(@Query() query: DistinctionQuery, @Snapshot() { access }: ConfigSnapshot): Promise<Paged<DistinctionRow>> {
    return paged(query, (limit, offset) => this.distinctions.search({ ...query, within: access.own }, limit, offset));
  }

  @Delete('distinctions/:id')
  @Operation('Takes one of those back.')
  undo(@Param('id') id: string, @Snapshot() { access }: ConfigSnapshot): Promise<void> {
    return this.clusters.withdraw(idOf(id), access.own);
  }
}
