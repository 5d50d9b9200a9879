import { Column, Entity, PrimaryColumn, PrimaryGeneratedColumn } from 'typeorm';
import type { Spec, Extent } from '../../definitions/measure.js';
import type { Watermark } from '../../engine/prepare/increment.js';
import type { Dimension } from '../../rules/options.js';
import type { Status } from '../../support/status.js';
import type { ColumnTypes } from './column-changes.js';

/** How far a task with a window has got. */
export interface Progress {
  /** How its windows are cut. What was found under another cut says nothing of them. */
  cut?: string;
  /** Whether the cut has changed since the last run that could tell anyone. */
  isRecut?: boolean;
  /** The start of the first window that a run was due to check, in milliseconds. */
  watchedFrom?: number;
  watermark?: Watermark;
}

/** A name that is made from a definition's, with that definition's identity in its place. */
export type NameParts = [prefix: string, identity: number, suffix: string];

@Entity('tasks')
export class StoredTask {
  @PrimaryGeneratedColumn('identity') id!: number;
  @Column('text') name!: string;
  @Column('jsonb', { nullable: true }) nameParts!: NameParts | null;
  @Column('text') source!: string;
  @Column('text', { nullable: true }) owner!: string | null;
  @Column('text', { nullable: true }) schedule!: string | null;
  @Column('text') timezone!: string;
  @Column('timestamptz', { nullable: true }) nextSlot!: Date | null;
  @Column('uuid', { nullable: true }) lastRunId!: string | null;
  @Column('timestamptz', { nullable: true }) checkedUntil!: Date | null;
  /** Watched windows that were last checked by then are checked again. */
  @Column('timestamptz', { nullable: true }) recheckUntil!: Date | null;
  /** The tasks that it depends on, however distantly. */
  @Column('integer', { array: true }) upstream!: number[];
  /** Their types by name, as its last run found them. */
  @Column('jsonb', { nullable: true }) columns!: ColumnTypes | null;
  @Column('jsonb') progress!: Progress;
  @Column('boolean') retired!: boolean;
}

@Entity('checks')
export class StoredCheck {
  @PrimaryGeneratedColumn('identity') id!: number;
  @Column('integer') taskId!: number;
  @Column('text') name!: string;
  @Column('jsonb', { nullable: true }) nameParts!: NameParts | null;
  @Column('text') kind!: string;
  @Column('text') dimension!: Dimension;
  @Column('integer') version!: number;
  /** All that decides its results: the rule, its bindings and the table. */
  @Column('json') spec!: Spec;
  @Column('json', { nullable: true }) extent!: object | null;
  @Column('text', { nullable: true }) sql!: string | null;
  @Column('boolean') retired!: boolean;
}

@Entity('check_versions')
export class CheckVersion {
  @PrimaryColumn('integer') checkId!: number;
  @PrimaryColumn('integer') version!: number;
  @Column('json') spec!: Spec;
  @Column('json', { nullable: true }) extent!: Extent | null;
  @Column('timestamptz') createdAt!: Date;
}

@Entity('catalogue')
export class CatalogueEntry {
  @PrimaryColumn('text') source!: string;
  @PrimaryColumn('text') name!: string;
  /** Known once the table has been opened. */
  @Column('jsonb', { nullable: true }) columns!: string[] | null;
}

/** What the last check of one window found. */
@Entity('task_windows')
export class TaskWindow {
  @PrimaryColumn('integer') taskId!: number;
  @PrimaryColumn('text') label!: string;
  @Column('timestamptz') start!: Date;
  @Column('text') status!: Status;
  @Column('bigint', { nullable: true }) rows!: number | null;
  /** How often it has been checked. */
  @Column('integer') checks!: number;
  @Column('timestamptz') checkedAt!: Date;
}
