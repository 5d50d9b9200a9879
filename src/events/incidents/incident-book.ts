import { In, IsNull } from 'typeorm';
import type { EventType } from '../../actions/notice.js';
import { insertAll, select, updateAll, type Db } from '../../store/sql.js';
import { Incident, type IncidentEntry } from '../entities.js';
import { step, type Policy, type Sighting } from './step.js';

/** What an incident is about: one group of one check, or a source. */
export type Subject = Pick<Incident, 'checkId' | 'source' | 'label'>;

const NEXT_IDS = "select nextval(pg_get_serial_sequence('incidents', 'id'))::int as id from generate_series(1, $1)";

const keyOf = ({ checkId, source, label }: Subject): string => JSON.stringify([checkId, source, label]);

/** The open incidents that one transaction works on. Changes wait in memory for `save`, which gives new ones their ids. */
export class IncidentBook {
  private readonly entries: (Omit<IncidentEntry, 'id' | 'incidentId'> & { incident: Incident })[] = [];
  private readonly changed = new Set<Incident>();
  private readonly dropped: Incident[] = [];

  private constructor(
    private readonly db: Db,
    private readonly open: Map<string, Incident>,
    private readonly now: Date,
  ) {}

  static async load(db: Db, checkIds: number[], sources: string[], now: Date): Promise<IncidentBook> {
    // Runs of different tasks may meet the same source's incident at once.
    for (const source of sources.toSorted())
      await db.query('select pg_advisory_xact_lock(hashtext($1))', [`source ${source}`]);
    const where = [{ checkId: In(checkIds) }, { source: In(sources) }].map((subject) => ({
      ...subject,
      closedAt: IsNull(),
    }));
    const incidents = await db.find(Incident, { where, lock: { mode: 'pessimistic_write' } });
    return new IncidentBook(db, new Map(incidents.map((incident) => [keyOf(incident), incident])), now);
  }

  find(subject: Subject): Incident | undefined {
    return this.open.get(keyOf(subject));
  }

  all(): Incident[] {
    return [...this.open.values()];
  }

  see(
    subject: Subject,
    sighting: Sighting & { message: string },
    policy: Policy,
  ): { incident?: Incident; event?: EventType } {
    const known = this.find(subject);
    if (sighting.status === 'skip') return {};
    const { incident: state, event } = step(known, sighting, this.now, policy);
    if (!state) {
      if (known) this.drop(known);
      return {};
    }
    const isTurn = !known?.openedAt || known.status !== state.status;
    const incident = Object.assign(known ?? this.db.create(Incident, { ...subject, told: [], closure: null }), state);
    if (state.closedAt) this.close(incident, 'resolved', sighting.message);
    else Object.assign(incident, { message: sighting.message, seenAt: this.now });
    this.changed.add(incident);
    if (!known) this.open.set(keyOf(subject), incident);
    if (state.openedAt && !state.closedAt && isTurn) this.note(incident, state.status, sighting.message);
    return { incident, event };
  }

  /** Ends an incident without telling anyone: what it was about is gone, and was not mended. */
  retire(incident: Incident, reason: string): void {
    if (incident.openedAt) this.close(incident, 'retired', reason);
    else this.drop(incident);
  }

  markTold(incident: Incident, action: string, event: EventType, messageId: string): void {
    if (!incident.told.includes(action)) incident.told = [...incident.told, action];
    this.changed.add(incident);
    this.note(incident, 'told', `${action}: ${event}`, messageId);
  }

  async save(): Promise<void> {
    const { db } = this;
    const isStored = ({ id }: Incident): boolean => id !== undefined;
    const dropped = this.dropped.splice(0).filter(isStored);
    if (dropped.length) await db.delete(Incident, { id: In(dropped.map(({ id }) => id)) });
    // An earlier incident of a subject must close before the next one opens.
    await updateAll(db, 'incidents', [...this.changed].filter(isStored));
    const added = [...this.changed].filter((incident) => !isStored(incident));
    const ids = added.length ? await select<{ id: number }>(db, NEXT_IDS, [added.length]) : [];
    await insertAll(
      db,
      'incidents',
      added.map((incident, index) => Object.assign(incident, ids[index])),
    );
    this.changed.clear();
    const entries = this.entries.splice(0).map(({ incident, ...entry }) => ({ ...entry, incidentId: incident.id }));
    await insertAll(db, 'incident_entries', entries);
  }

  private close(incident: Incident, closure: 'resolved' | 'retired', text: string): void {
    this.changed.add(Object.assign(incident, { closedAt: this.now, closure }));
    this.open.delete(keyOf(incident));
    this.note(incident, closure, text);
  }

  private drop(incident: Incident): void {
    this.open.delete(keyOf(incident));
    this.changed.delete(incident);
    this.dropped.push(incident);
  }

  private note(incident: Incident, kind: string, text: string, messageId: string | null = null): void {
    this.entries.push({ incident, at: this.now, kind, author: null, text, messageId });
  }
}
