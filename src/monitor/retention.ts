import { Injectable } from '@nestjs/common';
import { DateTime } from 'luxon';
import { selectOne } from '../store/sql.js';
import { Store } from '../store/store.js';
import { STATUSES } from '../support/status.js';
import { Clock, milliseconds } from '../support/time.js';
import { LiveConfig } from './live-config.js';

// The day's worst result stays, so that an old chart still shows what went wrong. So does each rule's last good one,
// which later runs compare with, and one result for each window.
const THIN = `
  delete from results r using (
    select x.id, row_number() over (partition by x.check_id, x.label, x.window_start
      order by case when x.window_start is null then array_position($3::text[], x.status) end, x.id desc) as place
    from runs join results x on x.run_id = runs.id where runs.slot >= $1 and runs.slot < $2
  ) ranked
  where r.id = ranked.id and place > 1 and r.run_id not in (select last_run_id from tasks where last_run_id is not null)
    and (not r.good or exists (select from results later where later.check_id = r.check_id and later.label = r.label and later.at > r.at and later.good))`;

const DROP_EMPTY_RUNS = `delete from runs where slot >= $1 and slot < $2 and state not in ('queued', 'running')
  and not exists (select from results where run_id = runs.id) and id not in (select last_run_id from tasks where last_run_id is not null)`;

/** Keeps the store from growing with every run: past the retention, it grows by one result for each rule and day. */
@Injectable()
export class Retention {
  constructor(
    private readonly store: Store,
    private readonly live: LiveConfig,
    private readonly clock: Clock,
  ) {}

  /** A day to a transaction, so that pages are not held up. */
  async thin(): Promise<void> {
    const { settings, timezone: zone } = this.live.config;
    const cutoff = DateTime.fromMillis(this.clock.now().getTime() - milliseconds(settings.retention), { zone })
      .startOf('day')
      .toJSDate();
    let done = new Date(await this.store.setting('thinnedUpTo', 0));
    for (;;) {
      const oldest = await selectOne<{ slot: Date }>(
        this.store.db,
        'select slot from runs where slot >= $1 and slot < $2 order by slot limit 1',
        [done, cutoff],
      );
      if (!oldest) break;
      const day = DateTime.fromJSDate(oldest.slot, { zone }).startOf('day');
      done = day.plus({ days: 1 }).toJSDate();
      await this.store.transaction(async (db) => {
        await db.query(THIN, [day.toJSDate(), done, STATUSES]);
        await db.query(DROP_EMPTY_RUNS, [day.toJSDate(), done]);
        await db.query("update settings set value = $1 where key = 'thinnedUpTo'", [done.getTime()]);
      });
    }
    await this.store.transaction(async (db) => {
      await db.query("delete from deliveries where state in ('sent', 'dismissed') and finished_at < $1", [cutoff]);
      await db.query("delete from violations where fixed_at < $1::timestamptz - interval '1 year'", [cutoff]);
      await db.query('delete from silences where until < $1', [cutoff]);
    });
  }
}
