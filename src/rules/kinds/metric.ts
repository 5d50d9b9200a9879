import { anyOf } from '../../options/decorators.js';
import { UserError } from '../../support/errors.js';
import { NUMBER } from '../../support/exact.js';
import { Bound, breachInWords, compare, limitConflicts, limitsOf } from '../bounds.js';
import type { RuleKind } from '../kind.js';
import { measureMetric, MetricOptions, metricPlan } from '../set-rule.js';

class BoundedMetricOptions extends MetricOptions {
  @Bound('The lowest good value.') min?: string;
  @Bound('The highest good value.') max?: string;
  @Bound('The metric must be above this.') above?: string;
  @Bound('The metric must be below this.') below?: string;

  override conflicts(): string[] {
    return [...super.conflicts(), ...anyOf(this, 'min', 'max', 'above', 'below'), ...limitConflicts(this)];
  }
}

const plotted = (bound?: string): number | undefined => (bound && NUMBER.test(bound) ? Number(bound) : undefined);

export const metric: RuleKind<BoundedMetricOptions> = {
  name: 'metric',
  summary: 'Fails when the metric is out of bounds.',
  family: 'set',
  dimension: 'accuracy',
  Options: BoundedMetricOptions,
  async plan(options, scope, context) {
    const limits = limitsOf(options);
    const bounds = { min: plotted(options.min ?? options.above), max: plotted(options.max ?? options.below) };
    return metricPlan(options, await measureMetric(options, scope, context), (value) => {
      if (limits.some(({ bound }) => NUMBER.test(bound) !== NUMBER.test(value))) {
        throw new UserError(
          `The metric is a ${NUMBER.test(value) ? 'number' : 'date'}, and its bounds are not. Correct the bounds, or declare the field's type.`,
        );
      }
      const broken = limits.filter(({ breaks, bound }) =>
        breaks(compare(value, bound, scope.source.settings.timezone)),
      );
      return {
        status: broken.length ? 'fail' : 'pass',
        bounds,
        message: broken.length ? `, which is ${breachInWords(broken)}` : '',
      };
    });
  },
};
