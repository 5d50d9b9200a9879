import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';
import type { VersionedSection } from '../../definitions/config.js';

@Entity('definition_versions')
export class DefinitionVersion {
  @PrimaryGeneratedColumn('identity') id!: number;
  /** The same for all versions of one definition, whatever it is called. */
  @Column('integer') identity!: number;
  @Column('text') section!: VersionedSection;
  @Column('text') name!: string;
  @Column('integer') version!: number;
  @Column('text') origin!: 'file' | 'dashboard';
  /** Null records a deletion. */
  @Column('json', { nullable: true }) body!: object | null;
  @Column('text') author!: string;
  /** Whether Assay itself has brought it back, after a file that stood in for it had gone. */
  @Column('boolean') isRestored!: boolean;
  @Column('timestamptz') createdAt!: Date;
}
