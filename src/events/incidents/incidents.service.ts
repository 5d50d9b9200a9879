import { Injectable } from '@nestjs/common';
import type { Db } from '../../store/sql.js';
import { Store } from '../../store/store.js';
import { NotFound, UserError } from '../../support/errors.js';
import { Clock, DAY, DURATION, milliseconds } from '../../support/time.js';
import type { IncidentWithTimeline, IncidentRow, NamedSilence } from './dto.js';
import type { Silence, Incident } from './entities.js';
import { IncidentEntryRepository } from './incident-entry.repository.js';
import { IncidentRepository, type IncidentScope } from './incident.repository.js';
import { SilenceRepository } from './silence.repository.js';

const LONGEST_SILENCE = 366 * DAY;

export interface SilenceTerms {
  /** A duration, such as 3d. */
  for: string;
  reason: string;
}

/** What people do about incidents. */
@Injectable()
export class IncidentsService {
  constructor(
    private readonly store: Store,
    private readonly incidents: IncidentRepository,
    private readonly entries: IncidentEntryRepository,
    private readonly silences: SilenceRepository,
    private readonly clock: Clock,
  ) {}

  async one(id: number): Promise<IncidentWithTimeline> {
    const [incident] = await this.incidents.search({ id, now: this.clock.now() });
    if (!incident) throw new NotFound('There is no such incident.');
    return { ...incident, timeline: await this.entries.timelineOf(id) };
  }

  /** `state` is open, closed or all. */
  list(state: string | undefined, scope: IncidentScope, limit: number, offset: number): Promise<IncidentRow[]> {
    const isOpen = state === 'all' ? undefined : state !== 'closed';
    return this.incidents.search({ ...scope, isOpen, limit, offset, now: this.clock.now() });
  }

  silencesInForce(): Promise<NamedSilence[]> {
    return this.silences.inForce(this.clock.now());
  }

  acknowledge(id: number, author: string): Promise<void> {
    return this.onIncident(id, author, 'acknowledged', async (db) => {
      await new IncidentRepository(db).update(id, { acknowledgedBy: author });
      return 'No more reminders will be sent';
    });
  }

  note(id: number, text: string, author: string): Promise<void> {
    return this.onIncident(id, author, 'note', async () => text);
  }

  /** Silences the incident's rule or source, so that it stays quiet even if it resolves and fails again. */
  silence(id: number, request: SilenceTerms & { wholeTask?: boolean }, author: string): Promise<void> {
    return this.onIncident(id, author, 'silenced', async (db, { checkId, source }) => {
      const silences = new SilenceRepository(db);
      const taskId = request.wholeTask && checkId ? await silences.taskIdOf(checkId) : undefined;
      await silences.insert({ ...(taskId ? { taskId } : { checkId, source }), ...this.termsOf(request), author });
      return `For ${request.for}${taskId ? ', with the whole task' : ''}: ${request.reason}`;
    });
  }

  /** For planned work, before anything has failed. */
  async silenceTask(taskId: number, request: SilenceTerms, author: string): Promise<void> {
    await this.silences.insert({ taskId, ...this.termsOf(request), author });
  }

  async endSilence(id: number): Promise<void> {
    if (!(await this.silences.delete(id)).affected) throw new NotFound('There is no such silence.');
  }

  private termsOf(request: SilenceTerms): Pick<Silence, 'until' | 'reason'> {
    const length = DURATION.test(request.for) ? milliseconds(request.for) : 0;
    if (!length || length > LONGEST_SILENCE)
      throw new UserError('A silence lasts for a duration such as 4h or 7d, and at most a year.');
    return { until: new Date(this.clock.now().getTime() + length), reason: request.reason };
  }

  private onIncident(
    id: number,
    author: string,
    kind: string,
    act: (db: Db, incident: Incident) => Promise<string>,
  ): Promise<void> {
    return this.store.transaction(async (db) => {
      const [incident] = await new IncidentRepository(db).lockByIds([id]);
      if (!incident?.openedAt) throw new NotFound('There is no such incident.');
      const text = await act(db, incident);
      await new IncidentEntryRepository(db).insert({ incidentId: id, at: this.clock.now(), kind, author, text });
    });
  }
}
