import { Not } from 'typeorm';
import { RepositoryOf } from '../store/repository.js';
import { User } from './entities.js';

export class UserRepository extends RepositoryOf(User) {
  /** One who is only invited cannot sign in. */
  hasWorkingAdmin(): Promise<boolean> {
    return this.existsBy({ role: 'admin', passwordHash: Not('') });
  }

  lockAll(): Promise<void> {
    return this.execute('lock table users in exclusive mode');
  }
}
