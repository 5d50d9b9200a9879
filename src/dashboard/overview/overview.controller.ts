import { Controller, Get, Query } from '@nestjs/common';
import { Snapshot } from '../../auth/roles.js';
import { IncidentRepository } from '../../events/incidents/incident.repository.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { TaskDayRepository } from '../../monitor/results/task-day.repository.js';
import { Health } from '../../monitor/worker/health.js';
import { Clock } from '../../support/time.js';
import { PeriodQuery } from '../shell/dto.js';
import { paged } from '../shell/paging.js';
import { leadingZone, periodOf } from '../shell/period.js';
import { Page } from '../shell/reply.js';
import { Input } from '../shell/request.js';
import { ScoreCards } from '../shell/score-card.js';
import { chosenTasks, incidentScope, choicesOf } from '../tasks/chosen.js';
import { TaskQuery } from '../tasks/dto.js';
import { TaskQueries } from '../tasks/tasks.queries.js';
import { headlineOf, WORST_FIRST } from './headline.js';
import { GROUPINGS, taskGroups, type Grouping } from './task-groups.js';

class OverviewQuery extends TaskQuery {
  @Input((raw) => GROUPINGS.find((one) => one === raw), { enum: GROUPINGS }) by?: Grouping;
}

const GROUPS_SHOWN = 20;
const INCIDENTS_SHOWN = 8;
const SPARK_DAYS = 30;

@Controller()
export class OverviewController {
  constructor(
    private readonly taskDays: TaskDayRepository,
    private readonly incidents: IncidentRepository,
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
    const summaries = await this.tasks.summaries(chosen);
    const tallies = await this.taskDays.talliesByTask(
      chosen.map(({ id }) => id),
      { from, to },
    );
    const open = await this.incidents.search({ ...scope, isOpen: true, limit: INCIDENTS_SHOWN });
    const tasks = summaries
      .map((task) => {
        const own = (tallies.get(task.id) ?? []).slice(-SPARK_DAYS);
        const scores = own.map((tally) => (tally?.scored ? tally.total / tally.scored : null));
        return { ...task, tallies: own, scores, score: scores.at(-1) };
      })
      .sort((a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status));

    return new Page(new URL('overview.hbs', import.meta.url), 'Overview', {
      headline: headlineOf(tasks, this.health.isStalled, isFiltered),
      ...(await this.scoreCards.of(tallies, from, snapshot.config.timezone, snapshot.config.root.target)),
      ...choicesOf(snapshot),
      isFiltered,
      periods,
      taskCount: tasks.length,
      by: query.by,
      list: query.by
        ? await paged<object>({ page: query.page, limit: GROUPS_SHOWN }, taskGroups(tasks, query.by))
        : await paged(query, tasks),
      open,
      openCount: open[0]?.total ?? 0,
      closed: await this.incidents.search({ ...scope, isOpen: false, limit: 4 }),
    });
  }
}
