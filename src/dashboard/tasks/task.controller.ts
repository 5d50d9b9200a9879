import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { In } from 'typeorm';
import { may, Needs, Snapshot, Who, type Visitor } from '../../auth/roles.js';
import { By } from '../../auth/teams/by.js';
import { isInFiles } from '../../definitions/edit/with-dashboard.js';
import { checkIdsOf, type RegisteredTask } from '../../definitions/registered-task.js';
import { isWhollyOwn, requireWhollyOwn } from '../../events/incidents/sight.js';
import { DefinitionEditsService } from '../../monitor/authoring/definition-edits.service.js';
import type { Author } from '../../monitor/authoring/definitions.service.js';
import { ProfilesService } from '../../monitor/authoring/profiles.service.js';
import { ConfigService } from '../../monitor/config/config.service.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { CheckDayRepository } from '../../monitor/results/check-day.repository.js';
import { ResultRepository } from '../../monitor/results/result.repository.js';
import { zoneOfScores } from '../../monitor/results/save-scores.js';
import { askingFor } from '../../monitor/runs/lookback.js';
import { RunRepository } from '../../monitor/runs/run.repository.js';
import { taskPath } from '../../support/links.js';
import { Clock, SECOND } from '../../support/time.js';
import { plural, windowInWords } from '../../support/wording.js';
import { SuggestionsForm } from '../profiles/dto.js';
import { PageQuery, PeriodQuery } from '../shell/dto.js';
import { NamedTask } from '../shell/named-task.js';
import { paged } from '../shell/paging.js';
import { periodOf } from '../shell/period.js';
import { Page, Redirect } from '../shell/reply.js';
import { ScoreCards } from '../shell/score-card.js';
import { type TaskSummary, WindowRequest } from './dto.js';
import { LineageQueries } from './lineage.queries.js';
import { byColumn, ruleRows } from './rule-rows.js';
import { RunRequests } from './run-requests.js';
import { openSuggestions } from './suggestions.js';
import { TaskQueries } from './tasks.queries.js';
import { WindowQueries } from './windows.queries.js';

const RULES_SHOWN = 100;

@Controller('tasks/:task')
export class TaskController {
  constructor(
    private readonly storedRuns: RunRepository,
    private readonly results: ResultRepository,
    private readonly checkDays: CheckDayRepository,
    private readonly configs: ConfigService,
    private readonly tasks: TaskQueries,
    private readonly windows: WindowQueries,
    private readonly lineage: LineageQueries,
    private readonly scoreCards: ScoreCards,
    private readonly runs: RunRequests,
    private readonly profiles: ProfilesService,
    private readonly edits: DefinitionEditsService,
    private readonly clock: Clock,
  ) {}

  @Get()
  async show(
    @NamedTask() registered: RegisteredTask,
    @Query() period: PeriodQuery,
    @Query() { page }: PageQuery,
    @Who() visitor: Visitor,
    @Snapshot() snapshot: ConfigSnapshot,
  ): Promise<Page> {
    const { config, files, access } = snapshot;
    const isOthers = access.ofTask(registered.id) !== 'full';
    const mayAct = may(visitor, 'steward') && !isOthers;
    const [summary] = (await this.tasks.summaries([registered])) as [TaskSummary];
    const zone = zoneOfScores(registered.task, config.timezone);
    const { from, to, periods } = periodOf(period, this.clock.now(), zone);
    const { name, options, timezone, subscriptions } = registered.task;
    const latest = await this.results.current(registered.id);
    const scores = await this.checkDays.recentScores(checkIdsOf(registered), to);
    const rules = await paged({ page, limit: RULES_SHOWN }, ruleRows(registered, summary, latest, scores));
    // Suggestions quote values.
    const profile = mayAct ? await this.profiles.one(snapshot, name) : undefined;
    return new Page(new URL('task.hbs', import.meta.url), name, {
      task: {
        ...summary,
        description: options.description,
        runbook: options.runbook,
        timezone: options.schedule && timezone,
      },
      actions: [...new Set(subscriptions.map(({ action }) => action.name))],
      unfinished: await this.storedRuns.findOneBy({ taskId: registered.id, state: In(['queued', 'running']) }),
      rules,
      columns: byColumn(rules.items),
      lineage: await this.lineage.of(name, snapshot),
      calendar: await this.windows.calendar(registered),
      ...(await this.scoreCards.of([registered.id], { from, to }, zone)),
      periods,
      definition: summary.definition,
      isGone: registered.task.match === 'gone',
      isOthers,
      team: access.ofOwners(options.owner) === 'full' ? "its table's team" : options.owner,
      mayAct,
      isWhollyOwn: isWhollyOwn(registered.id, access),
      isInFiles: summary.definition !== name || isInFiles(files, { section: 'tasks', name }),
      isEditable:
        summary.definition === name &&
        !isInFiles(files, { section: 'tasks', name }) &&
        access.definitions.ofNamed({ section: 'tasks', name }) === 'full',
      suggestions: profile && openSuggestions(profile, config, registered.task),
    });
  }

  @Post('suggestions')
  @Needs('steward')
  async accept(
    @Param('task') name: string,
    @Body() { names, profile }: SuggestionsForm,
    @By() author: Author,
  ): Promise<Redirect> {
    const count = await this.edits.acceptSuggestions(name, profile, names, author);
    return new Redirect(taskPath(name), `Added ${plural(count, 'rule')}. They are checked from the next run.`);
  }

  @Post('dismiss')
  @Needs('steward')
  async dismiss(@NamedTask() { id, task }: RegisteredTask, @Snapshot() { access }: ConfigSnapshot): Promise<Redirect> {
    requireWhollyOwn(id, access);
    await this.configs.dismiss(task.name);
    return new Redirect('/', `${task.name} is dismissed. If its table returns, it will be checked again.`);
  }

  @Post('windows/check')
  @Needs('steward')
  async checkAgain(@NamedTask() { task }: RegisteredTask, @Body() { window }: WindowRequest): Promise<Redirect> {
    const isDone = await this.runs.runBriefly(task.name, 10 * SECOND, askingFor(window, task, this.clock.now()));
    const news = isDone ? 'has been checked.' : 'is being checked. Reload this page to see its results.';
    return new Redirect(taskPath(task.name), `The window of ${windowInWords(window)} ${news}`);
  }

  @Post('run')
  @Needs('steward')
  async run(@NamedTask() { task }: RegisteredTask): Promise<Redirect> {
    const isDone = await this.runs.runBriefly(task.name, 10 * SECOND);
    return new Redirect(
      taskPath(task.name),
      isDone ? 'The run has finished.' : 'The run has started. Reload this page to see its results.',
    );
  }
}
