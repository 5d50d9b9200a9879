import { Body, Controller, Delete, Get, Param, Post, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Needs, Who, type Visitor } from '../../auth/roles.js';
import type { IncidentRow } from '../../events/incidents/incident.repository.js';
import { IncidentsService, type SilenceRequest } from '../../events/incidents/incidents.service.js';
import type { NamedSilence } from '../../events/incidents/silence.repository.js';
import { type Fields, textOf } from '../../support/input.js';
import { DONE, Operation, type Done } from '../shell/operation.js';
import { filterOf, idOf, paged, type Paged } from '../shell/paging.js';
import { DeliveryRequests } from '../system/delivery-requests.js';
import { SystemQueries, type DeliveryRow, type SourceRow } from '../system/system.queries.js';
import { TaskQueries } from '../tasks/tasks.queries.js';

const SILENCE = { for: '4h', reason: 'Planned migration' };

@Controller('api')
@ApiTags('Incidents and deliveries')
export class IncidentsApi {
  constructor(
    private readonly tasks: TaskQueries,
    private readonly system: SystemQueries,
    private readonly service: IncidentsService,
    private readonly requests: DeliveryRequests,
  ) {}

  @Get('incidents')
  @Operation('Incidents. The state is open (the default), closed or all.', { query: ['state', 'task'], isPaged: true })
  list(@Query() query: Fields): Promise<Paged<IncidentRow>> {
    return paged(query, (limit, offset) =>
      this.service.list({ state: filterOf(query.state), task: filterOf(query.task) }, limit, offset),
    );
  }

  @Get('incidents/:id')
  @Operation('One incident, with its timeline.')
  one(@Param('id') id: string): Promise<IncidentRow> {
    return this.service.one(idOf(id));
  }

  @Post('incidents/:id/acknowledge')
  @Needs('steward')
  @Operation('Stops its reminders.')
  acknowledge(@Param('id') id: string, @Who() { name }: Visitor): Promise<Done> {
    return this.service.acknowledge(idOf(id), name).then(() => DONE);
  }

  @Post('incidents/:id/notes')
  @Needs('steward')
  @Operation('Adds a note to its timeline.', { body: { text: 'Asked the vendor' } })
  note(@Param('id') id: string, @Body() { text }: Fields = {}, @Who() { name }: Visitor): Promise<Done> {
    return this.service.note(idOf(id), textOf(text), name).then(() => DONE);
  }

  @Post('incidents/:id/silence')
  @Needs('steward')
  @Operation('Silences its rule or source.', { body: SILENCE })
  silence(@Param('id') id: string, @Body() body: Fields = {}, @Who() { name }: Visitor): Promise<Done> {
    return this.service.silence(idOf(id), silenceOf(body), name).then(() => DONE);
  }

  @Get('silences')
  @Operation('The silences that have not ended.')
  silences(): Promise<NamedSilence[]> {
    return this.service.silencesInForce();
  }

  @Post('silences')
  @Needs('steward')
  @Operation('Silences a whole task.', { body: { task: 'orders', ...SILENCE } })
  silenceTask(@Body() body: Fields = {}, @Who() { name }: Visitor): Promise<Done> {
    return this.service.silenceTask(this.tasks.require(textOf(body.task)).id, silenceOf(body), name).then(() => DONE);
  }

  @Delete('silences/:id')
  @Needs('steward')
  @Operation('Ends a silence.')
  endSilence(@Param('id') id: string): Promise<Done> {
    return this.service.endSilence(idOf(id)).then(() => DONE);
  }

  @Get('deliveries')
  @Operation('What has been sent, and what has not.', { query: ['action', 'state'], isPaged: true })
  deliveries(@Query() query: Fields, @Who() visitor: Visitor): Promise<Paged<DeliveryRow>> {
    return this.system.deliveries(query, visitor);
  }

  @Post('deliveries/:id/replay')
  @Needs('steward')
  @Operation('Queues a delivery again, under the same id. With `action`, it goes through that one instead.', {
    body: { action: 'mail_team' },
  })
  replay(@Param('id') id: string, @Body() { action }: Fields = {}): Promise<Done> {
    return this.requests.replay(id, textOf(action)).then(() => DONE);
  }

  @Post('deliveries/:id/dismiss')
  @Needs('steward')
  @Operation('Gives a delivery up for good.')
  dismiss(@Param('id') id: string): Promise<Done> {
    return this.requests.dismiss(id).then(() => DONE);
  }

  @Get('sources')
  @Operation('The sources, as runs have found them.')
  sources(): Promise<SourceRow[]> {
    return this.system.sources();
  }

  @Post('actions/:name/test')
  @Needs('steward')
  @Operation('Sends a test message, or checks that another action could work.')
  async test(@Param('name') name: string): Promise<{ outcome: string }> {
    return { outcome: await this.requests.test(name) };
  }
}

export const silenceOf = (body: Fields): SilenceRequest => ({ for: textOf(body.for), reason: textOf(body.reason) });
