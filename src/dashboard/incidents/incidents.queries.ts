import { Injectable } from '@nestjs/common';
import type { DeliveryState, IncidentEntry, Silence } from '../../events/entities.js';
import { findIncidents, type IncidentRow } from '../../events/incidents/find-incidents.js';
import type { SilenceRequest } from '../../events/incidents/incidents.service.js';
import { select } from '../../store/sql.js';
import { Store } from '../../store/store.js';
import { NotFound } from '../../support/errors.js';
import { Clock } from '../../support/time.js';
import { filterOf, paged, type Paged } from '../shell/paging.js';
import { textOf, type Fields } from '../shell/reply.js';

export type TimelineEntry = IncidentEntry & { deliveries: { recipient: string; state: DeliveryState }[] | null };
export type NamedSilence = Silence & { task: string | null; rule: string | null };

export const silenceOf = (body: Fields): SilenceRequest => ({ for: textOf(body.for), reason: textOf(body.reason) });

@Injectable()
export class IncidentQueries {
  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {}

  list(query: Fields): Promise<Paged<IncidentRow>> {
    const isOpen = query.state === 'all' ? undefined : query.state !== 'closed';
    return paged(query, (limit, offset) =>
      findIncidents(this.store.db, { isOpen, task: filterOf(query.task), limit, offset, now: this.clock.now() }),
    );
  }

  async one(id: number): Promise<IncidentRow & { timeline: TimelineEntry[] }> {
    const [incident] = await findIncidents(this.store.db, { id, now: this.clock.now() });
    if (!incident) throw new NotFound('There is no such incident.');
    const timeline = await select<TimelineEntry>(
      this.store.db,
      `select e.*, (select json_agg(json_build_object('recipient', recipient, 'state', state) order by seq) from deliveries d where d.message_id = e.message_id) as deliveries
       from incident_entries e where incident_id = $1 order by id desc limit 200`,
      [id],
    );
    return { ...incident, timeline };
  }

  silences(): Promise<NamedSilence[]> {
    return select(
      this.store.db,
      `select s.*, t.name as task, c.name as rule from silences s left join checks c on c.id = s.check_id
       left join tasks t on t.id = coalesce(s.task_id, c.task_id) where until > $1 order by until`,
      [this.clock.now()],
    );
  }
}
