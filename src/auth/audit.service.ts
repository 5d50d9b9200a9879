import { setTimeout } from 'node:timers/promises';
import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import type { NextFunction, Response } from 'express';
import { messageOf } from '../support/errors.js';
import { type Fields, textsOf } from '../support/input.js';
import { Log } from '../support/log.js';
import { Clock, SECOND } from '../support/time.js';
import { listed, shortened } from '../support/wording.js';
import { AuditRepository } from './audit.repository.js';
import type { VisitorRequest } from './roles.js';

// Only what says which thing was acted on. A password, a link's secret or a search for a value is never among it.
const KEPT = [
  'tasks',
  'id',
  'section',
  'name',
  'names',
  'task',
  'rule',
  'role',
  'groups',
  'edit',
  'intent',
  'set',
  'ids',
  'all',
  'until',
  'for',
  'to',
  'reason',
];

const LAST_ANSWERS = 3 * SECOND;

/** Records every request that could change something, with who made it and how it ended. */
@Injectable()
export class AuditService implements BeforeApplicationShutdown {
  private readonly unrecorded = new Set<Promise<unknown>>();

  constructor(
    private readonly entries: AuditRepository,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  readonly watch = (request: VisitorRequest, response: Response, next: NextFunction): void => {
    if (request.method !== 'GET' && request.method !== 'HEAD') this.follow(request, response);
    next();
  };

  /** Records the request once it is answered. A GET that changes something has to ask for this. */
  follow(request: VisitorRequest, response: Response): void {
    const recording: Promise<unknown> = new Promise<void>((closed) =>
      response.closed ? closed() : response.on('close', closed),
    )
      .then(() => this.record(request, response.statusCode))
      .catch((error: unknown) => this.log.error('Could not write the audit log', { error: messageOf(error) }))
      .finally(() => this.unrecorded.delete(recording));
    this.unrecorded.add(recording);
  }

  /** The work has ended by now. Those who waited for it get their answer before the connections and the store close. */
  async beforeApplicationShutdown(): Promise<void> {
    await Promise.race([Promise.all(this.unrecorded), setTimeout(LAST_ANSWERS, undefined, { ref: false })]);
  }

  private async record(request: VisitorRequest, status: number): Promise<void> {
    const { visitor, account, method, params, ip = '' } = request;
    const path = (request.route as { path?: string } | undefined)?.path;
    // Strangers must not be able to fill the log; the throttle bounds their failed sign-ins.
    const actor = account ?? visitor?.name;
    if (!path || !actor || request.isOnlyAsked) return;
    const given: Fields = { ...(request.body as Fields), ...params };
    const kept = account ? [] : KEPT.filter((key) => textsOf(given[key]).length);
    const detail = Object.fromEntries(kept.map((key) => [key, shortened(listed(textsOf(given[key]), 10), 300)]));
    // Taking all groups away is not the same as leaving them alone.
    if (path.includes('users/:name') && 'groups' in given) detail.groups ??= 'no group';
    const entry = {
      at: this.clock.now(),
      actor,
      address: ip,
      action: `${method} ${path}`,
      detail: { ...detail, ...request.audited },
      status,
    };
    await this.entries.insertAll([entry]);
  }
}
