import type { EventType } from '../../actions/notice.js';
import { distinct } from '../../support/collections.js';
import { Incident, type IncidentEntry } from './entities.js';
import { step, type Policy, type Sighting } from './step.js';

/** What an incident is about: one group of one check, or a source. */
export type Subject = Pick<Incident, 'checkId' | 'source' | 'label'>;

export interface IncidentChanges {
  /** New ones have no id yet. */
  changed: Incident[];
  dropped: Incident[];
  entries: (Omit<IncidentEntry, 'id' | 'incidentId'> & { incident: Incident })[];
}

const keyOf = ({ checkId, source, label }: Subject): string => JSON.stringify([checkId, source, label]);

/** The open incidents that one transaction works on, in memory. */
export class OpenIncidents {
  private readonly open: Map<string, Incident>;
  private readonly changed = new Set<Incident>();
  private readonly dropped: Incident[] = [];
  private readonly entries: IncidentChanges['entries'] = [];

  constructor(
    incidents: Incident[],
    private readonly now: Date,
  ) {
    this.open = new Map(incidents.map((incident) => [keyOf(incident), incident]));
  }

  all(): Incident[] {
    return [...this.open.values()];
  }

  /** Takes the subject's incident one step on. */
  see(
    subject: Subject,
    sighting: Sighting & { message: string },
    policy: Policy,
  ): { incident?: Incident; event?: EventType } {
    const known = this.open.get(keyOf(subject));
    if (sighting.status === 'skip') return {};
    const { incident: state, event } = step(known, sighting, this.now, policy);
    if (!state) {
      if (known) this.drop(known);
      return {};
    }
    const isTurn = !known?.openedAt || known.status !== state.status;
    const incident = Object.assign(known ?? Object.assign(new Incident(), subject, { told: [], closure: null }), state);
    this.open.set(keyOf(subject), incident);
    if (state.closedAt) this.close(incident, 'resolved', sighting.message);
    else this.changed.add(Object.assign(incident, { message: sighting.message, seenAt: this.now }));
    if (state.openedAt && !state.closedAt && isTurn) this.note(incident, state.status, sighting.message);
    return { incident, event };
  }

  /** Ends an incident without telling anyone: what it was about is gone, and was not mended. */
  retire(incident: Incident, reason: string): void {
    if (incident.openedAt) this.close(incident, 'retired', reason);
    else this.drop(incident);
  }

  markTold(incident: Incident, action: string, event: EventType, messageId: string): void {
    incident.told = distinct([...incident.told, action]);
    this.changed.add(incident);
    this.note(incident, 'told', `${action}: ${event}`, messageId);
  }

  /** What has changed since this was last called. */
  takeChanges(): IncidentChanges {
    const changed = [...this.changed];
    this.changed.clear();
    return { changed, dropped: this.dropped.splice(0), entries: this.entries.splice(0) };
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
