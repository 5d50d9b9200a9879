import { Injectable } from '@nestjs/common';
import { StoredCheck } from '../../monitor/entities.js';
import type { Db } from '../../store/sql.js';
import { Store } from '../../store/store.js';
import { NotFound, UserError } from '../../support/errors.js';
import { Clock, DAY, DURATION, milliseconds } from '../../support/time.js';
import { Incident, IncidentEntry, Silence } from '../entities.js';

const LONGEST_SILENCE = 366 * DAY;
const LONGEST_TEXT = 2000;

export interface SilenceRequest {
  /** A duration, such as 3d. */
  for: string;
  reason: string;
}

export function requiredText(text: string, what: string): string {
  if (!text.trim() || text.length > LONGEST_TEXT)
    throw new UserError(`Give ${what}, of up to ${LONGEST_TEXT} characters.`);
  return text.trim();
}

/** What people do about incidents. */
@Injectable()
export class IncidentsService {
  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {}

  acknowledge(id: number, author: string): Promise<void> {
    return this.onIncident(id, author, 'acknowledged', async (db) => {
      await db.update(Incident, id, { acknowledgedBy: author });
      return 'No more reminders will be sent';
    });
  }

  note(id: number, text: string, author: string): Promise<void> {
    return this.onIncident(id, author, 'note', async () => requiredText(text, 'a note'));
  }

  /** Silences the incident's rule or source, so that it stays quiet even if it resolves and fails again. */
  silence(id: number, request: SilenceRequest & { wholeTask?: boolean }, author: string): Promise<void> {
    return this.onIncident(id, author, 'silenced', async (db, { checkId, source }) => {
      const taskId =
        request.wholeTask && checkId ? (await db.findOneByOrFail(StoredCheck, { id: checkId })).taskId : undefined;
      await db.insert(Silence, { ...(taskId ? { taskId } : { checkId, source }), ...this.termsOf(request), author });
      return `For ${request.for}${taskId ? ', with the whole task' : ''}: ${request.reason}`;
    });
  }

  /** For planned work, before anything has failed. */
  async silenceTask(taskId: number, request: SilenceRequest, author: string): Promise<void> {
    await this.store.db.insert(Silence, { taskId, ...this.termsOf(request), author });
  }

  async endSilence(id: number): Promise<void> {
    if (!(await this.store.db.delete(Silence, id)).affected) throw new NotFound('There is no such silence.');
  }

  private termsOf(request: SilenceRequest): Pick<Silence, 'until' | 'reason'> {
    const length = DURATION.test(request.for) ? milliseconds(request.for) : 0;
    if (!length || length > LONGEST_SILENCE)
      throw new UserError('A silence lasts for a duration such as 4h or 7d, and at most a year.');
    return { until: new Date(this.clock.now().getTime() + length), reason: requiredText(request.reason, 'a reason') };
  }

  private onIncident(
    id: number,
    author: string,
    kind: string,
    act: (db: Db, incident: Incident) => Promise<string>,
  ): Promise<void> {
    return this.store.transaction(async (db) => {
      const incident = await db.findOne(Incident, { where: { id }, lock: { mode: 'pessimistic_write' } });
      if (!incident?.openedAt) throw new NotFound('There is no such incident.');
      await db.insert(IncidentEntry, {
        incidentId: id,
        at: this.clock.now(),
        kind,
        author,
        text: await act(db, incident),
      });
    });
  }
}
