import { Injectable } from '@nestjs/common';
import { isJob } from '../../actions/action.js';
import { summarize } from '../../actions/summary.js';
import { may, type Visitor } from '../../auth/roles.js';
import type { Config } from '../../definitions/config.js';
import { DeliveryRepository } from '../../events/deliveries/delivery.repository.js';
import { UNDELIVERED } from '../../events/deliveries/entities.js';
import { takeOverFault } from '../../events/deliveries/reroute.js';
import { IncidentRepository } from '../../events/incidents/incident.repository.js';
import type { RunRow } from '../../monitor/runs/dto.js';
import { RunRepository } from '../../monitor/runs/run.repository.js';
import { TaskRepository } from '../../monitor/tasks/task.repository.js';
import type { Paged } from '../shell/dto.js';
import { digestOf } from '../shell/forms/digest.js';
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

  runs(query: RunQuery): Promise<Paged<RunRow>> {
    return paged(query, (limit, offset) => this.storedRuns.newest(query, limit, offset));
  }

  /** A program's output may hold anything, so only admins see more than its exit status. */
  deliveries(query: DeliveryQuery, visitor: Visitor, config: Config): Promise<Paged<DeliveryRow>> {
    return paged(query, async (limit, offset) => {
      const deliveries = await this.stored.newest(query, limit, offset);
      const actions = [...config.actions.values()];
      return deliveries.map(({ notice, output, addressed: _, ...delivery }) => ({
        ...delivery,
        about: summarize(notice).title,
        isJob: isJob(config.actions.get(delivery.action)),
        alternatives: (UNDELIVERED.includes(delivery.state) ? actions : [])
          .filter((action) => action.name !== delivery.action && !takeOverFault(action, notice))
          .map(({ name }) => name),
        output: may(visitor, 'admin') ? output : (/^Exit status \d+/.exec(output ?? '')?.[0] ?? null),
      }));
    });
  }

  async givenUp(action?: string): Promise<{ count: number; digest: string }> {
    const where = { state: 'dead' as const, ...(action && { action }) };
    const all = await this.stored.find({ select: { id: true }, where, order: { id: 'asc' } });
    return { count: all.length, digest: digestOf(all.map(({ id }) => id)) };
  }

  /** From what runs have found: a page never asks a source. */
  async sources(config: Config): Promise<SourceRow[]> {
    const used = await this.tasks.countBySource();
    const outages = await this.incidents.search({ isOpen: true, ofSources: true, limit: 1000 });
    return [...config.sources.values()].map(({ name, type }) => {
      const { tasks = 0, lastRun = null } = used.find(({ source }) => source === name) ?? {};
      return { name, type: type.name, tasks, lastRun, fault: outages.find(({ source }) => source === name)?.message };
    });
  }

  actions({ actions, tasks }: Config): { name: string; type: string; tasks: number }[] {
    return [...actions.values()].map(({ name, type }) => ({
      name,
      type: type.name,
      tasks: [...tasks.values()].filter(({ subscriptions }) => subscriptions.some(({ action }) => action.name === name))
        .length,
    }));
  }
}
