import { RepositoryOf } from '../../store/repository.js';
import type { TimelineEntry } from './dto.js';
import { IncidentEntry } from './entities.js';

export class IncidentEntryRepository extends RepositoryOf(IncidentEntry) {
  timelineOf(incidentId: number): Promise<TimelineEntry[]> {
    const sql = `select e.*, (
        select json_agg(json_build_object('action', action, 'recipient', recipient, 'state', state) order by seq) from deliveries d where d.message_id = e.message_id
      ) as deliveries from incident_entries e where incident_id = $1 order by id desc limit 200`;
    return this.rows(sql, incidentId);
  }

  /** Only what results have written. People's notes and the record of who was told stay. */
  replaceMessages(checkId: number, text: string): Promise<void> {
    const sql = `update incident_entries set text = $2
      where author is null and message_id is null and incident_id in (select id from incidents where check_id = $1)`;
    return this.execute(sql, checkId, text);
  }
}
