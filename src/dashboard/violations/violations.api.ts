import { Body, Controller, Get, Post, Query } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Needs, Who, type Visitor } from '../../auth/roles.js';
import { ConfigService } from '../../monitor/config/config.service.js';
import type { ViolationRow } from '../../monitor/violations/violation.repository.js';
import { ViolationsService } from '../../monitor/violations/violations.service.js';
import { type Fields, textOf } from '../../support/input.js';
import { Operation } from '../shell/operation.js';
import { paged, type Paged } from '../shell/paging.js';
import { chosenViolations, violationFilter } from './violations-csv.js';

const CHOICE = { ids: [1], all: false, task: 'orders', rule: 'id_unique', state: 'open', search: '', assignee: '' };
const HOW = 'Give their ids, or "all" with a filter.';

@Controller('api/violations')
@ApiTags('Violations')
@Needs('steward')
export class ViolationsApi {
  constructor(
    private readonly violations: ViolationsService,
    private readonly live: ConfigService,
  ) {}

  @Get()
  @Operation(
    'Rows of the ledger. The state is new, open, returned, accepted, fixed or all; by default, all that fail.',
    { query: ['task', 'rule', 'state', 'search', 'assignee'], isPaged: true },
  )
  list(@Query() query: Fields): Promise<Paged<ViolationRow>> {
    return paged(query, (limit, offset) => this.violations.find(violationFilter(query), limit, offset));
  }

  @Post('accept')
  @Operation(`Accepts rows until a date. ${HOW}`, { body: { ...CHOICE, reason: 'Legacy data', until: '2027-03-31' } })
  async accept(@Body() body: Fields = {}, @Who() { name }: Visitor): Promise<{ changed: number }> {
    return {
      changed: await this.violations.accept(
        chosenViolations(body),
        textOf(body.reason),
        textOf(body.until),
        name,
        this.live.config.timezone,
      ),
    };
  }

  @Post('withdraw')
  @Operation(`Ends their acceptance. ${HOW}`, { body: CHOICE })
  async withdraw(@Body() body: Fields = {}): Promise<{ changed: number }> {
    return { changed: await this.violations.withdraw(chosenViolations(body)) };
  }

  @Post('assign')
  @Operation(`Assigns rows to someone, or to nobody. ${HOW}`, { body: { ...CHOICE, to: 'finance' } })
  async assign(@Body() body: Fields = {}): Promise<{ changed: number }> {
    return { changed: await this.violations.assign(chosenViolations(body), textOf(body.to)) };
  }
}
