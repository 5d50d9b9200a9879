import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Needs, Snapshot } from '../../auth/roles.js';
import { By } from '../../auth/teams/by.js';
import type { RegisteredTask } from '../../definitions/registered-task.js';
import { DefinitionEditsService } from '../../monitor/authoring/definition-edits.service.js';
import type { Author } from '../../monitor/authoring/definitions.service.js';
import { ProfilesService } from '../../monitor/authoring/profiles.service.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { NotFound } from '../../support/errors.js';
import { NamedTask } from '../shell/named-task.js';
import { Operation } from '../shell/operation.js';
import { ProfileAnswer, ProfileRequest, ProfileQuery, Accepted, SuggestionsRequest } from './dto.js';

@Controller('api/tasks/:task')
@ApiTags('Profiles')
@Needs('steward')
export class ProfilesApi {
  constructor(
    private readonly profiles: ProfilesService,

    private readonly edits: DefinitionEditsService,
  ) {}

  @Post('profiles')
  @Operation('Profiles the task, and stores the profile with the rules that it suggests.', ProfileAnswer)
  take(
    @NamedTask() registered: RegisteredTask,
    @Body() { sample }: ProfileRequest,
    @Snapshot() snapshot: ConfigSnapshot,
  ): Promise<ProfileAnswer> {
    return this.profiles.take(snapshot, registered, sample);
  }

  @Get('profile')
  @Operation('A stored profile and its suggestions; by default the latest.', ProfileAnswer)
  async one(
    @NamedTask() registered: RegisteredTask,
    @Query() { id }: ProfileQuery,
    @Snapshot() snapshot: ConfigSnapshot,
  ): Promise<ProfileAnswer> {
    const found = await this.profiles.one(snapshot, registered.task.name, id);
    if (!found) throw new NotFound('There is no such profile.');
    return found;
  }

  @Post('suggestions')
  @Operation('Accepts suggestions of the latest profile.', Accepted)
  async accept(
    @Param('task') task: string,
    @Body() { names }: SuggestionsRequest,
    @By() author: Author,
  ): Promise<Accepted> {
    return { accepted: await this.edits.acceptSuggestions(task, undefined, names, author) };
  }
}
