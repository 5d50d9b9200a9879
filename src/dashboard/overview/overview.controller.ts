import { Controller, Get, Query } from '@nestjs/common';
import { Snapshot } from '../../auth/roles.js';
import { IncidentsService } from '../../events/incidents/incidents.service.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { TaskDayRepository } from '../../monitor/results/task-day.repository.js';
import { dayNumber, dayOf } from '../../monitor/results/trend.js';
import { Health } from '../../monitor/worker/health.js';
import { distinct } from '../../support/collections.js';
import { Clock } from '../../support/time.js';
import { Paged, PeriodQuery } from '../shell/dto.js';
import { paged } from '../shell/paging.js';
import { leadingZone, periodOf } from '../shell/period.js';
import { Page } from '../shell/reply.js';
import { Input } from '../shell/request.js';
import { ScoreCards } from '../shell/score-card.js';
import { chosenTasks, incidentScope, choicesOf } from '../tasks/chosen.js';
import { TaskQuery, TaskSummary } from '../tasks/dto.js';
import { TaskQueries } from '../tasks/tasks.queries.js';
import { headlineOf, WORST_FIRST } from './headline.js';
import { GROUPINGS, taskGroups, type Grouping } from './task-groups.js';

class OverviewQuery extends TaskQuery {
  @Input((raw) => GROUPINGS.find((one) => one === raw), { enum: GROUPINGS }) by?: Grouping;
}

const GROUPS_SHOWN = 20;
const INCIDENTS_SHOWN = 8;
const SPARK_DAYS = 30;

type Brief = Omit<TaskSummary, 'strip'>;

const idsOf = (tasks: Brief[]): number[] => tasks.map(({ id }) => id);

@Controller()
export class OverviewController {
  constructor(
    private readonly taskDays: TaskDayRepository,
    private readonly incidents: IncidentsService,
    private readonly tasks: TaskQueries,
    private readonly scoreCards: ScoreCards,
    private readonly health: Health,
    private readonly clock: Clock,
  ) {}

  @Get()
  async show(
    @Query() period: PeriodQuery,
    @Query() query: OverviewQuery,
    @Snapshot() snapshot: ConfigSnapshot,
  ): Promise<Page> {
    const { from, to, periods } = periodOf(period, this.clock.now(), leadingZone(snapshot.config, this.clock.now()));
    const chosen = chosenTasks(snapshot, query);
    const isFiltered = !!(query.task ?? query.tag ?? query.owner);
    const scope = incidentScope(snapshot, query);
    const tasks = (await this.tasks.briefs(chosen)).sort(
      (a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status),
    );
    const open = await this.incidents.search({ ...scope, isOpen: true, limit: INCIDENTS_SHOWN });
    const { timezone, root } = snapshot.config;

    return new Page(new URL('overview.hbs', import.meta.url), 'Overview', {
      headline: headlineOf(tasks, this.health.isStalled, isFiltered),
      ...(await this.scoreCards.of(idsOf(tasks), { from, to }, timezone, root.target)),
      ...choicesOf(snapshot),
      isFiltered,
      periods,
      taskCount: tasks.length,
      by: query.by,
      list: await this.listOf(tasks, query, to, snapshot),
      open,
      openCount: open[0]?.total ?? 0,
      closed: await this.incidents.search({ ...scope, isOpen: false, limit: 4 }),
    });
  }

  /** One page of tasks, or of groups of them. */
  private async listOf(
    tasks: Brief[],
    query: OverviewQuery,
    today: string,
    snapshot: ConfigSnapshot,
  ): Promise<Paged<object>> {
    if (!query.by) {
      const page = await paged(query, tasks);
      return { ...page, items: page.items.map(await this.rowsFor(page.items, today, snapshot)) };
    }
    const tallies = await this.taskDays.talliesByTask(idsOf(tasks), { from: today, to: today });
    const groups = taskGroups(tasks, query.by, ({ id }) => tallies.get(id)?.[0]);
    const page = await paged({ page: query.page, limit: GROUPS_SHOWN }, groups);
    const rowOf = await this.rowsFor(
      page.items.flatMap((group) => group.tasks),
      today,
      snapshot,
    );
    return { ...page, items: page.items.map((group) => ({ ...group, tasks: group.tasks.map(rowOf) })) };
  }

  /** Reads the recent runs and scores of just the tasks that are shown. */
  private async rowsFor(shown: Brief[], today: string, { tasks }: ConfigSnapshot): Promise<(task: Brief) => object> {
    const summaries = await this.tasks.summaries(distinct(shown).flatMap(({ name }) => tasks.get(name) ?? []));
    const from = dayOf(dayNumber(today) - SPARK_DAYS + 1);
    const tallies = await this.taskDays.talliesByTask(idsOf(shown), { from, to: today });
    return (task) => {
      const scores = (tallies.get(task.id) ?? []).map((tally) => (tally?.scored ? tally.total / tally.scored : null));
      return { ...task, strip: summaries.find(({ id }) => id === task.id)?.strip, scores, score: scores.at(-1) };
    };
  }
}
