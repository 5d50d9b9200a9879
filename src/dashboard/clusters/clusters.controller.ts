import { Body, Controller, Get, Param, Post, Query, Req } from '@nestjs/common';
import { Needs, Snapshot, Who, type Visitor, type VisitorRequest } from '../../auth/roles.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { ClustersService } from '../../monitor/violations/clusters.service.js';
import { DistinctionRepository } from '../../monitor/violations/distinction.repository.js';
import { BackForm } from '../shell/dto.js';
import { paged } from '../shell/paging.js';
import { Page, Redirect } from '../shell/reply.js';
import { idOf } from '../shell/request.js';
import { DistinctionQuery, Split } from './dto.js';
import { sideBySide } from './side-by-side.js';

const MOST_VERDICTS_SHOWN = 20;

@Controller('violations')
@Needs('steward')
export class ClustersController {
  constructor(
    private readonly clusters: ClustersService,
    private readonly distinctions: DistinctionRepository,
  ) {}

  @Get('clusters/:id')
  async cluster(@Param('id') id: string, @Snapshot() { access: { own } }: ConfigSnapshot): Promise<Page> {
    const cluster = await this.clusters.of(idOf(id), own);
    const ids = cluster.rows.map((row) => row.id);
    return new Page(new URL('cluster.hbs', import.meta.url), 'Are these the same?', {
      ...cluster,
      ...sideBySide(cluster.rows),
      id,
      group: cluster.rows[0]?.group,
      isPair: ids.length === 2,
      distinctions: await this.distinctions.search({ within: own }, MOST_VERDICTS_SHOWN, 0, ids),
    });
  }

  @Post('clusters/:id')
  async tellApart(
    @Param('id') id: string,
    @Body() split: Split,
    @Who() { name }: Visitor,
    @Req() request: VisitorRequest,
  ): Promise<Redirect> {
    const cluster = await this.clusters.of(idOf(id), request.snapshot.access.own);
    await this.clusters.tellApart(cluster, split, name);
    request.audited = { task: cluster.task, rule: cluster.rule };
    const notice = 'From the next run on, those rows are kept apart.';
    return new Redirect(
      `/violations/clusters/${cluster.next ?? id}`,
      cluster.next ? `${notice} This is the next cluster.` : notice,
    );
  }

  @Get('distinctions')
  async verdicts(@Query() query: DistinctionQuery, @Snapshot() { access }: ConfigSnapshot): Promise<Page> {
    const filter = { ...query, within: access.own };
    return new Page(new URL('distinctions.hbs', import.meta.url), 'Not the same', {
      distinctions: await paged(query, (limit, offset) => this.distinctions.search(filter, limit, offset)),
    });
  }

  @Post('distinctions/:id/undo')
  async undo(
    @Param('id') id: string,
    @Body() { back = '/violations/distinctions' }: BackForm,
    @Snapshot() { access }: ConfigSnapshot,
  ): Promise<Redirect> {
    await this.clusters.withdraw(idOf(id), access.own);
    return new Redirect(back, 'Those rows may be matched again from the next run.');
  }
}
