import { Injectable } from '@nestjs/common';
import { DateTime } from 'luxon';
import { In, LessThan } from 'typeorm';
import { DeliveryRepository } from '../../events/deliveries/delivery.repository.js';
import { SilenceRepository } from '../../events/incidents/silence.repository.js';
import { SettingRepository } from '../../store/setting.repository.js';
import { Store } from '../../store/store.js';
import { Clock, HOUR, milliseconds } from '../../support/time.js';
import { tidyBaselines } from '../baselines/tidy.js';
import { ConfigService } from '../config/config.service.js';
import { ResultRepository } from '../results/result.repository.js';
import { RunRepository } from '../runs/run.repository.js';
import { ViolationRepository } from '../violations/violation.repository.js';

/** Keeps the store from growing with every run: past the retention, it grows by one result for each rule and day. */
@Injectable()
export class Retention {
  constructor(
    private readonly store: Store,
    private readonly runs: RunRepository,
    private readonly settings: SettingRepository,
    private readonly configs: ConfigService,
    private readonly clock: Clock,
  ) {}

  /** In short transactions, so that pages are not held up. */
  async thin(): Promise<void> {
    const { root, timezone: zone } = this.configs.current.config;
    const cutoff = DateTime.fromMillis(this.clock.now().getTime() - milliseconds(root.retention), { zone })
      .startOf('day')
      .toJSDate();
    let done = new Date(await this.settings.getOr('thinnedUpTo', 0));
    for (let oldest; (oldest = await this.runs.firstSlot(done, cutoff));) {
      const day = DateTime.fromJSDate(oldest, { zone }).startOf('day');
      done = day.plus({ days: 1 }).toJSDate();
      await this.thinByHour(oldest, done);
      await this.store.transaction(async (db) => {
        await new ResultRepository(db).thin(day.toJSDate(), done);
        await new RunRepository(db).dropEmpty(day.toJSDate(), done);
        await new SettingRepository(db).set('thinnedUpTo', done.getTime());
      });
    }
    await this.store.transaction(async (db) => {
      await new DeliveryRepository(db).delete({ state: In(['sent', 'dismissed']), finishedAt: LessThan(cutoff) });
      await new ViolationRepository(db).dropFixedYearBefore(cutoff);
      await new SilenceRepository(db).delete({ until: LessThan(cutoff) });
    });
    await tidyBaselines(this.store, { retiredBefore: cutoff });
  }

  /** What is not the worst of its hour is not the worst of its day, so this leaves little for the day's transaction. */
  private async thinByHour(first: Date, end: Date): Promise<void> {
    for (let from: Date | undefined = first; from;) {
      const span: [Date, Date] = [from, new Date(Math.min(from.getTime() + HOUR, end.getTime()))];
      await this.store.transaction((db) => new ResultRepository(db).thin(...span));
      from = await this.runs.firstSlot(span[1], end);
    }
  }
}
