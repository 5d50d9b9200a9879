import { Controller, Get, Param, Query, Req, Res, type StreamableFile } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { Needs, type VisitorRequest } from '../../auth/roles.js';
import { UserError } from '../../support/errors.js';
import { Operation } from '../shell/operation.js';
import { ViolationQuery } from './dto.js';
import { RepairDownloads, RepairQuery } from './repair-downloads.js';

@Controller('violations')
@Needs('steward')
export class RepairController {
  constructor(private readonly downloads: RepairDownloads) {}

  /** As an export of the page, it has its faults shown there. */
  @Get('export.sql')
  script(
    @Query() { task }: ViolationQuery,
    @Query() query: RepairQuery,
    @Req() request: VisitorRequest,
    @Res({ passthrough: true }) response: Response,
  ): Promise<StreamableFile> {
    if (!task) throw new UserError('Choose a task to repair.');
    return this.downloads.script(task, query, request, response);
  }
}

@Controller('api/tasks/:task/repair')
@ApiTags('Violations')
@Needs('steward')
export class RepairApi {
  constructor(private readonly downloads: RepairDownloads) {}

  @Get()
  @Operation('The SQL script that applies the proposed values, as "assay repair" prints it.', {
    mediaType: 'application/sql',
  })
  script(
    @Param('task') task: string,
    @Query() query: RepairQuery,
    @Req() request: VisitorRequest,
    @Res({ passthrough: true }) response: Response,
  ): Promise<StreamableFile> {
    return this.downloads.script(task, query, request, response);
  }
}
