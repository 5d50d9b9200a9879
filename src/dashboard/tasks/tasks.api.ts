import { Body, Controller, Get, Param, Post, Put, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Needs, Snapshot, Who, type Visitor } from '../../auth/roles.js';
import type { RegisteredTask } from '../../definitions/registered-task.js';
import { requireWhollyOwn } from '../../events/incidents/sight.js';
import { ConfigService } from '../../monitor/config/config.service.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { ResultRepository } from '../../monitor/results/result.repository.js';
import { askingFor } from '../../monitor/runs/lookback.js';
import { distinct } from '../../support/collections.js';
import { NotFound, UserError } from '../../support/errors.js';
import { Clock } from '../../support/time.js';
import { ExpectedMarks } from '../rules/expected-marks.js';
import { PageOf, PageQuery, type Paged } from '../shell/dto.js';
import { NamedTask } from '../shell/named-task.js';
import { Operation } from '../shell/operation.js';
import { paged } from '../shell/paging.js';
import { uuidOf, idOf } from '../shell/request.js';
import { asSeenBy } from './as-seen-by.js';
import { chosenTasks } from './chosen.js';
import {
  ExpectedRequest,
  ResultRow,
  RunAnswer,
  RunRequest,
  RunsRequest,
  TaskQuery,
  TaskSummary,
  WindowRequest,
  WindowRow,
} from './dto.js';
import { RunRequests } from './run-requests.js';
import { TaskQueries } from './tasks.queries.js';
import { WindowQueries } from './windows.queries.js';

@Controller('api')
@ApiTags('Tasks')
export class TasksApi {
  constructor(
    private readonly tasks: TaskQueries,
    private readonly runs: RunRequests,
    private readonly results: ResultRepository,
    private readonly marks: ExpectedMarks,
    private readonly windows: WindowQueries,
    private readonly configs: ConfigService,
    private readonly clock: Clock,
  ) {}

  @Get('tasks')
  @Operation('The enabled tasks, each with its status and last run.', PageOf(TaskSummary))
  async list(@Query() query: TaskQuery, @Snapshot() snapshot: ConfigSnapshot): Promise<Paged<TaskSummary>> {
    const chosen = chosenTasks(snapshot, query);
    return paged(query, (limit, offset) => this.tasks.summaries(chosen.slice(offset, offset + limit)));
  }

  @Post('tasks/:task/run')
  @Needs('steward')
  @Operation(
    'Runs a task, records it and fires its events. With from and to, it fills history and fires none.',
    RunAnswer,
  )
  async run(
    @NamedTask() { task }: RegisteredTask,
    @Body() { range }: RunRequest,
    @Snapshot() snapshot: ConfigSnapshot,
    @Who() visitor: Visitor,
  ): Promise<RunAnswer> {
    return { runs: await this.runs.run([task.name], { range }, snapshot, visitor) };
  }

  @Post('runs')
  @Needs('steward')
  @Operation('Runs several tasks together, upstream first, so that one cause makes one alert.', RunAnswer)
  async runTogether(
    @Body() { tasks, range }: RunsRequest,
    @Snapshot() snapshot: ConfigSnapshot,
    @Who() visitor: Visitor,
  ): Promise<RunAnswer> {
    if (!tasks.length) throw new UserError('Give "tasks", a list of names.');
    return { runs: await this.runs.run(distinct(tasks), { range }, snapshot, visitor) };
  }

  @Get('tasks/:task/windows')
  @Operation("A task's recent windows, checked or not, the newest first.", PageOf(WindowRow))
  async windowsOf(@NamedTask() registered: RegisteredTask, @Query() query: PageQuery): Promise<Paged<WindowRow>> {
    return paged(query, (await this.windows.recent(registered)).reverse());
  }

  @Post('tasks/:task/windows/check')
  @Needs('steward')
  @Operation(
    'Checks one window again: with an ordinary run if it is within the lookback, and else as filled history.',
    RunAnswer,
  )
  async checkAgain(
    @NamedTask() { task }: RegisteredTask,
    @Body() { window }: WindowRequest,
    @Snapshot() snapshot: ConfigSnapshot,
    @Who() visitor: Visitor,
  ): Promise<RunAnswer> {
    return { runs: await this.runs.run([task.name], askingFor(window, task, this.clock.now()), snapshot, visitor) };
  }

  @Get('runs/:id')
  @Operation('The results of one run, as "assay run --json" prints them.', RunAnswer)
  async oneRun(
    @Param('id') id: string,
    @Who() visitor: Visitor,
    @Snapshot() snapshot: ConfigSnapshot,
  ): Promise<RunAnswer> {
    return { runs: await this.runs.reportsOf(uuidOf(id), snapshot, visitor) };
  }

  @Post('tasks/:task/dismiss')
  @Needs('steward')
  @Operation('Stops waiting for a table that matched "tables" and has gone.')
  dismiss(@NamedTask() { id, task }: RegisteredTask, @Snapshot() { access }: ConfigSnapshot): Promise<void> {
    requireWhollyOwn(id, access);
    return this.configs.dismiss(task.name);
  }

  @Get('tasks/:task/rules/:rule/results')
  @Operation("A rule's results, the newest first.", PageOf(ResultRow))
  resultsOfRule(
    @NamedTask() { task, checks }: RegisteredTask,
    @Param('rule') rule: string,
    @Query() query: PageQuery,
    @Who() visitor: Visitor,
    @Snapshot() { access }: ConfigSnapshot,
  ): Promise<Paged<ResultRow>> {
    const checkId = checks.get(rule)?.id;
    if (!checkId) throw new NotFound(`The task "${task.name}" has no rule "${rule}".`);
    return paged(query, async (take, skip) => {
      const results = await this.results.find({ where: { checkId }, order: { at: 'desc', id: 'desc' }, take, skip });
      // What a rule remembers may hold quantiles, which are profile values.
      return results.map((result) => ({
        ...asSeenBy(visitor, access, result, task),
        detail: { ...result.detail, state: undefined },
      }));
    });
  }

  @Put('results/:id/expected')
  @Needs('steward')
  @Operation('Marks a failed result as expected, or undoes that.')
  expect(
    @Param('id') id: string,
    @Body() { expected }: ExpectedRequest,
    @Snapshot() { access }: ConfigSnapshot,
  ): Promise<void> {
    return this.marks.set(idOf(id), expected, access);
  }
}
