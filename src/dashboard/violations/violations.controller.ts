import { Body, Controller, Get, Post, Query, type StreamableFile } from '@nestjs/common';
import { Needs, Who, type Visitor } from '../../auth/roles.js';
import { ConfigService } from '../../monitor/config/config.service.js';
import { dayNumber, dayOf } from '../../monitor/results/trend.js';
import { LedgerRepository } from '../../monitor/violations/ledger.repository.js';
import { ViolationsService } from '../../monitor/violations/violations.service.js';
import { type Fields, textOf } from '../../support/input.js';
import { Clock } from '../../support/time.js';
import { plural } from '../../support/wording.js';
import { paged } from '../shell/paging.js';
import { periodOf } from '../shell/period.js';
import { download, localPath, Page, Redirect } from '../shell/reply.js';
import { chosenViolations, violationFilter, violationsCsv } from './violations-csv.js';

const done = (body: Fields, notice: string): Redirect => new Redirect(localPath(body.back, '/violations'), notice);

@Controller('violations')
@Needs('steward')
export class ViolationsController {
  constructor(
    private readonly violations: ViolationsService,
    private readonly live: ConfigService,
    private readonly ledgers: LedgerRepository,
    private readonly clock: Clock,
  ) {}

  @Get()
  async list(@Query() query: Fields): Promise<Page> {
    const filter = violationFilter(query);
    const { tasks, timezone } = this.live.config;
    const counts = await this.violations.counts(filter);
    const failing = counts.new + counts.open + counts.returned + counts.accepted;
    const { to: today } = periodOf(undefined, this.clock.now(), timezone);
    return new Page(new URL('violations.hbs', import.meta.url), 'Violations', {
      violations: await paged(query, (limit, offset) => this.violations.find(filter, limit, offset)),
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
  csv(@Query() query: Fields): StreamableFile {
    return download('violations.csv', 'text/csv', violationsCsv(this.violations, violationFilter(query)));
  }

  @Post('accept')
  async accept(@Body() body: Fields = {}, @Who() { name }: Visitor): Promise<Redirect> {
    const count = await this.violations.accept(
      chosenViolations(body),
      textOf(body.reason),
      textOf(body.until),
      name,
      this.live.config.timezone,
    );
    return done(body, `Accepted ${plural(count, 'row')}. The verdict and the score follow with the next run.`);
  }

  @Post('withdraw')
  async withdraw(@Body() body: Fields = {}): Promise<Redirect> {
    return done(
      body,
      `${plural(await this.violations.withdraw(chosenViolations(body)), 'row')} will count again from the next run.`,
    );
  }

  @Post('assign')
  async assign(@Body() body: Fields = {}): Promise<Redirect> {
    const count = await this.violations.assign(chosenViolations(body), textOf(body.to));
    return done(body, `${textOf(body.to) ? 'Assigned' : 'Unassigned'} ${plural(count, 'row')}.`);
  }
}
