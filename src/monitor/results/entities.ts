import { Column, Entity, PrimaryColumn, PrimaryGeneratedColumn } from 'typeorm';
import type { Result, Sample } from '../../engine/result.js';
import type { Profile } from '../../profiling/profile/profile.js';
import type { Suggestions } from '../../profiling/suggest-rules.js';
import type { Cause } from '../../support/cause.js';
import type { Status } from '../../support/status.js';

@Entity('results')
export class StoredResult {
  @PrimaryGeneratedColumn('identity', { type: 'bigint' }) id!: number;
  @Column('uuid') runId!: string;
  @Column('integer') checkId!: number;
  @Column('text') label!: string;
  @Column('integer') version!: number;
  @Column('timestamptz') at!: Date;
  @Column('text', { nullable: true }) windowStart!: string | null;
  @Column('text') status!: Status;
  @Column('bigint', { nullable: true }) checked!: number | null;
  @Column('bigint', { nullable: true }) failed!: number | null;
  @Column('bigint', { nullable: true }) accepted!: number | null;
  @Column('text', { nullable: true }) value!: string | null;
  @Column('double precision', { nullable: true }) score!: number | null;
  @Column('text') message!: string;
  @Column('jsonb') columns!: string[];
  @Column('jsonb') detail!: Pick<
    Result,
    'bounds' | 'state' | 'counts' | 'agreement' | 'violations' | 'isAbsent' | 'excused' | 'marked'
  >;
  @Column('jsonb', { nullable: true }) causes!: Cause[] | null;
  @Column('text', { nullable: true }) rowsSql!: string | null;
  @Column('boolean') good!: boolean;
}

/** A few failing rows of the latest result of one group. */
@Entity('samples')
export class StoredSample {
  @PrimaryColumn('integer') checkId!: number;
  @PrimaryColumn('text') label!: string;
  @Column('jsonb') sample!: Sample & { window?: string | null; failed?: number | null };
}

@Entity('check_days')
export class CheckDay {
  @PrimaryColumn('integer') checkId!: number;
  @PrimaryColumn('date') day!: string;
  @Column('real', { nullable: true }) score!: number | null;
  /** As if no rows had been accepted. */
  @Column('real', { nullable: true }) rawScore!: number | null;
  @Column('bigint', { nullable: true }) failed!: number | null;
  /** Running totals up to this day, so that a mean over any span takes two rows. A shortfall is what a score lacks of 100. */
  @Column('integer') scoredDays!: number;
  @Column('double precision') shortfall!: number;
  @Column('double precision') rawShortfall!: number;
}

@Entity('task_days')
export class TaskDay {
  @PrimaryColumn('integer') taskId!: number;
  @PrimaryColumn('date') day!: string;
  @Column('double precision') total!: number;
  @Column('integer') scored!: number;
  @Column('integer') unchecked!: number;
  @Column('bigint') newRows!: number;
  @Column('bigint') fixedRows!: number;
  /** The task's next day with a score. Until then this one is carried. */
  @Column('date', { nullable: true }) nextDay!: string | null;
}

@Entity('profiles')
export class StoredProfile {
  @PrimaryGeneratedColumn('identity') id!: number;
  @Column('integer') taskId!: number;
  @Column('timestamptz') at!: Date;
  @Column('json') profile!: Profile;
  @Column('json') suggestions!: Suggestions;
}
