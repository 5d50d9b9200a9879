import { Injectable } from '@nestjs/common';
import { DateTime } from 'luxon';
import { noticeOf, type Summary, type SummaryItem } from '../../actions/notice.js';
import { post } from '../../events/deliveries/post.js';
import { findIncidents } from '../../events/incidents/find-incidents.js';
import { selectOne, type Db } from '../../store/sql.js';
import { Store } from '../../store/store.js';
import { rulePath } from '../../support/links.js';
import { Clock, DAY, spanInWords } from '../../support/time.js';
import { percent, plural } from '../../support/wording.js';
import { ConfigService } from '../config/config.service.js';
import { compareRules, movers, type Mover } from '../results/comparison.js';
import { dayNumber, dayOf, talliesByTask, trendOf } from '../results/trend.js';
import { slotAfter, type Timetable } from '../tasks/slots.js';

const INCIDENTS_LISTED = 15;

/** The regular summary. Its next slot is in the store, so that one replica sends it, once. */
@Injectable()
export class Digest {
  constructor(
    private readonly store: Store,
    private readonly live: ConfigService,
    private readonly clock: Clock,
  ) {}

  async postIfDue(): Promise<void> {
    const { root, actions, timezone } = this.live.config;
    const action = actions.get(root.digest?.do ?? '');
    if (!root.digest || !action) return;
    const timetable: Timetable = { schedule: root.digest.schedule, timezone };
    const key = `digest ${timetable.schedule} ${timezone}`;
    const now = this.clock.now();
    const next = slotAfter(timetable, now);
    await this.store.transaction(async (db) => {
      await db.query('insert into settings values ($1, $2) on conflict do nothing', [key, JSON.stringify(next)]);
      const isDue = await selectOne(
        db,
        "update settings set value = $2 where key = $1 and (value #>> '{}')::timestamptz <= $3 returning key",
        [key, JSON.stringify(next), now],
      );
      if (!isDue) return;
      const days = Math.max(1, Math.round((slotAfter(timetable, next).getTime() - next.getTime()) / DAY));
      await post(db, action, noticeOf(await this.summary(db, days, now), now), now);
    });
  }

  private async summary(db: Db, days: number, now: Date): Promise<Summary> {
    const { baseUrl, tasks, config } = this.live;
    const today = dayNumber(DateTime.fromJSDate(now, { zone: config.timezone }).toISODate() ?? '');
    const span = (back: number): { from: string; to: string } => ({
      from: dayOf(today - back - days + 1),
      to: dayOf(today - back),
    });
    const trend = trendOf(
      [
        ...(
          await talliesByTask(
            db,
            [...tasks.values()].map(({ id }) => id),
            span(days).to,
            span(0).to,
          )
        ).values(),
      ],
      span(days).to,
    );
    const [then, current] = [trend[0]?.score ?? null, trend.at(-1)];
    const score = typeof current?.score === 'number' ? percent(current.score) : 'unknown';
    const { better, worse } = movers(await compareRules(db, span(days), span(0)), 3);
    const open = await findIncidents(db, { isOpen: true, limit: INCIDENTS_LISTED });
    const openCount = open[0]?.total ?? 0;

    const moved =
      (label: string, tone: SummaryItem['tone']) =>
      ({ task, rule, rawBefore, rawAfter }: Mover): SummaryItem => ({
        label,
        tone,
        heading: `${task}: ${rule}`,
        message: `From ${percent(rawBefore ?? 0)} to ${percent(rawAfter ?? 0)}`,
        lines: [],
        link: baseUrl + rulePath(task, rule),
      });
    const items: SummaryItem[] = [
      {
        label: 'score',
        tone: 'skip',
        heading: score,
        message: `The mean of ${plural(current?.scored ?? 0, 'rule')}.${then === null ? '' : ` It was ${percent(then)} ${plural(days, 'day')} ago.`}`,
        lines: current?.unchecked ? [`${plural(current.unchecked, 'rule')} could not be checked.`] : [],
        link: `${baseUrl}/`,
      },
      ...worse.map(moved('worse', 'fail')),
      ...better.map(moved('better', 'pass')),
      ...open.map(({ id, task, rule, source, group, status, message, openedAt }) => ({
        label: `open for ${spanInWords(now.getTime() - (openedAt ?? now).getTime())}`,
        tone: status,
        heading: source ? `source ${source}` : `${task}: ${rule}${group ? ` [${group}]` : ''}`,
        message,
        lines: [],
        link: `${baseUrl}/incidents/${id}`,
      })),
    ];
    return {
      title: `Digest: score ${score}, ${plural(openCount, 'open incident')}`,
      items,
      more: openCount - open.length,
      link: `${baseUrl}/`,
    };
  }
}
