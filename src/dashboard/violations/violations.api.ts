import { Body, Controller, Get, Post, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Needs, Snapshot, Who, type Visitor } from '../../auth/roles.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { ViolationRow } from '../../monitor/violations/dto.js';
import { ViolationsService } from '../../monitor/violations/violations.service.js';
import { PageOf, Paged } from '../shell/dto.js';
import { Operation } from '../shell/operation.js';
import { paged } from '../shell/paging.js';
import { AcceptRequest, AssignRequest, Changed, Choice, ViolationQuery } from './dto.js';

@Controller('api/violations')
@ApiTags('Violations')
@Needs('steward')
export class ViolationsApi {
  constructor(private readonly violations: ViolationsService) {}

  @Get()
  @Operation('Rows that fail, or have failed.', PageOf(ViolationRow))
  list(@Query() query: ViolationQuery, @Snapshot() { access }: ConfigSnapshot): Promise<Paged<ViolationRow>> {
    return paged(query, (limit, offset) => this.violations.find({ ...query, within: access.own }, limit, offset));
  }

  @Post('accept')
  @Operation('Accepts rows until a date.', Changed)
  async accept(
    @Body() { chosen, reason, until }: AcceptRequest,
    @Who() { name }: Visitor,
    @Snapshot() { config, access }: ConfigSnapshot,
  ): Promise<Changed> {
    return {
      changed: await this.violations.accept({ ...chosen, within: access.own }, reason, until, name, config.timezone),
    };
  }

  @Post('withdraw')
  @Operation('Ends their acceptance.', Changed)
  async withdraw(@Body() { chosen }: Choice, @Snapshot() { access }: ConfigSnapshot): Promise<Changed> {
    return { changed: await this.violations.withdraw({ ...chosen, within: access.own }) };
  }

  @Post('assign')
  @Operation('Assigns rows to someone, or to nobody.', Changed)
  async assign(@Body() { chosen, to }: AssignRequest, @Snapshot() { access }: ConfigSnapshot): Promise<Changed> {
    return { changed: await this.violations.assign({ ...chosen, within: access.own }, to) };
  }
}
