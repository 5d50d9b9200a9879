import { Injectable } from '@nestjs/common';
import { select } from '../../store/sql.js';
import { Store } from '../../store/store.js';
import { NotFound } from '../../support/errors.js';

@Injectable()
export class Expectations {
  constructor(private readonly store: Store) {}

  /** Makes a result that failed count as good, so that later runs take it as part of the baseline. Its status stays. */
  async mark(resultId: number, isExpected: boolean): Promise<void> {
    const changed = await select(
      this.store.db,
      "update results set good = $2 where id = $1 and status in ('fail', 'warn') returning id",
      [resultId, isExpected],
    );
    if (!changed.length) throw new NotFound('There is no such failed result.');
  }
}
