import { Body, Controller, Post, Req } from '@nestjs/common';
import { Needs, Who, type Visitor, type VisitorRequest } from '../../auth/roles.js';
import type { ViolationFilter } from '../../monitor/violations/violation.repository.js';
import { ViolationsService } from '../../monitor/violations/violations.service.js';
import { Conflict } from '../../support/errors.js';
import { plural } from '../../support/wording.js';
import { BackForm } from '../shell/dto.js';
import { Confirmation } from '../shell/forms/confirmation.js';
import { digestOf } from '../../support/digest.js';
import { Redirect } from '../shell/reply.js';
import { intentOf, questionFor, type Intent } from './decision.js';
import { DecisionForm } from './dto.js';
import { lastIdOf, seenOf } from './seen.js';

const CHANGED = 'The list has changed since you opened it, so nothing was done. This is how it is now.';
const NOTICES: Record<Intent, (rows: string) => string> = {
  accept: (rows) => `Accepted ${rows}. The verdict and the score follow with the next run.`,
  withdraw: (rows) => `${rows} will count again from the next run.`,
  assign: (rows) => `Assigned ${rows}.`,
  unassign: (rows) => `Unassigned ${rows}.`,
};

@Controller('violations')
@Needs('steward')
export class DecisionsController {
  constructor(private readonly violations: ViolationsService) {}

  @Post()
  async decide(
    @Body() form: DecisionForm,
    @Body() { back = '/violations' }: BackForm,
    @Who() { name }: Visitor,
    @Req() request: VisitorRequest,
  ): Promise<Confirmation | Redirect> {
    const zone = request.snapshot.config.timezone;
    const chosen = {
      ...form.chosen,
      within: request.snapshot.access.own,
      upTo: form.all ? lastIdOf(form.seen) : undefined,
    };
    const intent = intentOf(form);
    request.audited = { intent };
    if (intent === 'accept') this.violations.endOfAcceptance(form.until, zone);
    const tally = await this.violations.tally(chosen);
    if (form.all && seenOf([tally]) !== form.seen) throw new Conflict(CHANGED);
    const question = questionFor(intent, form, tally);
    if (question && digestOf(question) !== form.confirmed) return new Confirmation(question, !!form.confirmed);

    const rows = plural(await this.carryOut(intent, chosen, form, name, zone), 'row');
    request.audited = { intent, rows };
    return new Redirect(back, NOTICES[intent](rows));
  }

  private carryOut(
    intent: Intent,
    rows: ViolationFilter,
    form: DecisionForm,
    by: string,
    zone: string,
  ): Promise<number> {
    const { reason, until, to, replace } = form;
    switch (intent) {
      case 'accept':
        return this.violations.accept({ ...rows, only: replace ? undefined : 'unaccepted' }, reason, until, by, zone);
      case 'withdraw':
        return this.violations.withdraw({ ...rows, only: 'accepted' });
      case 'assign':
        return this.violations.assign({ ...rows, only: replace ? undefined : 'unassigned' }, to);
      case 'unassign':
        return this.violations.assign({ ...rows, only: 'assigned' }, '');
    }
  }
}
