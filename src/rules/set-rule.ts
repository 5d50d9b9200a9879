import { adviceOn } from '../fields/field-sql.js';
import { BUILT_IN_METRICS, builtInMetric, customMetric, takesField, type Metric } from '../metrics/metrics.js';
import type { RowSet, TableRowSet } from '../metrics/row-set.js';
import { Field, MetricName, Numeric } from '../options/decorators.js';
import type { Values } from '../sources/scan.js';
import { UserError } from '../support/errors.js';
import { Exact, NUMBER } from '../support/exact.js';
import { grouped, plural } from '../support/wording.js';
import type { JudgeContext, Plan, PrepareContext, Verdict } from './kind.js';
import { GroupedOptions } from './options.js';

// Times a count of rows, it must fit every source's decimals.
const MOST_PLACES = 17;

function shareFault(text: string): string | undefined {
  const share = NUMBER.test(text) && new Exact(text);
  if (!share || share.lt(0) || share.gt(1)) return 'must be from 0 to 1. The 95th percentile is 0.95.';
  return share.decimalPlaces() > MOST_PLACES ? `may have at most ${MOST_PLACES} decimal places.` : undefined;
}

export class MetricOptions extends GroupedOptions {
  @MetricName(`A custom metric, or one of: ${BUILT_IN_METRICS.join(', ')}.`, { required: true }) metric!: string;
  @Field('The field that a built-in metric measures.') field?: string;
  @Numeric('For percentile: the share of values at or below it, such as 0.95.', { check: shareFault, measures: true })
  at?: string;

  conflicts(): string[] {
    if ((this.metric === 'percentile') !== (this.at !== undefined))
      return [
        this.at ? 'takes "at" only with the metric percentile.' : 'needs "at" for the metric percentile, such as 0.95.',
      ];
    if (takesField(this.metric) === (this.field !== undefined)) return [];
    return [
      this.field
        ? `cannot take "field" with the metric ${this.metric}.`
        : `needs "field" for the metric ${this.metric}.`,
    ];
  }
}

export function prepareMetric(
  { metric, field, at }: MetricOptions,
  { table }: TableRowSet,
  { metrics }: PrepareContext,
): Promise<Metric> {
  const text = Object.hasOwn(metrics, metric) && metrics[metric];
  return text ? customMetric(table, metric, text) : builtInMetric(table, metric, field, at);
}

export const subjectOf = ({ metric, field, at }: MetricOptions): string =>
  field ? `${metric}${at ? ` ${at}` : ''} of ${field}` : metric;

/** A verdict whose message follows "The sum of total is 12". */
type MetricJudge = (value: string, context: JudgeContext, measured: Values) => Verdict;

/** The plan of any rule that judges one metric. */
export function metricPlan(options: MetricOptions, metric: Metric, rows: RowSet, judge: MetricJudge): Plan {
  const query = metric.queryOn(rows);
  const subject = subjectOf(options);
  return {
    query,
    columns: metric.columns,
    sensitive: metric.sensitive,
    metric: metric.sensitive || metric.isTime ? undefined : metric,
    ofNoRows: /^[(\s]*sum\s*\(/i.test(query.aggregates.value ?? '') ? { value: '0' } : undefined,
    judgeValue: (value, context) => judge(value, context, { rows: '1' }),
    judge(measured, context) {
      const value = metric.read(measured);
      const invalid = Number(measured.invalid ?? 0);
      const leftOut = invalid ? `; left out ${plural(invalid, 'value')} that did not convert${adviceOn([metric])}` : '';
      if (value === null && invalid)
        return { status: 'error', value, message: `${subject} cannot be measured${leftOut}` };
      if (value === null)
        return { status: 'skip', value, message: `${subject} is undefined: there are too few values${leftOut}` };
      const verdict = judge(value, context, measured);
      const shown = metric.sensitive ? 'hidden' : readable(value);
      return { ...verdict, value, message: `${subject} is ${shown}${verdict.message}${leftOut}` };
    },
  };
}

/** For rules that compare a number with its own past. */
export function requireRememberable({ sensitive, isTime }: Metric): void {
  if (sensitive)
    throw new UserError('The metric would give away a sensitive value, so its history cannot be kept. Use a count.');
  if (isTime) throw new UserError('The metric is a date, and this rule needs a number. Use a freshness rule.');
}

/** Long fractions are cut for reading only; the verdict has used every digit. */
export function readable(value: string | number): string {
  if (!NUMBER.test(String(value))) return String(value);
  const number = new Exact(value);
  const short = number.abs().lt(1)
    ? number.toSignificantDigits(6, Exact.ROUND_DOWN)
    : number.toDecimalPlaces(6, Exact.ROUND_DOWN);
  return grouped(short.toFixed()) + (short.eq(number) ? '' : '…');
}
