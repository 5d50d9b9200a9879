import { Body, Controller, Get, Param, Post, Put, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { authorOf, Needs, Who, type Visitor } from '../../auth/roles.js';
import type { RunReport } from '../../engine/result.js';
import { DefinitionEditsService } from '../../monitor/authoring/definition-edits.service.js';
import { ProfilesService } from '../../monitor/authoring/profiles.service.js';
import { ConfigService } from '../../monitor/config/config.service.js';
import type { StoredResult } from '../../monitor/results/entities.js';
import { ProfileRepository, type TakenProfile } from '../../monitor/results/profile.repository.js';
import { ResultRepository } from '../../monitor/results/result.repository.js';
import { reportsOfRun } from '../../monitor/runs/reports.js';
import { RunRepository, type RunRow } from '../../monitor/runs/run.repository.js';
import { TaskRepository } from '../../monitor/tasks/task.repository.js';
import { Store } from '../../store/store.js';
import { NotFound } from '../../support/errors.js';
import { type Fields, textOf, textsOf } from '../../support/input.js';
import { ImprovementQueries, type Improvement } from '../improvement/improvement.queries.js';
import { DONE, Operation, type Done } from '../shell/operation.js';
import { filterOf, idOf, paged, uuidOf, type Paged } from '../shell/paging.js';
import { RunRequests } from './run-requests.js';
import { TaskQueries, type TaskSummary } from './tasks.queries.js';

@Controller('api')
@ApiTags('Tasks')
export class TasksApi {
  constructor(
    private readonly tasks: TaskQueries,
    private readonly storedRuns: RunRepository,
    private readonly storedTasks: TaskRepository,
    private readonly storedProfiles: ProfileRepository,
    private readonly improvement: ImprovementQueries,
    private readonly runs: RunRequests,
    private readonly profiles: ProfilesService,
    private readonly edits: DefinitionEditsService,
    private readonly storedResults: ResultRepository,
    private readonly store: Store,
    private readonly live: ConfigService,
  ) {}

  @Get('tasks')
  @Operation('The enabled tasks, each with its status and last run.', { isPaged: true })
  async list(@Query() query: Fields): Promise<Paged<TaskSummary>> {
    const all = await this.tasks.summaries();
    return paged(query, (limit, offset) => all.slice(offset, offset + limit));
  }

  @Post('tasks/:task/run')
  @Needs('steward')
  @Operation('Runs a task, records it and fires its events. With from and to, it fills history and fires none.', {
    body: { from: '2027-03-01', to: '2027-03-31' },
  })
  async run(@Param('task') name: string, @Body() { from, to }: Fields = {}): Promise<{ runs: RunReport[] }> {
    this.tasks.require(name);
    return { runs: await this.runs.run(name, from || to ? { from: textOf(from), to: textOf(to) } : undefined) };
  }

  @Post('tasks/:task/dismiss')
  @Needs('steward')
  @Operation('Stops waiting for a table that matched "tables" and has gone.')
  async dismiss(@Param('task') name: string): Promise<Done> {
    this.tasks.require(name);
    await this.live.dismiss(name);
    return DONE;
  }

  @Get('tasks/:task/rules/:rule/results')
  @Operation("A rule's results, the newest first.", { isPaged: true })
  results(
    @Param('task') task: string,
    @Param('rule') rule: string,
    @Query() query: Fields,
  ): Promise<Paged<StoredResult>> {
    const checkId = this.tasks.require(task).checks.get(rule)?.id;
    if (!checkId) throw new NotFound(`The task "${task}" has no rule "${rule}".`);
    return paged(query, async (take, skip) => {
      const results = await this.storedResults.find({
        where: { checkId },
        order: { at: 'desc', id: 'desc' },
        take,
        skip,
      });
      // What a rule remembers may hold quantiles, which are profile values.
      return results.map((result) => Object.assign(result, { detail: { ...result.detail, state: undefined } }));
    });
  }

  @Put('results/:id/expected')
  @Needs('steward')
  @Operation('Marks a failed result as expected, or undoes that.', { body: { expected: true } })
  async expect(@Param('id') id: string, @Body() { expected }: Fields = {}): Promise<Done> {
    await this.storedResults.markExpected(idOf(id), expected !== false);
    return DONE;
  }

  @Get('runs')
  @Operation('Runs, and slots that were missed or skipped.', { query: ['task', 'state'], isPaged: true })
  listRuns(@Query() query: Fields): Promise<Paged<RunRow>> {
    return paged(query, (limit, offset) =>
      this.storedRuns.newest({ task: filterOf(query.task), state: filterOf(query.state) }, limit, offset),
    );
  }

  @Get('runs/:id')
  @Operation('The results of one run, as "assay run --json" prints them.')
  async oneRun(@Param('id') id: string): Promise<{ runs: RunReport[] }> {
    const { db } = this.store;
    const run = await this.storedRuns.findOneBy({ id: uuidOf(id) });
    if (!run) throw new NotFound('There is no such run.');
    return { runs: await reportsOfRun(db, run, (await this.storedTasks.findOneByOrFail({ id: run.taskId })).name) };
  }

  @Get('improvement')
  @Operation('Scores in two periods, and what has moved.', {
    query: ['from', 'to', 'beforeFrom', 'beforeTo', 'owner', 'task'],
  })
  report(@Query() query: Fields): Promise<Improvement> {
    return this.improvement.report(query);
  }

  @Post('tasks/:task/profiles')
  @Needs('steward')
  @Operation('Profiles the task, and stores the profile with the rules that it suggests.', {
    body: { sample: 100_000 },
  })
  takeProfile(@Param('task') name: string, @Body() { sample }: Fields = {}): Promise<TakenProfile> {
    this.tasks.require(name);
    return this.profiles.take(name, sample ? idOf(sample) : undefined);
  }

  @Get('tasks/:task/profile')
  @Needs('steward')
  @Operation('A stored profile and its suggestions; by default the latest.', { query: ['id'] })
  async profile(@Param('task') name: string, @Query() { id }: Fields): Promise<TakenProfile> {
    const found = await this.storedProfiles.one(this.tasks.require(name).id, id ? idOf(id) : undefined);
    if (!found) throw new NotFound('There is no such profile.');
    return found;
  }

  @Post('tasks/:task/suggestions')
  @Needs('steward')
  @Operation('Accepts suggestions of the latest profile.', { body: { names: ['orders_id_unique'] } })
  async accept(
    @Param('task') name: string,
    @Body() { names }: Fields = {},
    @Who() visitor: Visitor,
  ): Promise<{ accepted: number }> {
    return { accepted: await this.edits.acceptSuggestions(name, undefined, textsOf(names), authorOf(visitor)) };
  }
}
