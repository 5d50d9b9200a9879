import { In, IsNull } from 'typeorm';
import { insertAll, type Db } from '../store/sql.js';
import { Incident, type IncidentEntry } from './entities.js';
import type { EventType } from './notice.js';
import { step, type Policy, type Sighting } from './step.js';

/** What an incident is about: one group of one check, or a source. */
export type Subject = Pick<Incident, 'checkId' | 'source' | 'label'>;

const keyOf = ({ checkId, source, label }: Subject): string => JSON.stringify([checkId, source, label]);

/** The open incidents that one transaction works on. */
export class IncidentBook {
  private readonly entries: Omit<IncidentEntry, 'id'>[] = [];
  private readonly changed = new Set<Incident>();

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

  async see(
    subject: Subject,
    sighting: Sighting & { message: string },
    policy: Policy,
  ): Promise<{ incident?: Incident; event?: EventType }> {
    const known = this.find(subject);
    if (sighting.status === 'skip') return {};
    const { incident: state, event } = step(known, sighting, this.now, policy);
    if (!state) {
      if (known) await this.drop(known);
      return {};
    }
    const isTurn = !known?.openedAt || known.status !== state.status;
    const incident = Object.assign(known ?? this.db.create(Incident, { ...subject, told: [] }), state);
    if (state.closedAt) this.close(incident, 'resolved', sighting.message);
    else Object.assign(incident, { message: sighting.message, seenAt: this.now });
    if (known) this.changed.add(incident);
    else {
      // An earlier incident of the same subject may have closed in this very run.
      await this.save();
      this.open.set(keyOf(subject), await this.db.save(incident, { transaction: false }));
    }
    if (state.openedAt && !state.closedAt && isTurn) this.note(incident.id, state.status, sighting.message);
    return { incident, event };
  }

  /** Ends an incident without telling anyone: what it was about is gone, and was not mended. */
  async retire(incident: Incident, reason: string): Promise<void> {
    if (incident.openedAt) this.close(incident, 'retired', reason);
    else await this.drop(incident);
  }

  markTold(incident: Incident, action: string, event: EventType, messageId: string): void {
    if (!incident.told.includes(action)) incident.told = [...incident.told, action];
    this.changed.add(incident);
    this.note(incident.id, 'told', `${action}: ${event}`, messageId);
  }

  async save(): Promise<void> {
    for (const { id, ...values } of this.changed) await this.db.update(Incident, id, values);
    this.changed.clear();
    await insertAll(this.db, 'incident_entries', this.entries.splice(0));
  }

  private close(incident: Incident, closure: 'resolved' | 'retired', text: string): void {
    this.changed.add(Object.assign(incident, { closedAt: this.now, closure }));
    this.open.delete(keyOf(incident));
    this.note(incident.id, closure, text);
  }

  private async drop(incident: Incident): Promise<void> {
    this.open.delete(keyOf(incident));
    this.changed.delete(incident);
    await this.db.delete(Incident, incident.id);
  }

  private note(incidentId: number, kind: string, text: string, messageId: string | null = null): void {
    this.entries.push({ incidentId, at: this.now, kind, author: null, text, messageId });
  }
}
