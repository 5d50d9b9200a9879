import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Role } from './roles.js';

@Entity('users')
export class User {
  @PrimaryColumn('text') name!: string;
  @Column('text') role!: Role;
  @Column('text') passwordHash!: string;
}

@Entity('credentials')
export class Credential {
  @PrimaryColumn('text') hash!: string;
  /** A `setup` link sets a password, once. A `link` signs in. */
  @Column('text') kind!: 'session' | 'token' | 'setup' | 'link';
  /** The user's name, or a token's own. */
  @Column('text') name!: string;
  @Column('text') role!: Role | null;
  @Column('timestamptz') createdAt!: Date;
  @Column('timestamptz') expiresAt!: Date | null;
}

export const ACCESS_ENTITIES = [User, Credential];
