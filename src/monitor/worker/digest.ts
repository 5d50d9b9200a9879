import { Injectable } from '@nestjs/common';
import { DateTime } from 'luxon';
import { noticeOf, type Summary, type SummaryItem } from '../../actions/notice.js';
import { post } from '../../events/deliveries/post.js';
import { IncidentRepository } from '../../events/incidents/incident.repository.js';
import { SettingRepository } from '../../store/setting.repository.js';
import { type Db } from '../../store/sql.js';
import { Store } from '../../store/store.js';
import { rulePath } from '../../support/links.js';
import { Clock, DAY, spanInWords } from '../../support/time.js';
import { listed, percent, plural, withGroup } from '../../support/wording.js';
import { ConfigService } from '../config/config.service.js';
import type { ConfigSnapshot } from '../config/snapshot.js';
import { CheckDayRepository } from '../results/check-day.repository.js';
import { movers } from '../results/comparison.js';
import type { Mover, Span } from '../results/dto.js';
import { TaskDayRepository } from '../results/task-day.repository.js';
import { dayNumber, dayOf } from '../results/trend.js';
import { slotAfter, type Timetable } from '../tasks/slots.js';

const INCIDENTS_LISTED = 15;

/** The regular summary. Its next slot is in the store, so that one replica sends it, once. */
@Injectable()
export class Digest {
  constructor(
    private readonly store: Store,
    private readonly configs: ConfigService,
    private readonly clock: Clock,
  ) {}

  async postIfDue(): Promise<void> {
    // Whoever reads it, it tells only what someone in no group may see.
    const snapshot = this.configs.seenBy({ isAdmin: false });
    const { root, actions, timezone } = snapshot.config;
    const action = root.digest && actions.get(root.digest.do);
    if (!root.digest || !action) return;
    const timetable: Timetable = { schedule: root.digest.schedule, timezone };
    const key = `digest ${timetable.schedule} ${timezone}`;
    const now = this.clock.now();
    const next = slotAfter(timetable, now);
    await this.store.transaction(async (db) => {
      if (!(await new SettingRepository(db).advance(key, now, next))) return;
      const days = Math.max(1, Math.round((slotAfter(timetable, next).getTime() - next.getTime()) / DAY));
      await post(
        db,
        action,
        noticeOf(await this.summary(db, snapshot, days, now), now),
        { taskIds: [], checkIds: [] },
        now,
      );
    });
  }

  private async summary(db: Db, snapshot: ConfigSnapshot, days: number, now: Date): Promise<Summary> {
    const { baseUrl, tasksById, config, access } = snapshot;
    const today = dayNumber(DateTime.fromJSDate(now, { zone: config.timezone }).toFormat('yyyy-MM-dd'));
    const span = (back: number): Span => ({ from: dayOf(today - back - days + 1), to: dayOf(today - back) });
    const { scores: trend } = await new TaskDayRepository(db).trend([...tasksById.keys()], {
      from: span(days).to,
      to: span(0).to,
    });
    const [then, current] = [trend[0]?.score ?? null, trend.at(-1)];
    const score = typeof current?.score === 'number' ? percent(current.score) : 'unknown';
    const { better, worse } = movers(
      await new CheckDayRepository(db).compare(span(days), span(0), config.timezone, access.seen),
      3,
    );
    const open = await new IncidentRepository(db).search({
      within: access.seen,
      isOpen: true,
      limit: INCIDENTS_LISTED,
    });
    const openCount = open[0]?.total ?? 0;

    const moved =
      (label: string, tone: SummaryItem['tone']) =>
      ({ task, rule, rawBefore, rawAfter }: Mover): SummaryItem => ({
        label,
        tone,
        heading: `${task}: ${rule}`,
        message: `From ${percent(rawBefore)} to ${percent(rawAfter)}`,
        lines: [],
        link: baseUrl + rulePath(task, rule),
      });
    const items: SummaryItem[] = [
      {
        label: 'today',
        tone: 'skip',
        heading: `Quality score ${score}`,
        message: `The mean of ${plural(current?.scored ?? 0, 'rule')}.${then === null ? '' : ` ${plural(days, 'day')} ago it was ${percent(then)}.`}`,
        lines: current?.unchecked ? [`${plural(current.unchecked, 'rule')} could not be checked.`] : [],
        link: `${baseUrl}/`,
      },
      ...worse.map(moved('worse', 'fail')),
      ...better.map(moved('better', 'pass')),
      ...open.map(({ id, task, rule, source, group, status, message, openedAt, affected }) => ({
        label: `open for ${spanInWords(now.getTime() - openedAt.getTime())}`,
        tone: status,
        heading: source ? `source ${source}` : `${task}: ${withGroup({ rule: String(rule), group })}`,
        message,
        lines: affected.length ? [`Affected downstream: ${listed(affected, 20)}.`] : [],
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
