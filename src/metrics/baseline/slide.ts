import { groupBy } from '../../support/collections.js';
import { DAY } from '../../support/time.js';
import { median, quantile } from '../statistics.js';
import { stepsOf, type Point, type Slide } from './series.js';

/** A fall so gradual that the band follows it. It is found in the medians of weeks, counted back from the last point. */
export function slideOf(levels: Point[], deviation: number, width: number, ongoing?: Slide): Slide | undefined {
  const end = levels.at(-1)?.clock;
  if (end === undefined) return undefined;
  const weeks = [...groupBy(levels, ({ clock }) => Math.floor((end - clock) / (7 * DAY))).values()]
    .slice(-60)
    .reverse();
  const ys = weeks.map((week) => Math.log(median(week.map(({ value }) => value))));
  const fall = (week: number, span: number): number => (ys[week + span] ?? NaN) - (ys[week] ?? NaN);
  const to = Math.exp(ys[0] ?? NaN);
  // It lasts until it levels off, so that noise cannot end it and start it again.
  if (ongoing && to < 0.9 * ongoing.from && fall(0, 4) > 0.05) return { ...ongoing, to };

  for (const span of [4, 8].filter((span) => ys.length > span + 1)) {
    // Coming down from a burst is no slide.
    const from = Math.exp(Math.min(ys[span] ?? NaN, median(ys.slice(span, span + 12))));
    const total = Math.log(from / to);
    // It must be faster than most seasons, and than this series has moved before.
    const gap = Math.min(span, ys.length - span - 1);
    const moved = (by: number): number => quantile(stepsOf(ys.slice(span), by).map(Math.abs), 0.9);
    const least = width * Math.max(0.05 + 0.0375 * span, 3 * deviation, (2 * moved(gap) * span) / gap, 3 * moved(1));
    // What fell within one week is a step, and the band has told of it.
    if (!(total > least) || ys.slice(0, span).some((_, week) => fall(week, 1) >= total / 2)) continue;
    const start = weeks.find((_, week) => fall(0, week) > 0.9 * total) ?? [];
    return { from, to, since: median(start.map(({ clock }) => clock)) };
  }
  return undefined;
}
