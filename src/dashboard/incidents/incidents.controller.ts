import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { Needs, Who, type Visitor } from '../../auth/roles.js';
import { IncidentsService } from '../../events/incidents/incidents.service.js';
import { ConfigService } from '../../monitor/config/config.service.js';
import { type Fields, textOf } from '../../support/input.js';
import { filterOf, idOf, paged } from '../shell/paging.js';
import { localPath, Page, Redirect } from '../shell/reply.js';
import { TaskQueries } from '../tasks/tasks.queries.js';
import { silenceOf } from './incidents.api.js';

@Controller('incidents')
export class IncidentsController {
  constructor(
    private readonly tasks: TaskQueries,
    private readonly service: IncidentsService,
    private readonly live: ConfigService,
  ) {}

  @Get()
  async list(@Query() query: Fields): Promise<Page> {
    return new Page(new URL('incidents.hbs', import.meta.url), 'Incidents', {
      incidents: await paged(query, (limit, offset) =>
        this.service.list({ state: filterOf(query.state), task: filterOf(query.task) }, limit, offset),
      ),
      silences: await this.service.silencesInForce(),
      taskNames: [...this.live.tasks.keys()],
    });
  }

  @Get(':id')
  async show(@Param('id') id: string): Promise<Page> {
    const incident = await this.service.one(idOf(id));
    return new Page(new URL('incident.hbs', import.meta.url), incident.rule ?? `Source ${incident.source}`, {
      incident,
    });
  }

  @Post('silences')
  @Needs('steward')
  async silenceTask(@Body() body: Fields = {}, @Who() { name }: Visitor): Promise<Redirect> {
    await this.service.silenceTask(this.tasks.require(textOf(body.task)).id, silenceOf(body), name);
    return new Redirect('/incidents', 'The task is silenced.');
  }

  @Post('silences/:id/end')
  @Needs('steward')
  async endSilence(@Param('id') id: string): Promise<Redirect> {
    await this.service.endSilence(idOf(id));
    return new Redirect('/incidents', 'The silence has ended. The next run tells of anything that it held back.');
  }

  @Post(':id/acknowledge')
  @Needs('steward')
  async acknowledge(@Param('id') id: string, @Body() body: Fields = {}, @Who() { name }: Visitor): Promise<Redirect> {
    await this.service.acknowledge(idOf(id), name);
    return new Redirect(localPath(body.back, `/incidents/${id}`), 'Acknowledged. No more reminders will be sent.');
  }

  @Post(':id/silence')
  @Needs('steward')
  async silence(@Param('id') id: string, @Body() body: Fields = {}, @Who() { name }: Visitor): Promise<Redirect> {
    await this.service.silence(idOf(id), { ...silenceOf(body), wholeTask: !!body.wholeTask }, name);
    return new Redirect(`/incidents/${id}`, 'Silenced.');
  }

  @Post(':id/notes')
  @Needs('steward')
  async note(@Param('id') id: string, @Body() body: Fields = {}, @Who() { name }: Visitor): Promise<Redirect> {
    await this.service.note(idOf(id), textOf(body.text), name);
    return new Redirect(`/incidents/${id}`);
  }
}
