import { Injectable } from '@nestjs/common';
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

  /** A program's output may hold anything, so only admins see it. */
  deliveries(query: DeliveryQuery, visitor: Visitor, config: Config): Promise<Paged<DeliveryRow>> {
    return paged(query, async (limit, offset) => {
      const deliveries = await this.stored.newest(query, limit, offset);
      const actions = [...config.actions.values()];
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
