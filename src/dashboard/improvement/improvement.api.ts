import { Controller, Get, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Snapshot } from '../../auth/roles.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { Operation } from '../shell/operation.js';
import { Improvement, ImprovementQuery } from './dto.js';
import { ImprovementQueries } from './improvement.queries.js';

@Controller('api/improvement')
@ApiTags('Tasks')
export class ImprovementApi {
  constructor(private readonly improvement: ImprovementQueries) {}

  @Get()
  @Operation('Scores in two periods, and what has moved.', Improvement)
  report(@Query() query: ImprovementQuery, @Snapshot() snapshot: ConfigSnapshot): Promise<Improvement> {
    return this.improvement.report(query, snapshot);
  }
}
