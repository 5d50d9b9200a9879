import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Notice } from '../../actions/notice.js';

/** `held` waits for a silence to end, or for what it follows. `dead` was given up on. `unknown` was cut off, and may or may not have had its effect. */
type DeliveryState = 'queued' | 'held' | 'running' | 'sent' | 'dead' | 'unknown' | 'dismissed';

/** The states in which a person may replay, reroute or dismiss a delivery. */
export const UNDELIVERED: DeliveryState[] = ['queued', 'dead', 'unknown'];

@Entity('deliveries')
export class Delivery {
  @PrimaryColumn('uuid') id!: string;
  @Column({ type: 'bigint', insert: false }) seq!: number;
  @Column('uuid') messageId!: string;
  @Column('text') action!: string;
  @Column('text') recipient!: string;
  /** For one recipient's copy: everyone that the message was addressed to. */
  @Column('jsonb', { nullable: true }) addressed!: string[] | null;
  /** Whether it was replayed or held back, so that some of its events may no longer be true. */
  @Column('boolean') isLate!: boolean;
  /** The runs downstream whose findings may still join it. It waits for them, for a while. */
  @Column('uuid', { array: true, nullable: true }) awaitedRuns!: string[] | null;
  /** For a held recovery: the delivery that is still bringing the failure to the same address. */
  @Column('uuid', { nullable: true }) follows!: string | null;
  @Column('json') notice!: Notice;
  /** What the notice is about, whatever that is called now. Null if an older version has left that unknown. */
  @Column('integer', { array: true, nullable: true }) taskIds!: number[] | null;
  @Column('integer', { array: true, nullable: true }) checkIds!: number[] | null;
  @Column('boolean') atMostOnce!: boolean;
  @Column('text') state!: DeliveryState;
  @Column('integer') attempts!: number;
  @Column('timestamptz') createdAt!: Date;
  @Column('timestamptz') dueAt!: Date;
  @Column('timestamptz', { nullable: true }) failingSince!: Date | null;
  @Column('uuid', { nullable: true }) lease!: string | null;
  @Column('timestamptz', { nullable: true }) leaseUntil!: Date | null;
  @Column('timestamptz', { nullable: true }) finishedAt!: Date | null;
  @Column('text', { nullable: true }) error!: string | null;
  @Column('text', { nullable: true }) output!: string | null;
}

/** Whether a message about an incident has reached someone who was to get it: a mail address, or else an action. */
@Entity('hearings')
export class Hearing {
  @PrimaryColumn('integer') incidentId!: number;
  @PrimaryColumn('text') hearer!: string;
  @Column('boolean') hasHeard!: boolean;
}
