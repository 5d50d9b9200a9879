import { Body, Controller, Get, Post, Query, type StreamableFile } from '@nestjs/common';
import { Needs, Snapshot, Who, type Visitor } from '../../auth/roles.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { dayNumber, dayOf } from '../../monitor/results/trend.js';
import { LedgerRepository } from '../../monitor/violations/ledger.repository.js';
import { ViolationsService } from '../../monitor/violations/violations.service.js';
import { Clock } from '../../support/time.js';
import { plural } from '../../support/wording.js';
import { BackForm } from '../shell/dto.js';
import { paged } from '../shell/paging.js';
import { periodOf } from '../shell/period.js';
import { download, Page, Redirect } from '../shell/reply.js';
import { AcceptRequest, AssignRequest, Choice, ViolationQuery } from './dto.js';
import { violationsCsv } from './violations-csv.js';

const done = (back: string | undefined, notice: string): Redirect => new Redirect(back ?? '/violations', notice);

@Controller('violations')
@Needs('steward')
export class ViolationsController {
  constructor(
    private readonly violations: ViolationsService,
    private readonly ledgers: LedgerRepository,
    private readonly clock: Clock,
  ) {}

  @Get()
  async list(@Query() filter: ViolationQuery, @Snapshot() { config }: ConfigSnapshot): Promise<Page> {
    const { tasks, timezone } = config;
    const counts = await this.violations.counts(filter);
    const failing = counts.new + counts.open + counts.returned + counts.accepted;
    const { to: today } = periodOf({}, this.clock.now(), timezone);
    return new Page(new URL('violations.hbs', import.meta.url), 'Violations', {
      violations: await paged(filter, (limit, offset) => this.violations.find(filter, limit, offset)),
      tabs: Object.entries({ '': failing, ...counts }).map(([state, count]) => ({
        state,
        count,
        label: state || 'failing',
        isCurrent: state === (filter.state ?? ''),
      })),
      matching: filter.state ? counts[filter.state as keyof typeof counts] : failing,
      notes: await this.ledgers.notes(filter),
      taskNames: [...tasks.values()].filter(({ options }) => options.key.length).map(({ name }) => name),
      ruleNames: tasks
        .get(filter.task ?? '')
        ?.checks.filter(({ kind }) => kind.family === 'row')
        .map(({ name }) => name),
      filter,
      today,
      suggestedEnd: dayOf(dayNumber(today) + 30),
    });
  }

  @Get('export.csv')
  csv(@Query() filter: ViolationQuery): StreamableFile {
    return download('violations.csv', 'text/csv', violationsCsv(this.violations.all(filter)));
  }

  @Post('accept')
  async accept(
    @Body() { chosen, reason, until }: AcceptRequest,
    @Body() { back }: BackForm,
    @Who() { name }: Visitor,
    @Snapshot() { config }: ConfigSnapshot,
  ): Promise<Redirect> {
    const count = await this.violations.accept(chosen, reason, until, name, config.timezone);
    return done(back, `Accepted ${plural(count, 'row')}. The verdict and the score follow with the next run.`);
  }

  @Post('withdraw')
  async withdraw(@Body() { chosen }: Choice, @Body() { back }: BackForm): Promise<Redirect> {
    return done(back, `${plural(await this.violations.withdraw(chosen), 'row')} will count again from the next run.`);
  }

  @Post('assign')
  async assign(@Body() { chosen, to }: AssignRequest, @Body() { back }: BackForm): Promise<Redirect> {
    return done(back, `${to ? 'Assigned' : 'Unassigned'} ${plural(await this.violations.assign(chosen, to), 'row')}.`);
  }
}
