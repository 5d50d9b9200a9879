import type { DateTime } from 'luxon';
import type { Metric } from '../../metrics/metrics.js';
import { anyOf, Table, Threshold } from '../../options/decorators.js';
import { UserError } from '../../support/errors.js';
import { NUMBER } from '../../support/exact.js';
import { Bound, breachInWords, compare, limitConflicts, limitsAt, limitsOf } from '../bounds.js';
import { equalMetricPlan, prepareEqualMetric, type OtherMetric } from '../equal-metric.js';
import type { RuleKind } from '../kind.js';
import { OtherTable } from '../options.js';
import { relativeTime } from '../relative-time.js';
import { MetricOptions, metricPlan, prepareMetric } from '../set-rule.js';

class BoundedMetricOptions extends MetricOptions {
  @Bound('The lowest good value.') min?: string;
  @Bound('The highest good value.') max?: string;
  @Bound('The metric must be above this.') above?: string;
  @Bound('The metric must be below this.') below?: string;

  @Table('Another table, in which the metric must be the same.', OtherTable) equals?: OtherTable;
  @Threshold('How far the two may differ, as an amount or a share.') tolerance?: string;

  override conflicts(): string[] {
    if (this.equals ? limitsOf(this).length : this.tolerance)
      return ['takes either bounds, or "equals" with its "tolerance".'];
    return [...super.conflicts(), ...anyOf(this, 'min', 'max', 'above', 'below', 'equals'), ...limitConflicts(this)];
  }
}

const plotted = (bound?: string): number | undefined => (bound && NUMBER.test(bound) ? Number(bound) : undefined);

export const metric: RuleKind<BoundedMetricOptions, { own: Metric; other?: OtherMetric; now: DateTime }> = {
  name: 'metric',
  summary: 'Fails when the metric is out of bounds, or differs from the same metric in another table.',
  family: 'set',
  dimension: 'accuracy',
  Options: BoundedMetricOptions,
  borrows: ({ equals }, field) => (equals ? [{ table: equals, field }] : []),
  async prepare(options, rows, context) {
    const { now } = context;
    if (options.equals) return { ...(await prepareEqualMetric(options, options.equals, rows, context)), now };
    return { own: await prepareMetric(options, rows, context), now };
  },
  plan(options, { own, other, now }, rows) {
    if (other) return equalMetricPlan(options, own, other, rows);
    const bounds = { min: plotted(options.min ?? options.above), max: plotted(options.max ?? options.below) };
    const plan = metricPlan(options, own, rows, (value) => {
      const limits = limitsAt(options, now, !value.includes('T'));
      if (limits.some(({ bound }) => NUMBER.test(bound) !== NUMBER.test(value))) {
        throw new UserError(
          `The metric is a ${NUMBER.test(value) ? 'number' : 'date'}, and its bounds are not. Correct the bounds, or declare the field's type.`,
        );
      }
      const broken = limits.filter(({ breaks, bound }) => breaks(compare(value, bound, rows.source.settings.timezone)));
      if (!broken.length) return { status: 'pass', bounds, message: '' };
      return { status: 'fail', bounds, message: `, which is ${breachInWords(broken)}` };
    });
    // What today's bounds would say of an old value tells nothing.
    return limitsOf(options).some(({ bound }) => relativeTime(bound)) ? { ...plan, judgeValue: undefined } : plan;
  },
};
