import { Injectable } from '@nestjs/common';
import { DateTime } from 'luxon';
import { parseTime } from '../../fields/field-sql.js';
import type { Db } from '../../store/sql.js';
import { Store } from '../../store/store.js';
import { distinct } from '../../support/collections.js';
import { InvalidInput, NotFound } from '../../support/errors.js';
import { Clock, DAY, DURATION, milliseconds } from '../../support/time.js';
import type { IncidentWithTimeline, IncidentRow, NamedSilence } from './dto.js';
import type { Silence, Incident } from './entities.js';
import { IncidentEntryRepository } from './incident-entry.repository.js';
import { IncidentRepository, type IncidentScope } from './incident.repository.js';
import { SilenceRepository } from './silence.repository.js';

const MOST_JOINED = 500;
const LONGEST_SILENCE = 366 * DAY;

export interface SilenceTerms {
  /** A duration, such as 3d. */
  for?: string;
  /** A time, in place of that. */
  until?: string;
  /** The zone of that time, if it names none. */
  zone: string;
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

  async find(id: number): Promise<IncidentRow | undefined> {
    return (await this.incidents.search({ id, now: this.clock.now() }))[0];
  }

  async one(id: number): Promise<IncidentWithTimeline> {
    const incident = await this.find(id);
    if (!incident) throw new NotFound('There is no such incident.');
    const joined = await this.incidents.search({ joinedTo: id, now: this.clock.now(), limit: MOST_JOINED });
    return { ...incident, joined, timeline: await this.entries.timelineOf(id) };
  }

  /** `state` is open, closed or all. */
  list(state: string | undefined, scope: IncidentScope, limit: number, offset: number): Promise<IncidentRow[]> {
    const isOpen = state === 'all' ? undefined : state !== 'closed';
    return this.incidents.search({ ...scope, isOpen, limit, offset, now: this.clock.now() });
  }

  silencesInForce(): Promise<NamedSilence[]> {
    return this.silences.inForce(this.clock.now());
  }

  /** Whoever was first stays named, and the timeline has them all. */
  async acknowledge(id: number, author: string, note?: string): Promise<void> {
    if (note) await this.note(id, note, author);
    await this.onIncident(id, author, 'acknowledged', async (db) => {
      await new IncidentRepository(db).acknowledge(id, author);
      return 'No more reminders will be sent';
    });
  }

  note(id: number, text: string, author: string): Promise<void> {
    return this.onIncident(id, author, 'note', async () => text);
  }

  /** Silences the incident's rule or source, so that it stays quiet even if it resolves and fails again. */
  silence(id: number, request: SilenceTerms & { wholeTask?: boolean }, author: string): Promise<void> {
    return this.store.transaction(async (db) => {
      const { checkId, source } = await locked(db, id);
      const taskId = request.wholeTask && checkId ? await new SilenceRepository(db).taskIdOf(checkId) : undefined;
      await this.addSilence(db, taskId ? { taskId } : { checkId, source }, request, author, id);
    });
  }

  /** For planned work, before anything has failed. */
  silenceTask(taskId: number, request: SilenceTerms, author: string): Promise<void> {
    return this.store.transaction((db) => this.addSilence(db, { taskId }, request, author));
  }

  endSilence(id: number, author: string): Promise<void> {
    return this.store.transaction(async (db) => {
      const silences = new SilenceRepository(db);
      await this.noteOnAll(db, await silences.incidentsUnder(id), 'unsilenced', author, 'The silence was ended early');
      if (!(await silences.delete(id)).affected) throw new NotFound('There is no such silence.');
    });
  }

  private async addSilence(
    db: Db,
    scope: Partial<Silence>,
    terms: SilenceTerms,
    author: string,
    incidentId?: number,
  ): Promise<void> {
    const [silences, until] = [new SilenceRepository(db), endOf(terms, this.clock.now())];
    const { id } = await silences.save({ ...scope, until: until.toJSDate(), reason: terms.reason, author });
    const text = `Until ${until.setLocale('en-GB').toFormat('d LLL yyyy, HH:mm ZZZZ')}${scope.taskId ? ', with the whole task' : ''}: ${terms.reason}`;
    await this.noteOnAll(
      db,
      distinct([...(await silences.incidentsUnder(id)), ...(incidentId ? [incidentId] : [])]),
      'silenced',
      author,
      text,
    );
  }

  private noteOnAll(db: Db, ids: number[], kind: string, author: string, text: string): Promise<void> {
    const at = this.clock.now();
    return new IncidentEntryRepository(db).insertAll(ids.map((incidentId) => ({ incidentId, at, kind, author, text })));
  }

  private onIncident(id: number, author: string, kind: string, act: (db: Db) => Promise<string>): Promise<void> {
    return this.store.transaction(async (db) => {
      await locked(db, id);
      await this.noteOnAll(db, [id], kind, author, await act(db));
    });
  }
}

async function locked(db: Db, id: number): Promise<Incident> {
  const [incident] = await new IncidentRepository(db).lockByIds([id]);
  if (!incident?.openedAt) throw new NotFound('There is no such incident.');
  return incident;
}

function endOf({ for: length = '', until, zone }: SilenceTerms, now: Date): DateTime {
  const end = until
    ? parseTime(until, zone)
    : DateTime.fromMillis(+now + (DURATION.test(length) ? milliseconds(length) : 0), { zone });
  if (!end.isValid || +end <= +now || +end - +now > LONGEST_SILENCE)
    throw new InvalidInput(
      until ? 'until' : 'for',
      'A silence lasts for a duration such as 4h or 7d, or until a time to come, and at most a year.',
    );
  return end;
}
