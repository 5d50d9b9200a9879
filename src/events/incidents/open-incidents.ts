import { EVENT_WORDS } from '../../actions/findings.js';
import type { EventType } from '../../actions/notice.js';
import { distinct } from '../../support/collections.js';
import { windowInWords } from '../../support/wording.js';
import { joiningInWords } from './as-seen.js';
import { Incident, type IncidentEntry } from './entities.js';
import type { Sighting } from './news.js';
import { labelOf, step, type Policy, type Step } from './step.js';
import { keyOf, type Subject } from './subject.js';

export interface IncidentChanges {
  /** New ones have no id yet. */
  changed: Incident[];
  dropped: Incident[];
  /** Each with the one that it has joined, which may be new. */
  joined?: [Incident, Pick<Incident, 'id'>][];
  entries: (Omit<IncidentEntry, 'id' | 'incidentId'> & { incident: Incident })[];
}

const ENDINGS = {
  unmended: 'It was left unmended, and its rows are no longer checked',
  retired: 'There are no rows left to check',
};

type Described = Sighting & { result: { message: string } };

const inWindow = ({ window, result }: Described): string =>
  window && !window.isIncrement ? `Window ${windowInWords(window.label)}: ${result.message}` : result.message;

/** The open incidents that one transaction works on, in memory. */
export class OpenIncidents {
  private readonly open: Map<string, Incident>;
  private readonly changed = new Set<Incident>();
  private readonly dropped: Incident[] = [];
  private readonly joined: NonNullable<IncidentChanges['joined']> = [];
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

  of(subject: Subject): Incident | undefined {
    return this.open.get(keyOf(subject));
  }

  /** Takes the subject's incident one run on. */
  see<S extends Described>(
    subject: Subject,
    sightings: S[],
    policy: Policy,
  ): { incident?: Incident; events: Step<S>['events'] } {
    const known = this.of(subject);
    const before = known?.openedAt ? known.partitions : {};
    const { incident: state, events, mend } = step(known, sightings, this.now, policy);
    if (!state) {
      if (known) this.drop(known);
      return { events };
    }
    const incident = Object.assign(
      known ?? Object.assign(new Incident(), subject, { told: [], toldFor: {}, joinedTo: null }),
      state,
    );
    this.open.set(keyOf(subject), incident);
    this.changed.add(incident);
    for (const sighting of sightings) {
      const { status, window, result } = sighting;
      if (status === 'skip' || status === 'gone') continue;
      const was = before[labelOf(sighting)]?.status;
      if (status === 'pass' ? !was || !window || state.closure === 'resolved' : sighting.isOldNews && !was) continue;
      if (status !== 'pass') Object.assign(incident, { message: result.message, seenAt: this.now });
      if (state.openedAt && status !== was) this.note(incident, status, inWindow(sighting));
    }
    if (state.closure)
      this.close(incident, state.closure, state.closure === 'resolved' ? inWindow(mend as S) : ENDINGS[state.closure]);
    return { incident, events };
  }

  /** `root` is another incident of the task, or one upstream. */
  join(subject: Subject, root?: { id: number; task?: string; rule?: string }): void {
    const incident = this.of(subject);
    if (!incident || !root || incident.joinedTo === root.id) return;
    this.joined.push([incident, root]);
    this.changed.add(incident);
    if (root.task) this.note(incident, 'joined', joiningInWords(root.task, String(root.rule)));
  }

  release(subject: Subject): void {
    const incident = this.of(subject);
    if (!incident) return;
    Object.assign(incident, { joinedTo: null, acknowledgedBy: null, toldAt: incident.toldAt && this.now });
    this.note(incident, 'separated', 'It is still wrong, and the incident that it had joined no longer explains it');
  }

  /** For rows that a run which tells nobody has found: the next one that does will not see them as new. */
  holdForTelling(subject: Subject, label: string): void {
    const incident = this.of(subject);
    const troubled = incident?.partitions[label];
    if (!troubled) return;
    troubled.hasUntoldRows = true;
    this.changed.add(incident);
  }

  /** Ends an incident without telling anyone: what it was about is gone, and was not mended. */
  retire(incident: Incident, reason: string): void {
    if (incident.openedAt) this.close(incident, 'retired', reason);
    else this.drop(incident);
  }

  /** Without a message, the action's address has been told through another, and is to hear of the recovery all the same. */
  markTold(incident: Incident, action: string, event: EventType, messageId: string | null): void {
    if (event !== 'resolved') incident.told = distinct([...incident.told, action]);
    this.changed.add(incident);
    if (messageId) this.note(incident, 'told', `${action}: ${EVENT_WORDS[event]}`, messageId);
  }

  /** An outage has stopped a task that tells this action, which may have heard of it through another. */
  markToldFor(incident: Incident, action: string, taskId: number): void {
    const known = Object.hasOwn(incident.toldFor, action) ? incident.toldFor[action] : undefined;
    incident.toldFor = { ...incident.toldFor, [action]: distinct([...(known ?? []), taskId]) };
    this.changed.add(incident);
  }

  /** What has changed since this was last called. */
  takeChanges(): IncidentChanges {
    const changed = [...this.changed];
    this.changed.clear();
    return { changed, dropped: this.dropped.splice(0), joined: this.joined.splice(0), entries: this.entries.splice(0) };
  }

  private close(incident: Incident, closure: NonNullable<Incident['closure']>, text: string): void {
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
