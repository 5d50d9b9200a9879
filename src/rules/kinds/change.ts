import type { Metric } from '../../metrics/metrics.js';
import { anyOf, Duration, Threshold } from '../../options/decorators.js';
import { Exact } from '../../support/exact.js';
import { HOUR, milliseconds } from '../../support/time.js';
import type { RuleKind } from '../kind.js';
import { allowance } from '../row-rule.js';
import { MetricOptions, metricPlan, prepareMetric, readable, requireRememberable } from '../set-rule.js';

class ChangeOptions extends MetricOptions {
  @Threshold('How far it may rise, as an amount or a share.') maxIncrease?: string;
  @Threshold('How far it may fall, as an amount or a share.') maxDecrease?: string;
  @Duration('Compares with the last good run that is at least this old. The default is the last good run.')
  since?: string;

  override conflicts(): string[] {
    return [...super.conflicts(), ...anyOf(this, 'maxIncrease', 'maxDecrease')];
  }
}

export const change: RuleKind<ChangeOptions, Metric> = {
  name: 'change',
  summary: 'Fails when the metric has moved too far since the last good run.',
  family: 'set',
  dimension: 'stability',
  Options: ChangeOptions,
  remembers: 1,
  // A run never starts at quite the same time as the one a week before, and clocks change by an hour.
  looksBack: ({ since }) => (since ? milliseconds(since) - Math.min(2 * HOUR, milliseconds(since) / 10) : 0),
  prepare: prepareMetric,
  plan(options, metric, rows) {
    requireRememberable(metric);
    return metricPlan(options, metric, rows, (value, { history }, measured) => {
      const before = history.findLast(({ good }) => good)?.value;
      // An empty load must not become the baseline.
      const state = Number(measured.rows) ? {} : undefined;
      if (!before) return { status: 'skip', state, message: '; there is no earlier good run to compare it with' };

      const [now, then] = [new Exact(value), new Exact(before)];
      const max = options.maxIncrease === undefined ? undefined : then.plus(allowance(options.maxIncrease, then.abs()));
      const min =
        options.maxDecrease === undefined ? undefined : then.minus(allowance(options.maxDecrease, then.abs()));
      const broken = max?.lt(now) ? options.maxIncrease : min?.gt(now) ? options.maxDecrease : undefined;
      const share = then.isZero()
        ? ''
        : ` ${now.minus(then).div(then).abs().times(100).toSignificantDigits(3).toFixed()}%`;
      return {
        status: broken === undefined ? 'pass' : 'fail',
        bounds: { min: min?.toNumber(), max: max?.toNumber() },
        message: now.eq(then)
          ? ', as before'
          : `, ${now.gt(then) ? 'up' : 'down'}${share} from ${readable(before)}${broken === undefined ? '' : `; the limit is ${broken}`}`,
      };
    });
  },
};
