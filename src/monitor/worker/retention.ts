import { Injectable } from '@nestjs/common';
import { DateTime } from 'luxon';
import { selectOne } from '../../store/sql.js';
import { Store } from '../../store/store.js';
import { STATUSES } from '../../support/status.js';
import { Clock, HOUR, milliseconds } from '../../support/time.js';
import { ConfigService } from '../config/config.service.js';

// The day's worst result stays, so that an old chart still shows what went wrong. So does each rule's last good one,
// which later runs compare with, and one result for each window.
// Only the span's last good result needs the search for a later one, whose `order by` makes it stop at the first.
const THIN = `
  delete from results where id = any(array(
    select id from (
      select id, run_id, check_id, label, at, good, max(at) filter (where good) over (partition by check_id, label) as last_good_at,
        row_number() over (partition by check_id, label, window_start
          order by case when window_start is null then array_position($3::text[], status) end, id desc) as place
      from results where run_id = any(array(select id from runs where slot >= $1 and slot < $2))
    ) r
    where place > 1 and run_id not in (select last_run_id from tasks where last_run_id is not null)
      and case when not good or at < last_good_at then true else (
        select true from results later where later.check_id = r.check_id and later.label = r.label and later.at > r.at and later.good
        order by later.at limit 1) end))`;

const DROP_EMPTY_RUNS = `delete from runs where slot >= $1 and slot < $2 and state not in ('queued', 'running')
  and not exists (select from results where run_id = runs.id) and id not in (select last_run_id from tasks where last_run_id is not null)`;

/** Keeps the store from growing with every run: past the retention, it grows by one result for each rule and day. */
@Injectable()
export class Retention {
  constructor(
    private readonly store: Store,
    private readonly live: ConfigService,
    private readonly clock: Clock,
  ) {}

  /** In short transactions, so that pages are not held up. */
  async thin(): Promise<void> {
    const { root, timezone: zone } = this.live.config;
    const cutoff = DateTime.fromMillis(this.clock.now().getTime() - milliseconds(root.retention), { zone })
      .startOf('day')
      .toJSDate();
    let done = new Date(await this.store.setting('thinnedUpTo', 0));
    for (let oldest; (oldest = await this.firstSlot(done, cutoff));) {
      const day = DateTime.fromJSDate(oldest, { zone }).startOf('day');
      done = day.plus({ days: 1 }).toJSDate();
      await this.thinByHour(oldest, done);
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

  /** What is not the worst of its hour is not the worst of its day, so this leaves little for the day's transaction. */
  private async thinByHour(first: Date, end: Date): Promise<void> {
    for (let from: Date | undefined = first; from;) {
      const span: [Date, Date] = [from, new Date(Math.min(from.getTime() + HOUR, end.getTime()))];
      await this.store.transaction((db) => db.query(THIN, [...span, STATUSES]));
      from = await this.firstSlot(span[1], end);
    }
  }

  private async firstSlot(from: Date, end: Date): Promise<Date | undefined> {
    const sql = 'select slot from runs where slot >= $1 and slot < $2 order by slot limit 1';
    return (await selectOne<{ slot: Date }>(this.store.db, sql, [from, end]))?.slot;
  }
}
