import { Injectable } from '@nestjs/common';
import { DateTime } from 'luxon';
import { parseTime } from '../../fields/field-sql.js';
import type { Db } from '../../store/sql.js';
import { Store } from '../../store/store.js';
import { distinct } from '../../support/collections.js';
import { InvalidInput, NotFound } from '../../support/errors.js';
import { Clock, DAY, DURATION, milliseconds } from '../../support/time.js';
import { incidentAsSeen, timelineAsSeen } from './as-seen.js';
import type { IncidentWithTimeline, IncidentRow, NamedSilence } from './dto.js';
import type { Silence, Incident } from './entities.js';
import { IncidentEntryRepository } from './incident-entry.repository.js';
import { IncidentRepository, type IncidentFilter, type IncidentScope } from './incident.repository.js';
import { OtherTeams, requireWhollyOwn, type Sight } from './sight.js';
import { SilenceRepository } from './silence.repository.js';

const MOST_JOINED = 500;
const NO_SUCH_INCIDENT = 'There is no such incident.';
const NO_SUCH_SILENCE = 'There is no such silence.';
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

  /** Every incident that a page shows passes here. */
  async search(filter: IncidentFilter): Promise<IncidentRow[]> {
    const found = await this.incidents.search({ now: this.clock.now(), ...filter });
    if (!filter.within.tasks) return found;
    const roots = await this.incidents.idsWithin(
      found.flatMap(({ joinedTo }) => joinedTo ?? []),
      filter.within,
    );
    return found.map((incident) => incidentAsSeen(incident, roots, filter.within));
  }

  async find(id: number, { seen }: Sight): Promise<IncidentRow | undefined> {
    return (await this.search({ id, within: seen }))[0];
  }

  async one(id: number, sight: Sight): Promise<IncidentWithTimeline> {
    const incident = await this.find(id, sight);
    if (!incident) throw new NotFound(NO_SUCH_INCIDENT);
    const joined = await this.search({ joinedTo: id, within: sight.seen, limit: MOST_JOINED });
    return { ...incident, joined, timeline: timelineAsSeen(await this.entries.timelineOf(id), sight) };
  }

  /** `state` is open, closed or all. */
  list(state: string | undefined, scope: IncidentScope, limit: number, offset: number): Promise<IncidentRow[]> {
    const isOpen = state === 'all' ? undefined : state !== 'closed';
    return this.search({ ...scope, isOpen, limit, offset });
  }

  silencesInForce({ seen }: Sight): Promise<NamedSilence[]> {
    return this.silences.inForce(this.clock.now(), seen);
  }

  /** Those that the person may end. */
  ownSilences(sight: Sight): Promise<number[]> {
    return this.silences.idsOwn(sight);
  }

  /** Whoever was first stays named, and the timeline has them all. */
  async acknowledge(id: number, author: string, sight: Sight, note?: string): Promise<void> {
    if (note) await this.note(id, note, author, sight);
    await this.onIncident(id, author, sight, 'acknowledged', async (db) => {
      await new IncidentRepository(db).acknowledge(id, author, sight.own);
      return 'No more reminders will be sent';
    });
  }

  note(id: number, text: string, author: string, sight: Sight): Promise<void> {
    return this.onIncident(id, author, sight, 'note', async () => text);
  }

  /** Silences the incident's rule or source, so that it stays quiet even if it resolves and fails again. */
  silence(id: number, request: SilenceTerms & { wholeTask?: boolean }, author: string, sight: Sight): Promise<void> {
    return this.store.transaction(async (db) => {
      const { checkId, source } = await locked(db, id, sight);
      const taskId = request.wholeTask && checkId ? await new SilenceRepository(db).taskIdOf(checkId) : undefined;
      if (taskId) requireWhollyOwn(taskId, sight);
      await this.addSilence(db, taskId ? { taskId } : { checkId, source }, request, author, id);
    });
  }

  /** For planned work, before anything has failed. */
  async silenceTask(taskId: number, request: SilenceTerms, author: string, sight: Sight): Promise<void> {
    requireWhollyOwn(taskId, sight);
    await this.store.transaction((db) => this.addSilence(db, { taskId }, request, author));
  }

  endSilence(id: number, author: string, sight: Sight): Promise<void> {
    return this.store.transaction(async (db) => {
      const silences = new SilenceRepository(db);
      if (!(await silences.isWithin(id, sight.seen))) throw new NotFound(NO_SUCH_SILENCE);
      if (!(await silences.idsOwn(sight)).includes(id)) throw new OtherTeams();
      await this.noteOnAll(db, await silences.incidentsUnder(id), 'unsilenced', author, 'The silence was ended early');
      if (!(await silences.delete(id)).affected) throw new NotFound(NO_SUCH_SILENCE);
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

  private onIncident(
    id: number,
    author: string,
    sight: Sight,
    kind: string,
    act: (db: Db) => Promise<string>,
  ): Promise<void> {
    return this.store.transaction(async (db) => {
      await locked(db, id, sight);
      await this.noteOnAll(db, [id], kind, author, await act(db));
    });
  }
}

async function locked(db: Db, id: number, { seen, own }: Sight): Promise<Incident> {
  const incidents = new IncidentRepository(db);
  const [incident] = await incidents.lockByIds(await incidents.idsWithin([id], seen));
  if (!incident?.openedAt) throw new NotFound(NO_SUCH_INCIDENT);
  if (!(await incidents.idsWithin([id], own)).length) throw new OtherTeams();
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
