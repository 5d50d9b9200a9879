import { Body, Controller, HttpCode, Param, Post } from '@nestjs/common';
import { ApiOperation, ApiTags } from '@nestjs/swagger';
import type { RunReport } from '../../engine/result.js';
import { Profiles, type StoredProfile } from '../../monitor/profiles.js';
import { idOf } from '../queries/paging.js';
import { Needs } from '../access/roles.js';
import { TaskQueries } from '../queries/tasks.js';
import { RunRequests } from '../run-requests.js';
import { textOf, type Fields } from '../reply.js';

@Controller('api/tasks')
@ApiTags('Tasks')
export class TasksApi {
  constructor(
    private readonly tasks: TaskQueries,
    private readonly runs: RunRequests,
    private readonly profiles: Profiles,
  ) {}

  @Post(':task/profiles')
  @Needs('steward')
  @ApiOperation({ summary: 'Profiles the task, and stores the profile with the rules that it suggests.' })
  profile(@Param('task') name: string, @Body() { sample }: Fields = {}): Promise<StoredProfile> {
    this.tasks.require(name);
    return this.profiles.take(name, sample ? idOf(sample) : undefined);
  }

  @Post(':task/run')
  @Needs('steward')
  @HttpCode(200)
  @ApiOperation({ summary: 'Runs a task, records it and fires its events. Answers when the run is over.' })
  async run(@Param('task') name: string, @Body() { from, to }: Fields = {}): Promise<{ runs: RunReport[] }> {
    this.tasks.require(name);
    return { runs: await this.runs.run(name, from || to ? { from: textOf(from), to: textOf(to) } : undefined) };
  }
}
