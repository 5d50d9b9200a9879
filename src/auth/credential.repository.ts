import { In } from 'typeorm';
import { RepositoryOf } from '../store/repository.js';
import { Credential } from './entities.js';

export class CredentialRepository extends RepositoryOf(Credential) {
  /** Ends a user's sessions and links. */
  async endAccess(name: string): Promise<void> {
    await this.delete({ name, kind: In(['session', 'setup', 'link']) });
  }
}
