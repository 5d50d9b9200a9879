import { Injectable } from '@nestjs/common';
import { isJob } from '../../actions/action.js';
import { summarize } from '../../actions/summary.js';
import { may, type Visitor } from '../../auth/roles.js';
import { DeliveryRepository } from '../../events/deliveries/delivery.repository.js';
import { discreet } from '../../events/deliveries/discreet.js';
import { UNDELIVERED } from '../../events/deliveries/entities.js';
import { takeOverFault } from '../../events/deliveries/reroute.js';
import { IncidentRepository } from '../../events/incidents/incident.repository.js';
import { Access } from '../../monitor/config/access/access.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import type { RunRow } from '../../monitor/runs/dto.js';
import { RunRepository } from '../../monitor/runs/run.repository.js';
import { TaskRepository } from '../../monitor/tasks/task.repository.js';
import type { Paged } from '../shell/dto.js';
import { digestOf } from '../../support/digest.js';
import { paged } from '../shell/paging.js';
import type { RunQuery, DeliveryQuery, DeliveryRow, SourceRow } from './dto.js';

@Injectable()
export class SystemQueries {
  constructor(
    private readonly tasks: TaskRepository,
    private readonly incidents: IncidentRepository,
    private readonly stored: DeliveryRepository,
    private readonly storedRuns: RunRepository,
  ) {}

  runs(query: RunQuery, { seen }: Access): Promise<Paged<RunRow>> {
    return paged(query, (limit, offset) => this.storedRuns.newest(query, seen, limit, offset));
  }

  /** A program's output may hold anything, so only admins see more than its exit status. */
  deliveries(query: DeliveryQuery, visitor: Visitor, { config, access }: ConfigSnapshot): Promise<Paged<DeliveryRow>> {
    return paged(query, async (limit, offset) => {
      const deliveries = await this.stored.newest(query, access.seen, limit, offset);
      const own = await this.stored.idsWithin({ ids: deliveries.map(({ id }) => id) }, access.own);
      const actions = [...config.actions.values()].filter(({ name }) => access.ofAction(name) === 'full');
      return deliveries.map(({ notice, output, addressed, taskIds, checkIds, ...delivery }) => ({
        ...delivery,
        about: summarize(discreet(notice, (task, rule) => access.mayName(task, rule))).title,
        isOwn: own.includes(delivery.id),
        isJob: isJob(config.actions.get(delivery.action)),
        alternatives: (UNDELIVERED.includes(delivery.state) && own.includes(delivery.id) ? actions : [])
          .filter((action) => action.name !== delivery.action && !takeOverFault(action, notice))
          .map(({ name }) => name),
        output: may(visitor, 'admin') ? output : (/^Exit status \d+/.exec(output ?? '')?.[0] ?? null),
      }));
    });
  }

  async givenUp(action: string | undefined, { own }: Access): Promise<{ count: number; digest: string }> {
    const ids = await this.stored.idsWithin({ action, state: 'dead' }, own);
    return { count: ids.length, digest: digestOf(ids) };
  }

  /** From what runs have found: a page never asks a source. */
  async sources({ config, access }: ConfigSnapshot): Promise<SourceRow[]> {
    const used = await this.tasks.countBySource(access.seen);
    const outages = await this.incidents.search({ within: access.seen, isOpen: true, ofSources: true, limit: 1000 });
    return [...config.sources.values()].map(({ name, type }) => {
      const { tasks = 0, lastRun = null } = used.find(({ source }) => source === name) ?? {};
      return { name, type: type.name, tasks, lastRun, fault: outages.find(({ source }) => source === name)?.message };
    });
  }

  actions({
    config: { actions, tasks },
    access,
  }: ConfigSnapshot): { name: string; type: string; tasks: number; isOwn: boolean }[] {
    return [...actions.values()].map(({ name, type }) => ({
      name,
      type: type.name,
      isOwn: access.ofAction(name) === 'full',
      tasks: [...tasks.values()].filter(({ subscriptions }) => subscriptions.some(({ action }) => action.name === name))
        .length,
    }));
  }
}
