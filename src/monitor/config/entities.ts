import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

@Entity('definition_versions')
export class DefinitionVersion {
  @PrimaryGeneratedColumn('identity') id!: number;
  @Column('text') section!: string;
  @Column('text') name!: string;
  @Column('integer') version!: number;
  @Column('text') origin!: 'file' | 'dashboard';
  /** Null records a deletion. */
  @Column('json', { nullable: true }) body!: object | null;
  @Column('text') author!: string;
  @Column('timestamptz') createdAt!: Date;
}
