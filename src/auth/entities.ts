import { Column, Entity, PrimaryColumn, PrimaryGeneratedColumn } from 'typeorm';
import type { Role } from './roles.js';

@Entity('users')
export class User {
  @PrimaryColumn('text') name!: string;
  @Column('text') role!: Role;
  @Column('text') passwordHash!: string;
  @Column('text', { array: true }) groups!: string[];
}

@Entity('credentials')
export class Credential {
  @PrimaryColumn('text') hash!: string;
  /** A `setup` link sets a password, once. A `link` signs in. A `spent` one marks a trip to the provider as used. */
  @Column('text') kind!: 'session' | 'token' | 'setup' | 'link' | 'spent';
  /** The user's name, or a token's own. */
  @Column('text') name!: string;
  @Column('text', { nullable: true }) role!: Role | null;
  /** A token's. A session has those of its user. */
  @Column('text', { array: true }) groups!: string[];
  @Column('timestamptz') createdAt!: Date;
  @Column('timestamptz', { nullable: true }) expiresAt!: Date | null;
  /** For the session of a `Person`: a digest of the provider's settings. */
  @Column('text', { nullable: true }) vouchedUnder!: string | null;
}

/** Someone who signs in through a provider. */
@Entity('people')
export class Person {
  @PrimaryColumn('text') issuer!: string;
  @PrimaryColumn('text') subject!: string;
  /** Given at their first sign-in, and theirs for good: logs and notes know people by their names. */
  @Column('text') name!: string;
  @Column('text') knownAs!: string;
  @Column('text', { array: true }) groups!: string[];
  @Column('timestamptz') signedInAt!: Date;
}

@Entity('audit_log')
export class AuditEntry {
  @PrimaryGeneratedColumn('identity', { type: 'bigint' }) id!: number;
  @Column('timestamptz') at!: Date;
  @Column('text') actor!: string;
  @Column('text') address!: string;
  @Column('text') action!: string;
  @Column('jsonb') detail!: Record<string, string>;
  @Column('integer') status!: number;
}
