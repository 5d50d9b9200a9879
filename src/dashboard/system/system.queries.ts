import { Injectable } from '@nestjs/common';
import { summarize } from '../../actions/summary.js';
import { may, type Visitor } from '../../auth/roles.js';
import { takeOverFault } from '../../events/deliveries/reroute.js';
import { UNDELIVERED, type Delivery } from '../../events/entities.js';
import { findIncidents } from '../../events/incidents/find-incidents.js';
import { ConfigService } from '../../monitor/config/config.service.js';
import type { Run } from '../../monitor/entities.js';
import { select } from '../../store/sql.js';
import { Store } from '../../store/store.js';
import { filterOf, paged, type Paged } from '../shell/paging.js';
import type { Fields } from '../shell/reply.js';

export type RunRow = Pick<Run, 'id' | 'trigger' | 'state' | 'status' | 'slot' | 'startedAt' | 'finishedAt' | 'note'> & {
  task: string;
  took: number | null;
};
export type DeliveryRow = Omit<Delivery, 'notice'> & {
  about: string;
  /** The other actions that it could be sent through. */
  alternatives: string[];
};

export interface SourceRow {
  name: string;
  type: string;
  tasks: number;
  lastRun: Date | null;
  fault?: string;
}

@Injectable()
export class SystemQueries {
  constructor(
    private readonly store: Store,
    private readonly live: ConfigService,
  ) {}

  runs(query: Fields): Promise<Paged<RunRow>> {
    return paged(query, (limit, offset) =>
      select<RunRow>(
        this.store.db,
        `select r.id, t.name as task, trigger, state, status, slot, started_at, finished_at, note, (extract(epoch from finished_at - started_at) * 1000)::float8 as took
         from runs r join tasks t on t.id = r.task_id where ($1::text is null or t.name = $1) and ($2::text is null or state = $2)
         order by seq desc limit $3 offset $4`,
        [filterOf(query.task), filterOf(query.state), limit, offset],
      ),
    );
  }

  /** A program's output may hold anything, so only admins see it. */
  deliveries(query: Fields, visitor: Visitor): Promise<Paged<DeliveryRow>> {
    return paged(query, async (limit, offset) => {
      const deliveries = await select<Delivery>(
        this.store.db,
        'select * from deliveries where ($1::text is null or action = $1) and ($2::text is null or state = $2) order by seq desc limit $3 offset $4',
        [filterOf(query.action), filterOf(query.state), limit, offset],
      );
      const actions = [...this.live.config.actions.values()];
      return deliveries.map(({ notice, output, ...delivery }) => ({
        ...delivery,
        about: summarize(notice).title,
        alternatives: (UNDELIVERED.includes(delivery.state) ? actions : [])
          .filter((action) => action.name !== delivery.action && !takeOverFault(action, notice))
          .map(({ name }) => name),
        output: may(visitor, 'admin') ? output : null,
      }));
    });
  }

  /** From what runs have found: a page never asks a source. */
  async sources(): Promise<SourceRow[]> {
    const { db } = this.store;
    const used = await select<{ source: string; tasks: number; lastRun: Date | null }>(
      db,
      'select source, count(*) as tasks, max(finished_at) as last_run from tasks t left join runs r on r.id = t.last_run_id where not retired group by 1',
    );
    const outages = await findIncidents(db, { isOpen: true, ofSources: true, limit: 1000 });
    return [...this.live.config.sources.values()].map(({ name, type }) => {
      const { tasks = 0, lastRun = null } = used.find(({ source }) => source === name) ?? {};
      return { name, type: type.name, tasks, lastRun, fault: outages.find(({ source }) => source === name)?.message };
    });
  }

  actions(): { name: string; type: string; tasks: number }[] {
    const { actions, tasks } = this.live.config;
    return [...actions.values()].map(({ name, type }) => ({
      name,
      type: type.name,
      tasks: [...tasks.values()].filter(({ subscriptions }) => subscriptions.some(({ action }) => action.name === name))
        .length,
    }));
  }
}
