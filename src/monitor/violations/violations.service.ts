import { Injectable } from '@nestjs/common';
import { DateTime } from 'luxon';
import { Store } from '../../store/store.js';
import { InvalidInput } from '../../support/errors.js';
import { Clock } from '../../support/time.js';
import type { ViolationRow } from './dto.js';
import type { StoredViolation } from './entities.js';
import { ViolationRepository, type StateCount, type Tally, type ViolationFilter } from './violation.repository.js';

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

  /** A state without rows is left out. */
  counts(filter: ViolationFilter): Promise<StateCount[]> {
    return this.violations.countByState(filter, this.clock.now());
  }

  tally(filter: ViolationFilter): Promise<Tally> {
    return this.violations.tally(filter, this.clock.now());
  }

  keyNames(filter: ViolationFilter): Promise<string[]> {
    return this.violations.keyNames(filter);
  }

  /** `until` is a date, whose whole day counts, or a time. */
  endOfAcceptance(until: string, zone: string): Date {
    const given = DateTime.fromISO(until, { zone });
    const end = until.length <= 10 ? given.endOf('day') : given;
    if (!end.isValid || end.toJSDate() <= this.clock.now())
      throw new InvalidInput('until', 'Give the date until which the rows are accepted. It must not be in the past.');
    return end.toJSDate();
  }

  /** Each of these returns how many rows it changed. */
  accept(filter: ViolationFilter, reason: string, until: string, author: string, zone: string): Promise<number> {
    return this.change(filter, { acceptedUntil: this.endOfAcceptance(until, zone), reason, acceptedBy: author });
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
