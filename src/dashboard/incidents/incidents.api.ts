import { Body, Controller, Delete, Get, Param, Post, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Needs, Snapshot, Who, type Visitor } from '../../auth/roles.js';
import { IncidentRow, IncidentWithTimeline, NamedSilence } from '../../events/incidents/dto.js';
import { IncidentsService } from '../../events/incidents/incidents.service.js';
import { type ConfigSnapshot, requireTask } from '../../monitor/config/snapshot.js';
import { PageOf, Paged } from '../shell/dto.js';
import { Operation } from '../shell/operation.js';
import { paged } from '../shell/paging.js';
import { idOf } from '../shell/request.js';
import { incidentScope } from '../tasks/chosen.js';
import { AcknowledgeRequest, IncidentQuery, NoteRequest, SilenceRequest, TaskSilenceRequest } from './dto.js';

@Controller('api')
@ApiTags('Incidents')
export class IncidentsApi {
  constructor(private readonly service: IncidentsService) {}

  @Get('incidents')
  @Operation('Incidents, the open and the worst first.', PageOf(IncidentRow))
  list(@Query() query: IncidentQuery, @Snapshot() snapshot: ConfigSnapshot): Promise<Paged<IncidentRow>> {
    return paged(query, (limit, offset) =>
      this.service.list(query.state, incidentScope(snapshot, query), limit, offset),
    );
  }

  @Get('incidents/:id')
  @Operation('One incident, with its timeline.', IncidentWithTimeline)
  one(@Param('id') id: string, @Snapshot() { access }: ConfigSnapshot): Promise<IncidentWithTimeline> {
    return this.service.one(idOf(id), access);
  }

  @Post('incidents/:id/acknowledge')
  @Needs('steward')
  @Operation('Stops its reminders.')
  acknowledge(
    @Param('id') id: string,
    @Body() { text }: AcknowledgeRequest,
    @Who() { name }: Visitor,
    @Snapshot() { access }: ConfigSnapshot,
  ): Promise<void> {
    return this.service.acknowledge(idOf(id), name, access, text);
  }

  @Post('incidents/:id/notes')
  @Needs('steward')
  @Operation('Adds a note to its timeline.')
  note(
    @Param('id') id: string,
    @Body() { text }: NoteRequest,
    @Who() { name }: Visitor,
    @Snapshot() { access }: ConfigSnapshot,
  ): Promise<void> {
    return this.service.note(idOf(id), text, name, access);
  }

  @Post('incidents/:id/silence')
  @Needs('steward')
  @Operation('Silences its rule or source.')
  silence(
    @Param('id') id: string,
    @Snapshot() { config, access }: ConfigSnapshot,
    @Body() body: SilenceRequest,
    @Who() { name }: Visitor,
  ): Promise<void> {
    return this.service.silence(idOf(id), { ...body, zone: config.timezone }, name, access);
  }

  @Get('silences')
  @Operation('The silences that have not ended.', [NamedSilence])
  silences(@Snapshot() { access }: ConfigSnapshot): Promise<NamedSilence[]> {
    return this.service.silencesInForce(access);
  }

  @Post('silences')
  @Needs('steward')
  @Operation('Silences a whole task.')
  silenceTask(
    @Body() body: TaskSilenceRequest,
    @Who() { name }: Visitor,
    @Snapshot() snapshot: ConfigSnapshot,
  ): Promise<void> {
    return this.service.silenceTask(
      requireTask(snapshot, body.task).id,
      { ...body, zone: snapshot.config.timezone },
      name,
      snapshot.access,
    );
  }

  @Delete('silences/:id')
  @Needs('steward')
  @Operation('Ends a silence.')
  endSilence(@Param('id') id: string, @Who() { name }: Visitor, @Snapshot() { access }: ConfigSnapshot): Promise<void> {
    return this.service.endSilence(idOf(id), name, access);
  }
}
