import { ColumnsOf, OrNull, Has } from '../../support/answer.js';
import { Incident, IncidentEntry, Silence } from './entities.js';

export class IncidentRow extends ColumnsOf(Incident) {
  /** One that has not opened yet is never listed. */
  declare openedAt: Date;
  @OrNull(String) task!: string | null;
  @OrNull(String) owner!: string | null;
  @OrNull(String) rule!: string | null;
  @OrNull(String) group!: string | null;
  /** The windows that are in trouble, oldest first. */
  @Has([String]) windows!: string[];
  /** In milliseconds, once it is closed. */
  @OrNull(Number) lasted!: number | null;
  @OrNull(Date) silencedUntil!: Date | null;
  /** How many other rules of its task have met the same fault. */
  @Has() joinedRules!: number;
  /** The tasks downstream whose failures have joined it. */
  @Has([String]) affected!: string[];
  /** How many incidents match, on all pages. */
  @Has() total!: number;
}

class DeliveryOfEntry {
  @Has() action!: string;
  @Has() recipient!: string;
  @Has() state!: string;
}

export class TimelineEntry extends ColumnsOf(IncidentEntry) {
  @OrNull([DeliveryOfEntry]) deliveries!: DeliveryOfEntry[] | null;
}

export class IncidentWithTimeline extends IncidentRow {
  @Has([TimelineEntry]) timeline!: TimelineEntry[];
  /** The incidents that it explains. */
  @Has([IncidentRow]) joined!: IncidentRow[];
}

export class NamedSilence extends ColumnsOf(Silence) {
  @OrNull(String) task!: string | null;
  @OrNull(String) rule!: string | null;
}
