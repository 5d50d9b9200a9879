import { Injectable } from '@nestjs/common';
import { dependenciesOf, type Direction } from '../../definitions/dependencies.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import type { TaskStatus } from '../../monitor/tasks/task-status.js';
import { TaskSummary } from './dto.js';
import { TaskQueries } from './tasks.queries.js';

interface LineageNode {
  name: string;
  status: TaskStatus;
  /** The next tasks in the same direction. */
  branches: LineageNode[];
}

/** One side of a task's drawing. `more` counts the tasks that there is no room for. */
interface LineageSide {
  branches: LineageNode[];
  more: number;
}

const MOST_DRAWN = 8;

/** What a task depends on and what depends on it, two steps each way. A task is drawn once, at its nearest. */
@Injectable()
export class LineageQueries {
  constructor(private readonly tasks: TaskQueries) {}

  async of(name: string, snapshot: ConfigSnapshot): Promise<Record<Direction, LineageSide> | undefined> {
    if (!dependenciesOf(snapshot.config).isLinked(name)) return undefined;
    return {
      upstream: await this.side(name, 'upstream', snapshot),
      downstream: await this.side(name, 'downstream', snapshot),
    };
  }

  async side(name: string, direction: Direction, { config, tasks }: ConfigSnapshot): Promise<LineageSide> {
    const dependencies = dependenciesOf(config);
    const all = dependencies.allOf(name, direction);
    const summaries = await this.tasks.briefs(all.flatMap((one) => tasks.get(one) ?? []));
    // Where there is no room for all, those in trouble are drawn.
    const isWell = ({ status }: Pick<TaskSummary, 'status'>): number => Number(status === 'pass');
    const undrawn = new Map(summaries.toSorted((a, b) => isWell(a) - isWell(b)).map((one) => [one.name, one.status]));
    const nextTo = (from: string): LineageNode[] => {
      const [next, room] = [new Set(dependencies.nextTo(from, direction)), MOST_DRAWN - (all.length - undrawn.size)];
      const chosen = [...undrawn].filter(([one]) => next.has(one)).slice(0, room);
      for (const [one] of chosen) undrawn.delete(one);
      return chosen.map(([one, status]) => ({ name: one, status, branches: [] }));
    };
    const branches = nextTo(name).map((node) => ({ ...node, branches: nextTo(node.name) }));
    return { branches, more: undrawn.size };
  }
}
