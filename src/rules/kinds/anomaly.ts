import type { DateTime } from 'luxon';
import { expectedBand, WIDTHS, type Point } from '../../metrics/baseline/band.js';
import type { Metric } from '../../metrics/metrics.js';
import { Choice, Text } from '../../options/decorators.js';
import { cached } from '../../support/collections.js';
import { UserError } from '../../support/errors.js';
import { MINUTE } from '../../support/time.js';
import { grouped } from '../../support/wording.js';
import type { Past, RuleKind } from '../kind.js';
import { MetricOptions, metricPlan, prepareMetric, requireRememberable } from '../set-rule.js';

class AnomalyOptions extends MetricOptions {
  @Choice('Higher narrows the band, and so raises more alarms.', Object.keys(WIDTHS)) sensitivity: keyof typeof WIDTHS =
    'medium';
  @Text('A country code, such as CZ or US-CA, whose public holidays may be quiet.', {
    check: (code) => (/^[a-z]{2}(-\w+)?$/i.test(code) ? undefined : 'must be a country code, such as CZ or US-CA.'),
  })
  holidays?: string;
}

type HolidayOn = (day: DateTime) => string | undefined;
type State = Pick<Point, 'clock' | 'expected' | 'holiday'> & { isOutside?: boolean; isUnusual?: boolean };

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
      const band = expectedBand(history.flatMap(pointOf), state.clock, options.sensitivity, state.holiday);
      if (!band) return { status: 'skip', state, message: '; there is too little history to judge it yet' };

      const { expected, min, max, widenedFor } = band;
      const isOutside = !isWithin(Number(text), [min, max]);
      const shown = (number: number): string =>
        grouped(Math.abs(number) >= 1000 ? number.toFixed(0) : Number(number.toPrecision(3)));
      return {
        status: isOutside ? 'fail' : 'pass',
        state: { ...state, expected, isOutside, isUnusual: !isWithin(Number(text), band.ordinary) },
        bounds: { expected, min, max },
        message: `, ${isOutside ? (Number(text) < min ? 'below' : 'above') : 'within'} the expected ${shown(min)} to ${shown(max)}${widenedFor ? ` (widened for ${widenedFor})` : ''}`,
      };
    });
  },
};

/** The band has been through a logarithm and back, so its ends are not exact. */
const isWithin = (value: number, [min, max]: [number, number]): boolean =>
  value >= min - 1e-9 * Math.abs(min) && value <= max + 1e-9 * Math.abs(max);

function pointOf({ value, state, good }: Past): Point[] {
  const { clock, expected, holiday, isOutside = false, isUnusual = false } = (state ?? {}) as Partial<State>;
  if (clock === undefined || value === null) return [];
  const judged = { isUnusual, isAnomaly: isOutside && !good, isVouchedFor: isOutside && good };
  return [{ clock, value: Number(value), expected, holiday, ...judged }];
}

async function holidaysOf(code?: string): Promise<HolidayOn> {
  if (!code) return () => undefined;
  const { default: Holidays } = await import('date-holidays');
  const [country = '', region] = code.toUpperCase().split('-');
  const calendar = new Holidays({ country, state: region }, { languages: ['en'], types: ['public'] });
  if (!Object.hasOwn(calendar.getCountries(), country))
    throw new UserError(`No holidays are known for "${code}". Use a country code, such as CZ or US.`);
  const years = new Map<number, Map<string, string>>();
  const namesIn = (year: number): Map<string, string> =>
    new Map(calendar.getHolidays(year).map(({ date, name }) => [date.slice(0, 10), name]));
  return (day) => cached(years, day.year, () => namesIn(day.year)).get(String(day.toISODate()));
}
