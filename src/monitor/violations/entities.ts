import { Column, Entity, PrimaryColumn, PrimaryGeneratedColumn } from 'typeorm';

export const VIOLATION_STATES = ['new', 'open', 'returned', 'accepted', 'fixed'] as const;
export type ViolationState = (typeof VIOLATION_STATES)[number];

@Entity('violations')
export class StoredViolation {
  @PrimaryGeneratedColumn('identity', { type: 'bigint' }) id!: number;
  @Column('integer') checkId!: number;
  /** This and `fields` are JSON lists, whose names the ledger has. */
  @Column('text') key!: string;
  @Column('text', { nullable: true }) fields!: string | null;
  @Column('text') label!: string;
  /** The partition in which it was last seen. */
  @Column('text') scope!: string;
  @Column('integer') digest!: number;
  @Column('timestamptz') firstSeen!: Date;
  @Column('timestamptz') openedAt!: Date;
  @Column('uuid') openedBy!: string;
  @Column('integer') returns!: number;
  @Column('timestamptz', { nullable: true }) lastSeen!: Date | null;
  @Column('timestamptz', { nullable: true }) fixedAt!: Date | null;
  /** The later partition in which it passed, if that is how it was fixed. */
  @Column('text', { nullable: true }) fixedIn!: string | null;
  @Column('timestamptz', { nullable: true }) acceptedUntil!: Date | null;
  @Column('text', { nullable: true }) acceptedBy!: string | null;
  @Column('text', { nullable: true }) reason!: string | null;
  @Column('text', { nullable: true }) assignee!: string | null;
}

/** What all the violations of one check have in common. */
@Entity('ledgers')
export class Ledger {
  @PrimaryColumn('integer') checkId!: number;
  @Column('jsonb') keyNames!: string[];
  @Column('jsonb') fieldNames!: string[];
  @Column('text') keyShape!: string;
  @Column('uuid') lastRunId!: string;
  @Column('text', { nullable: true }) note!: string | null;
}

/** When a check last read a partition, which spares writing that time to each of its violations. */
@Entity('ledger_scopes')
export class LedgerScope {
  @PrimaryColumn('integer') checkId!: number;
  @PrimaryColumn('text') scope!: string;
  @Column('timestamptz') seenAt!: Date;
  @Column('timestamptz', { nullable: true }) seenBefore!: Date | null;
}

export type ChangeBatch = Pick<LedgerChange, 'checkId' | 'runId' | 'at' | 'kind' | 'changes'>;

/** A batch of changes to violations that waits to be applied. */
@Entity('ledger_changes')
export class LedgerChange {
  @PrimaryGeneratedColumn('identity', { type: 'bigint' }) id!: number;
  @Column('integer') taskId!: number;
  @Column('integer') checkId!: number;
  @Column('uuid') runId!: string;
  @Column('uuid') lease!: string;
  @Column('timestamptz') at!: Date;
  @Column('boolean') published!: boolean;
  @Column('text') kind!: 'void' | 'written' | 'fixed' | 'outlived';
  @Column('text') changes!: string;
}

/** A steward's word that some rows of a cluster are not the same. */
@Entity('distinctions')
export class StoredDistinction {
  @PrimaryGeneratedColumn('identity', { type: 'integer' }) id!: number;
  @Column('integer') checkId!: number;
  @Column('bigint', { array: true }) violationIds!: number[];
  /** One for each of those rows. */
  @Column('integer', { array: true }) sides!: number[];
  @Column('text') author!: string;
  @Column('timestamptz') at!: Date;
}
