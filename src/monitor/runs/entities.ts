import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { DateRange } from '../../definitions/windows.js';
import type { Status } from '../../support/status.js';
import type { Tally } from '../results/scores.js';

export type Trigger = 'schedule' | 'manual' | 'task' | 'backfill';
/** `missed` slots passed while no daemon ran. `skipped` ones came while the last run was still going. */
export type RunState = 'queued' | 'running' | 'done' | 'missed' | 'skipped';

@Entity('runs')
export class Run {
  @PrimaryColumn('uuid') id!: string;
  @Column({ type: 'bigint', insert: false }) seq!: number;
  @Column('integer') taskId!: number;
  /** Unique, so that nothing is queued twice. */
  @Column('text') cause!: string;
  @Column('text') trigger!: Trigger;
  @Column('text') state!: RunState;
  /** The time that the run is for. */
  @Column('timestamptz') slot!: Date;
  @Column('jsonb', { nullable: true }) range!: DateRange | null;
  /** A window that someone wants checked, whether or not it is due. */
  @Column('text', { nullable: true }) askedWindow!: string | null;
  @Column('timestamptz') dueAt!: Date;
  @Column('integer') attempts!: number;
  /** How often it was put off on purpose, for a file or a connection. */
  @Column('integer') retries!: number;
  @Column('uuid', { nullable: true }) lease!: string | null;
  @Column('timestamptz', { nullable: true }) leaseUntil!: Date | null;
  @Column('timestamptz', { nullable: true }) startedAt!: Date | null;
  @Column('timestamptz', { nullable: true }) finishedAt!: Date | null;
  @Column('text', { nullable: true }) status!: Status | null;
  /** The state in which it leaves its task, where that need not be its own status. */
  @Column('text', { nullable: true }) taskStatus!: Status | null;
  /** The task's score as the run left it. */
  @Column('jsonb', { nullable: true }) tally!: Tally | null;
  @Column('jsonb', { nullable: true }) files!: string[] | null;
  /** In words, since the run before. */
  @Column('jsonb', { nullable: true }) columnChanges!: string[] | null;
  @Column('text', { nullable: true }) note!: string | null;
  @Column('jsonb') written!: string[];
}
