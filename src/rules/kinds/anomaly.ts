import { judge, WIDTHS, type Judgement } from '../../metrics/baseline/judge.js';
import type { Point } from '../../metrics/baseline/series.js';
import type { Metric } from '../../metrics/metrics.js';
import { Choice } from '../../options/decorators.js';
import { MINUTE } from '../../support/time.js';
import { grouped } from '../../support/wording.js';
import { HolidayCountry, type HolidayOn, holidaysOf } from '../holidays.js';
import type { Past, RuleKind } from '../kind.js';
import { MetricOptions, metricPlan, prepareMetric, requireRememberable } from '../set-rule.js';

class AnomalyOptions extends MetricOptions {
  @Choice('Higher narrows the band, and so raises more alarms.', Object.keys(WIDTHS)) sensitivity: keyof typeof WIDTHS =
    'medium';
  @HolidayCountry('A country code, such as CZ or US-CA, whose public holidays may be quiet.') holidays?: string;
}

type State = Pick<Point, 'clock' | 'holiday' | 'slide'> & { isOutside?: boolean };

export const anomaly: RuleKind<AnomalyOptions, [Metric, HolidayOn]> = {
  name: 'anomaly',
  summary: 'Fails when the metric leaves the band that its own history leads one to expect.',
  family: 'set',
  dimension: 'stability',
  Options: AnomalyOptions,
  remembers: 1200,
  prepare: (options, rows, context) =>
    Promise.all([prepareMetric(options, rows, context), holidaysOf(options.holidays)]),
  plan(options, [metric, holidayOn], rows) {
    requireRememberable(metric);
    return metricPlan(options, metric, rows, (text, { at, history }) => {
      const state: State = { clock: at.toMillis() + at.offset * MINUTE, holiday: holidayOn(at) };
      const now = { ...state, value: Number(text) };
      const judged = judge(history.flatMap(pointOf), now, WIDTHS[options.sensitivity]);
      if (!judged) return { status: 'skip', state, message: '; there is too little history to judge it yet' };
      const { expected, min, max, isOutside, slide } = judged;
      return {
        status: isOutside || slide ? 'fail' : 'pass',
        state: { ...state, isOutside, slide },
        bounds: { expected, min, max },
        message: messageOf(now.value, judged),
      };
    });
  },
};

function messageOf(value: number, { min, max, widenedFor, base, slide, hasStalled }: Judgement): string {
  if (hasStalled) return ', and has still not grown';
  const shown = (number: number): string =>
    grouped(Math.abs(number) >= 1000 ? number.toFixed(0) : +number.toPrecision(3));
  const side = value < min ? 'below' : value > max ? 'above' : 'within';
  const gain = base === undefined ? '' : `, a gain of ${shown(value - base)}`;
  const band = `${gain}, ${side} the expected ${shown(min - (base ?? 0))} to ${shown(max - (base ?? 0))}`;
  if (!slide) return widenedFor ? `${band} (widened for ${widenedFor})` : band;
  const slid = `slid from about ${shown(slide.from)} to ${shown(slide.to)} since ${new Date(slide.since).toISOString().slice(0, 10)}`;
  return `${side === 'within' ? gain : band}; ${gain ? 'its gains have' : 'it has'} ${slid}`;
}

function pointOf({ value, state, good }: Past): Point[] {
  const { clock, holiday, slide, isOutside } = (state ?? {}) as Partial<State>;
  if (clock === undefined || value === null) return [];
  const judged = { isAnomaly: isOutside && !good, isVouchedFor: good && (isOutside || !!slide) };
  return [{ clock, value: Number(value), holiday, slide, ...judged }];
}
