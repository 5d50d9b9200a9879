import { Injectable } from '@nestjs/common';
import { summarize } from '../../actions/summary.js';
import { may, type Visitor } from '../../auth/roles.js';
import { DeliveryRepository } from '../../events/deliveries/delivery.repository.js';
import { Delivery, UNDELIVERED } from '../../events/deliveries/entities.js';
import { takeOverFault } from '../../events/deliveries/reroute.js';
import { IncidentRepository } from '../../events/incidents/incident.repository.js';
import { ConfigService } from '../../monitor/config/config.service.js';
import { TaskRepository } from '../../monitor/tasks/task.repository.js';
import type { Fields } from '../../support/input.js';
import { filterOf, paged, type Paged } from '../shell/paging.js';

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
    private readonly tasks: TaskRepository,
    private readonly incidents: IncidentRepository,
    private readonly stored: DeliveryRepository,
    private readonly live: ConfigService,
  ) {}

  /** A program's output may hold anything, so only admins see it. */
  deliveries(query: Fields, visitor: Visitor): Promise<Paged<DeliveryRow>> {
    return paged(query, async (limit, offset) => {
      const deliveries = await this.stored.newest(
        { action: filterOf(query.action), state: filterOf(query.state) },
        limit,
        offset,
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
    const used = await this.tasks.countBySource();
    const outages = await this.incidents.search({ isOpen: true, ofSources: true, limit: 1000 });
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
