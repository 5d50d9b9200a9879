import { Injectable, type StreamableFile } from '@nestjs/common';
import { IsIn, IsOptional } from 'class-validator';
import type { Response } from 'express';
import { AuditService } from '../../auth/audit.service.js';
import { may, type VisitorRequest } from '../../auth/roles.js';
import { registeredCheck } from '../../definitions/registered-task.js';
import { repairScript } from '../../mending/repair/script.js';
import { Shutdown } from '../../monitor/config/shutdown.js';
import { requireOwnTask } from '../../monitor/config/snapshot.js';
import { StoredHistory } from '../../monitor/runs/stored-history.js';
import { OpenSources } from '../../sources/open-sources.js';
import { Store } from '../../store/store.js';
import { safeName } from '../../support/csv.js';
import { Forbidden, UserError } from '../../support/errors.js';
import { filterOf } from '../../support/input.js';
import { Clock } from '../../support/time.js';
import { listed, shortened } from '../../support/wording.js';
import { download } from '../shell/reply.js';
import { Input, ListInput, OptionalText } from '../shell/request.js';

const WAYS = ['mask', 'reveal'];

export class RepairQuery {
  @ListInput('town_spelling') rule!: string[];
  @OptionalText('The first window. By default, the oldest that a run watches.') from?: string;
  @OptionalText('The last window. By default, the newest.') until?: string;
  @Input(filterOf, {
    enum: WAYS,
    description: 'With "reveal", which takes an admin, sensitive values are written too.',
  })
  @IsOptional()
  @IsIn(WAYS, { message: '"sensitive" must be mask or reveal.' })
  sensitive?: string;
}

@Injectable()
export class RepairDownloads {
  constructor(
    private readonly store: Store,
    private readonly audit: AuditService,
    private readonly shutdown: Shutdown,
    private readonly clock: Clock,
  ) {}

  /** It is made from the table as it is now. Rows leave the daemon by it, so the audit log hears of it. */
  async script(name: string, query: RepairQuery, request: VisitorRequest, response: Response): Promise<StreamableFile> {
    const { from, until } = query;
    const [rules, reveal] = [query.rule.filter(Boolean), query.sensitive === 'reveal'];
    const detail = {
      task: shortened(name),
      rule: shortened(listed(rules), 300),
      revealed: reveal ? 'sensitive values' : '',
    };
    request.audited = Object.fromEntries(Object.entries(detail).filter(([, value]) => value));
    this.audit.follow(request, response);

    const { config, mask, access } = request.snapshot;
    const registered = requireOwnTask(request.snapshot, name);
    if (reveal && !may(request.visitor, 'admin'))
      throw new Forbidden('Only an admin can have sensitive values written.');
    const checks = registered.task.checks.filter(
      (check) => access.ofCheck(registeredCheck(registered, check.name).id) === 'full',
    );
    const task = { ...registered.task, checks };

    const gone = new AbortController();
    const signal = AbortSignal.any([gone.signal, this.shutdown.signal]);
    const sources = new OpenSources(config.sources, { signal, timeout: task.options.timeout, snapshot: true });
    const now = this.clock.now();
    const history = new StoredHistory(this.store.db, registered, now);
    const making = repairScript(task, { sources, now, mask, history, rules, from, until, reveal });
    const end = (): void => {
      gone.abort(new UserError('The download was broken off.'));
      void Promise.allSettled([making]).then(() => sources.close());
    };
    if (response.closed) end();
    else response.once('close', end);
    return download(`${safeName(name, /[^\w.-]/g, 80)}.repair.sql`, 'application/sql', (await making).text());
  }
}
