import { RepositoryOf } from '../../store/repository.js';
import { Person } from '../entities.js';

export class PersonRepository extends RepositoryOf(Person) {
  /** Until the transaction ends, nobody else gives out a name. */
  async lockNames(): Promise<string[]> {
    await this.execute('lock table people in exclusive mode');
    return this.values('select name from people');
  }
}
