import { troublesIn, type Notice } from '../../actions/notice.js';
import { RepositoryOf } from '../../store/repository.js';
import { distinct } from '../../support/collections.js';
import { Hearing } from './entities.js';

export class HearingRepository extends RepositoryOf(Hearing) {
  /** For the events other than recoveries. Whoever has heard once has heard for good. */
  record(notice: Notice, hearers: string[], hasHeard: boolean): Promise<void> {
    const ids = troublesIn(notice).sort((a, b) => a - b);
    const names = distinct(hearers.map((hearer) => hearer.toLowerCase())).sort();
    const rows = ids.flatMap((incidentId) => names.map((hearer) => ({ incidentId, hearer, hasHeard })));
    return this.upsertAll(rows, { has_heard: 'hearings.has_heard or excluded.has_heard' });
  }
}
