import { Controller, Get, Query, type StreamableFile } from '@nestjs/common';
import { Needs, Snapshot } from '../../auth/roles.js';
import type { ConfigSnapshot } from '../../monitor/config/snapshot.js';
import { dayNumber, dayOf } from '../../monitor/results/trend.js';
import { DistinctionRepository } from '../../monitor/violations/distinction.repository.js';
import { VIOLATION_STATES } from '../../monitor/violations/entities.js';
import { LedgerRepository } from '../../monitor/violations/ledger.repository.js';
import { ViolationsService } from '../../monitor/violations/violations.service.js';
import { sum } from '../../support/collections.js';
import { Clock } from '../../support/time.js';
import { paged } from '../shell/paging.js';
import { periodOf } from '../shell/period.js';
import { download, Page, Redirect } from '../shell/reply.js';
import { ViolationQuery } from './dto.js';
import { repairsFor } from './repair-offers.js';
import { seenOf } from './seen.js';
import { violationsCsv } from './violations-csv.js';

/** The form sends the rule of the task that was chosen before. */
const hasStrayRule = ({ task = '', rule }: ViolationQuery, { tasks }: ConfigSnapshot): boolean =>
  !!rule && tasks.get(task)?.checks.has(rule) === false;

function withoutRule({ task, state, assignee, search }: ViolationQuery): Redirect {
  const given = Object.entries({ task, state, assignee, search }).filter((one): one is [string, string] => !!one[1]);
  return new Redirect(`/violations?${new URLSearchParams(given).toString()}`);
}

@Controller('violations')
@Needs('steward')
export class ViolationsController {
  constructor(
    private readonly violations: ViolationsService,
    private readonly ledgers: LedgerRepository,
    private readonly distinctions: DistinctionRepository,
    private readonly clock: Clock,
  ) {}

  @Get()
  async list(@Query() filter: ViolationQuery, @Snapshot() snapshot: ConfigSnapshot): Promise<Page | Redirect> {
    const { tasks, timezone } = snapshot.config;
    if (hasStrayRule(filter, snapshot)) return withoutRule(filter);
    const { access } = snapshot;
    const own = { ...filter, within: access.own };
    const counts = await this.violations.counts(own);
    const countsOf = (tab = ''): typeof counts =>
      counts.filter(({ state }) => (tab && tab !== 'all' ? state === tab : state !== 'fixed'));
    const totalOf = (tab?: string): number => sum(countsOf(tab).map(({ count }) => count));
    const { to: today } = periodOf({}, this.clock.now(), timezone);
    const violations = await paged(filter, (limit, offset) => this.violations.find(own, limit, offset));
    return new Page(new URL('violations.hbs', import.meta.url), 'Violations', {
      violations,
      repairs: repairsFor(violations.items, filter, snapshot.config),
      tabs: ['', ...VIOLATION_STATES].map((state) => ({
        state,
        count: totalOf(state),
        label: state || 'failing',
        isCurrent: state === (filter.state ?? ''),
      })),
      matching: totalOf(filter.state),
      seen: seenOf(countsOf(filter.state)),
      notes: await this.ledgers.notes(filter, access.own),
      hasDistinctions: (await this.distinctions.search(own, 1)).length > 0,
      taskNames: [...tasks.values()]
        .filter(({ options }) => options.key.length && access.ofOwners(options.owner) === 'full')
        .map(({ name }) => name),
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
  async csv(@Query() query: ViolationQuery, @Snapshot() snapshot: ConfigSnapshot): Promise<StreamableFile> {
    const filter = { ...query, ...(hasStrayRule(query, snapshot) && { rule: undefined }), within: snapshot.access.own };
    const keyNames = await this.violations.keyNames(filter);
    return download('violations.csv', 'text/csv', violationsCsv(keyNames, this.violations.all(filter)));
  }
}
