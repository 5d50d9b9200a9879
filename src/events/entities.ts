import { Column, Entity, PrimaryColumn, PrimaryGeneratedColumn } from 'typeorm';
import type { Notice } from '../actions/notice.js';
import type { IncidentState, Trouble } from './incidents/step.js';

@Entity('incidents')
export class Incident implements IncidentState {
  @PrimaryGeneratedColumn('identity') id!: number;
  @Column('integer') checkId!: number | null;
  @Column('text') source!: string | null;
  @Column('text') label!: string;
  @Column('text') status!: Trouble;
  @Column('text') message!: string;
  @Column('integer') streak!: number;
  @Column('jsonb') announced!: Trouble[];
  /** The actions that have heard of it. */
  @Column('jsonb') told!: string[];
  @Column('timestamptz') openedAt!: Date | null;
  @Column('timestamptz') seenAt!: Date;
  @Column('timestamptz') toldAt!: Date | null;
  @Column('text') acknowledgedBy!: string | null;
  @Column('timestamptz') closedAt!: Date | null;
  @Column('text') closure!: 'resolved' | 'retired' | null;
}

@Entity('incident_entries')
export class IncidentEntry {
  @PrimaryGeneratedColumn('identity', { type: 'bigint' }) id!: number;
  @Column('integer') incidentId!: number;
  @Column('timestamptz') at!: Date;
  @Column('text') kind!: string;
  @Column('text') author!: string | null;
  @Column('text') text!: string;
  @Column('uuid') messageId!: string | null;
}

@Entity('silences')
export class Silence {
  @PrimaryGeneratedColumn('identity') id!: number;
  @Column('integer') taskId!: number | null;
  @Column('integer') checkId!: number | null;
  @Column('text') source!: string | null;
  @Column('timestamptz') until!: Date;
  @Column('text') reason!: string;
  @Column('text') author!: string;
}

/** `dead` was given up on. `unknown` was cut off, and may or may not have had its effect. */
export type DeliveryState = 'queued' | 'running' | 'sent' | 'dead' | 'unknown' | 'dismissed';

/** The states in which a person may replay, reroute or dismiss a delivery. */
export const UNDELIVERED: DeliveryState[] = ['queued', 'dead', 'unknown'];

@Entity('deliveries')
export class Delivery {
  @PrimaryColumn('uuid') id!: string;
  @Column({ type: 'bigint', insert: false }) seq!: number;
  @Column('uuid') messageId!: string;
  @Column('text') action!: string;
  @Column('text') recipient!: string;
  @Column('json') notice!: Notice;
  @Column('boolean') atMostOnce!: boolean;
  @Column('text') state!: DeliveryState;
  @Column('integer') attempts!: number;
  @Column('timestamptz') createdAt!: Date;
  @Column('timestamptz') dueAt!: Date;
  @Column('timestamptz') failingSince!: Date | null;
  @Column('uuid') lease!: string | null;
  @Column('timestamptz') finishedAt!: Date | null;
  @Column('text') error!: string | null;
  @Column('text') output!: string | null;
}

export const EVENT_ENTITIES = [Incident, IncidentEntry, Silence, Delivery];
