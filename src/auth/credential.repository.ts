import { In, LessThan } from 'typeorm';
import { RepositoryOf } from '../store/repository.js';
import { Credential } from './entities.js';

export class CredentialRepository extends RepositoryOf(Credential) {
  /** Ends a user's sessions and links. */
  async endAccess(name: string): Promise<void> {
    await this.delete({ name, kind: In(['session', 'setup', 'link']) });
  }

  /** Marks something as used. False if it has been before, by any daemon. */
  async spend(hash: string, now: Date, until: Date): Promise<boolean> {
    await this.delete({ kind: 'spent', expiresAt: LessThan(now) });
    const sql = `insert into credentials (hash, kind, name, created_at, expires_at) values ($1, 'spent', '', $2, $3)
      on conflict do nothing returning hash`;
    return !!(await this.row(sql, hash, now, until));
  }
}
