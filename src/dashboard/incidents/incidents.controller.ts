import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { isJob } from '../../actions/action.js';
import { Needs, Snapshot, Who, type Visitor } from '../../auth/roles.js';
import { aboutRule, type Config } from '../../definitions/config.js';
import type { IncidentWithTimeline } from '../../events/incidents/dto.js';
import { IncidentsService } from '../../events/incidents/incidents.service.js';
import { isWhollyOwn } from '../../events/incidents/sight.js';
import { type ConfigSnapshot, requireTask } from '../../monitor/config/snapshot.js';
import { distinctBy } from '../../support/collections.js';
import { firstSentence } from '../../support/wording.js';
import { BackForm } from '../shell/dto.js';
import { paged } from '../shell/paging.js';
import { Page, Redirect } from '../shell/reply.js';
import { idOf } from '../shell/request.js';
import { incidentScope, choicesOf } from '../tasks/chosen.js';
import { LineageQueries } from '../tasks/lineage.queries.js';
import { AcknowledgeRequest, IncidentQuery, NoteRequest, SilenceForm, TaskSilenceRequest } from './dto.js';
import { IncidentEvidence } from './evidence.queries.js';
import { RecentChanges } from './recent-changes.queries.js';

@Controller('incidents')
export class IncidentsController {
  constructor(
    private readonly service: IncidentsService,
    private readonly evidence: IncidentEvidence,
    private readonly changes: RecentChanges,
    private readonly lineage: LineageQueries,
  ) {}

  @Get()
  async list(@Query() query: IncidentQuery, @Snapshot() snapshot: ConfigSnapshot): Promise<Page> {
    const { access } = snapshot;
    const own = await this.service.ownSilences(access);
    return new Page(new URL('incidents.hbs', import.meta.url), 'Incidents', {
      incidents: await paged(query, (limit, offset) =>
        this.service.list(query.state, incidentScope(snapshot, query), limit, offset),
      ),
      silences: (await this.service.silencesInForce(access)).map((one) => ({ ...one, isOwn: own.includes(one.id) })),
      ownTasks: [...snapshot.tasks].flatMap(([name, { id }]) => (isWhollyOwn(id, access) ? name : [])),
      taskNames: [...snapshot.tasks.keys()],
      ...choicesOf(snapshot),
    });
  }

  @Get(':id')
  async show(@Param('id') id: string, @Snapshot() snapshot: ConfigSnapshot, @Who() visitor: Visitor): Promise<Page> {
    const incident = await this.service.one(idOf(id), snapshot.access);
    const { checkId, joinedTo, joined, message } = incident;
    const [{ config }, registered] = [snapshot, snapshot.tasks.get(String(incident.task))];
    const task = registered?.task;
    const finding = firstSentence(message);
    return new Page(new URL('incident.hbs', import.meta.url), finding, {
      ...(checkId && (await this.evidence.of(incident, checkId, snapshot, visitor))),
      incident,
      advice: message.slice(finding.length + 1),
      root: joinedTo && (await this.service.find(joinedTo, snapshot.access)),
      alike: joined.filter((other) => other.task === incident.task),
      affected: joined.filter((other) => other.task !== incident.task),
      downstream: task && !incident.closedAt && (await this.lineage.side(task.name, 'downstream', snapshot)),
      changes: registered && (await this.changes.before(incident, registered, snapshot)),
      told: hearingOf(incident, config),
      isWhollyOwn: !!registered && isWhollyOwn(registered.id, snapshot.access),
      timeline: incident.timeline.map((entry) => ({
        ...entry,
        isJob: isJob(config.actions.get(String(entry.deliveries?.[0]?.action))),
      })),
      ...(task && aboutRule(task, incident.rule)),
    });
  }

  @Post('silences')
  @Needs('steward')
  async silenceTask(
    @Body() body: TaskSilenceRequest,
    @Who() { name }: Visitor,
    @Snapshot() snapshot: ConfigSnapshot,
  ): Promise<Redirect> {
    await this.service.silenceTask(
      requireTask(snapshot, body.task).id,
      { ...body, zone: snapshot.config.timezone },
      name,
      snapshot.access,
    );
    return new Redirect('/incidents', 'The task is silenced.');
  }

  @Post('silences/:id/end')
  @Needs('steward')
  async endSilence(
    @Param('id') id: string,
    @Who() { name }: Visitor,
    @Snapshot() { access }: ConfigSnapshot,
  ): Promise<Redirect> {
    await this.service.endSilence(idOf(id), name, access);
    return new Redirect('/incidents', 'The silence has ended. The next run tells of anything that it held back.');
  }

  @Post(':id/acknowledge')
  @Needs('steward')
  async acknowledge(
    @Param('id') id: string,
    @Body() { text }: AcknowledgeRequest,
    @Body() { back }: BackForm,
    @Who() { name }: Visitor,
    @Snapshot() { access }: ConfigSnapshot,
  ): Promise<Redirect> {
    await this.service.acknowledge(idOf(id), name, access, text);
    return new Redirect(back ?? `/incidents/${id}`, 'Acknowledged. No more reminders will be sent.');
  }

  @Post(':id/silence')
  @Needs('steward')
  async silence(
    @Param('id') id: string,

    @Body() body: SilenceForm,
    @Who() { name }: Visitor,
    @Snapshot() { config, access }: ConfigSnapshot,
  ): Promise<Redirect> {
    await this.service.silence(idOf(id), { ...body, zone: config.timezone }, name, access);
    return new Redirect(`/incidents/${id}`, 'Silenced.');
  }

  @Post(':id/notes')
  @Needs('steward')
  async note(
    @Param('id') id: string,
    @Body() { text }: NoteRequest,
    @Who() { name }: Visitor,
    @Snapshot() { access }: ConfigSnapshot,
  ): Promise<Redirect> {
    await this.service.note(idOf(id), text, name, access);
    return new Redirect(`/incidents/${id}`);
  }
}

/** What has become of the last message to each action, and to each recipient who got it apart. */
function hearingOf({ timeline, told }: IncidentWithTimeline, { actions }: Config): object[] {
  const last = distinctBy(
    timeline.flatMap(({ deliveries }) => deliveries ?? []),
    ({ action, recipient }) => `${action} ${recipient}`,
  );
  // Those that went through are dropped after a while.
  const older = told
    .filter((name) => !last.some(({ action }) => action === name))
    .map((action) => ({ action, state: 'sent' }));
  return [...last, ...older].map((one) => ({ ...one, isJob: isJob(actions.get(one.action)) }));
}
