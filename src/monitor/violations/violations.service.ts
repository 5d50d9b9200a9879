import { Injectable } from '@nestjs/common';
import { DateTime } from 'luxon';
import { Store } from '../../store/store.js';
import { UserError } from '../../support/errors.js';
import { Clock } from '../../support/time.js';
import type { ViolationRow } from './dto.js';
import { VIOLATION_STATES, type StoredViolation, type ViolationState } from './entities.js';
import { ViolationRepository, type ViolationFilter } from './violation.repository.js';

// Larger batches keep the thread that answers requests busy for too long.
const READ_AT_ONCE = 500;

/** Reads the ledger, and takes stewards' decisions on it. */
@Injectable()
export class ViolationsService {
  constructor(
    private readonly store: Store,
    private readonly violations: ViolationRepository,
    private readonly clock: Clock,
  ) {}

  find(filter: ViolationFilter, limit: number, offset = 0, before?: number): Promise<ViolationRow[]> {
    return this.violations.search(filter, this.clock.now(), limit, offset, before);
  }

  async *all(filter: ViolationFilter): AsyncGenerator<ViolationRow[]> {
    for (
      let batch = await this.find(filter, READ_AT_ONCE);
      batch.length;
      batch = await this.find(filter, READ_AT_ONCE, 0, batch.at(-1)?.id)
    )
      yield batch;
  }

  async counts(filter: ViolationFilter): Promise<Record<ViolationState, number>> {
    const rows = await this.violations.countByState(filter, this.clock.now());
    return Object.fromEntries(
      VIOLATION_STATES.map((state) => [state, rows.find((row) => row.state === state)?.count ?? 0]),
    ) as Record<ViolationState, number>;
  }

  /** `until` is a date, whose whole day counts, or a time. Each of these returns how many rows it changed. */
  accept(filter: ViolationFilter, reason: string, until: string, author: string, zone: string): Promise<number> {
    const given = DateTime.fromISO(until, { zone });
    const end = until.length <= 10 ? given.endOf('day') : given;
    if (!end.isValid || end.toJSDate() <= this.clock.now())
      throw new UserError('Give the date until which the rows are accepted. It must not be in the past.');
    return this.change(filter, {
      acceptedUntil: end.toJSDate(),
      reason,
      acceptedBy: author,
    });
  }

  withdraw(filter: ViolationFilter): Promise<number> {
    return this.change(filter, { acceptedUntil: null, reason: null, acceptedBy: null });
  }

  assign(filter: ViolationFilter, assignee: string): Promise<number> {
    return this.change(filter, { assignee: assignee || null });
  }

  private async change(filter: ViolationFilter, values: Partial<StoredViolation>): Promise<number> {
    for (let [total, after] = [0, 0]; ;) {
      const ids = await this.store.transaction((db) =>
        new ViolationRepository(db).changeBatch(filter, this.clock.now(), after, values),
      );
      if (!ids.length) return total;
      [total, after] = [total + ids.length, Math.max(...ids)];
    }
  }
}
