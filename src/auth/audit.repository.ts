import { RepositoryOf } from '../store/repository.js';
import { AuditEntry } from './entities.js';

export class AuditRepository extends RepositoryOf(AuditEntry) {
  newest(take: number, skip: number): Promise<AuditEntry[]> {
    return this.find({ order: { id: 'desc' }, take, skip });
  }
}
