import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { KeyPart } from '../../definitions/measure.js';
import type { RowSnapshot } from '../../rules/baselines.js';

/** The rows that one run of a check saw. They count only while a recorded result names them in its state. */
@Entity('baselines')
export class Baseline {
  @PrimaryColumn('uuid') id!: string;
  @Column('integer') checkId!: number;
  @Column('uuid') runId!: string;
  @Column('text') measure!: string;
  @Column('jsonb') key!: KeyPart[];
  @Column('jsonb') seen!: RowSnapshot;
  @Column('jsonb') kept!: RowSnapshot;
}

@Entity('baseline_chunks')
export class BaselineChunk {
  @PrimaryColumn('integer') checkId!: number;
  @PrimaryColumn('text') id!: string;
  @Column('bytea') data!: Buffer;
}
