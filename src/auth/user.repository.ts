import { Not } from 'typeorm';
import { RepositoryOf } from '../store/repository.js';
import { User } from './entities.js';

/** Names that differ only in case are one name. */
export const folded = (name: string): string => name.normalize().toLowerCase();

export class UserRepository extends RepositoryOf(User) {
  /** One who is only invited cannot sign in. */
  hasWorkingAdmin(): Promise<boolean> {
    return this.existsBy({ role: 'admin', passwordHash: Not('') });
  }

  /** The name as it is stored. An older store may have two that differ only in case, so the exact one comes first. */
  async spellingOf(typed: string): Promise<string | undefined> {
    const names = await this.values<string>('select name from users order by name');
    return names.includes(typed) ? typed : names.find((name) => folded(name) === folded(typed));
  }

  lockAll(): Promise<void> {
    return this.execute('lock table users in exclusive mode');
  }
}
