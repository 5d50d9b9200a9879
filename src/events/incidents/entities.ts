import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';
import type { Trouble } from './news.js';
import type { IncidentState } from './step.js';

@Entity('incidents')
export class Incident implements IncidentState {
  @PrimaryGeneratedColumn('identity') id!: number;
  @Column('integer', { nullable: true }) checkId!: number | null;
  @Column('text', { nullable: true }) source!: string | null;
  @Column('text') label!: string;
  @Column('text') status!: Trouble;
  @Column('text') message!: string;
  @Column('integer') streak!: number;
  @Column('jsonb') announced!: Trouble[];
  @Column('jsonb') partitions!: IncidentState['partitions'];
  /** The actions that have heard of its trouble. */
  @Column('jsonb') told!: string[];
  /** For an outage: by action, the ids of the tasks that it was to hear of it for. */
  @Column('jsonb') toldFor!: Record<string, number[]>;
  @Column('timestamptz', { nullable: true }) openedAt!: Date | null;
  @Column('timestamptz') seenAt!: Date;
  @Column('timestamptz', { nullable: true }) toldAt!: Date | null;
  @Column('text', { nullable: true }) acknowledgedBy!: string | null;
  @Column('timestamptz', { nullable: true }) closedAt!: Date | null;
  @Column('text', { nullable: true }) closure!: IncidentState['closure'];
  /** The incident that explains it: one upstream, or one of another rule that has met the same fault. */
  @Column('integer', { nullable: true }) joinedTo!: number | null;
}

@Entity('incident_entries')
export class IncidentEntry {
  @PrimaryGeneratedColumn('identity', { type: 'bigint' }) id!: number;
  @Column('integer') incidentId!: number;
  @Column('timestamptz') at!: Date;
  @Column('text') kind!: string;
  @Column('text', { nullable: true }) author!: string | null;
  @Column('text') text!: string;
  @Column('uuid', { nullable: true }) messageId!: string | null;
}

@Entity('silences')
export class Silence {
  @PrimaryGeneratedColumn('identity') id!: number;
  @Column('integer', { nullable: true }) taskId!: number | null;
  @Column('integer', { nullable: true }) checkId!: number | null;
  @Column('text', { nullable: true }) source!: string | null;
  @Column('timestamptz') until!: Date;
  @Column('text') reason!: string;
  @Column('text') author!: string;
}
