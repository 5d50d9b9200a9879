import { RepositoryOf } from '../../store/repository.js';
import { distinctBy } from '../../support/collections.js';
import { LedgerScope } from './entities.js';

export class LedgerScopeRepository extends RepositoryOf(LedgerScope) {
  markSeen(scopes: Omit<LedgerScope, 'seenBefore'>[]): Promise<void> {
    const once = distinctBy(scopes, ({ checkId, scope }) => `${checkId} ${scope}`);
    return this.upsertAll(once, { seen_before: 'ledger_scopes.seen_at' });
  }
}
