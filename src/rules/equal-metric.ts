import { canonical } from '../fields/field-sql.js';
import type { Metric } from '../metrics/metrics.js';
import type { RowSet, TableRowSet } from '../metrics/row-set.js';
import type { Measured } from '../sources/scan.js';
import { Exact, NUMBER } from '../support/exact.js';
import { plural } from '../support/wording.js';
import { compare } from './bounds.js';
import type { Plan, PrepareContext } from './kind.js';
import type { OtherTable } from './options.js';
import { requireMaskedLabels } from './other-table.js';
import { allowance } from './row-rule.js';
import { prepareMetric, readable, subjectOf, type MetricOptions } from './set-rule.js';

/** The same metric, as it has been measured in another table. */
export interface OtherMetric {
  metric: Metric;
  groups: Map<string, Measured>;
}

/** By keys that are the same for equal labels from any source. */
function byLabels({ groups, source }: RowSet, measured: Measured[]): Map<string, Measured> {
  const keyOf = ({ labels }: Measured): string =>
    JSON.stringify(groups.map(({ type }, index) => canonical(labels[index] ?? null, type, source.settings.timezone)));
  return new Map(measured.map((group) => [keyOf(group), group]));
}

export async function prepareEqualMetric(
  options: MetricOptions,
  equals: OtherTable,
  rows: TableRowSet,
  context: PrepareContext,
): Promise<{ own: Metric; other: OtherMetric }> {
  const { groupBy = [] } = options;
  const opened = await context.open(equals, true);
  const groups = await opened.table.values(groupBy);
  requireMaskedLabels([await rows.table.values(groupBy), groups]);
  const theirs = { ...opened, groups: [...opened.groups, ...groups] };
  const [own, metric] = await Promise.all([
    prepareMetric(options, rows, context),
    prepareMetric(options, theirs, context),
  ]);
  return { own, other: { metric, groups: byLabels(theirs, await context.measure(metric.queryOn(theirs))) } };
}

/** A control total: the same metric, here and in another table. A group that only one side has is a difference. */
export function equalMetricPlan(
  options: MetricOptions & { equals?: OtherTable; tolerance?: string },
  here: Metric,
  { metric: there, groups: theirs }: OtherMetric,
  rows: RowSet,
): Plan {
  const { equals, tolerance = '0' } = options;
  const read = (metric: Metric, group?: Measured): string | null =>
    group ? metric.read(group.values) : /count$/.test(options.metric) ? '0' : null;
  const sensitive = here.sensitive || there.sensitive;
  const shown = (value?: string | null): string => (!value ? 'undefined' : sensitive ? 'hidden' : readable(value));

  return {
    query: here.queryOn(rows),
    columns: here.columns,
    sensitive,
    groupsOf(measured) {
      const hasRows = ({ labels, values }: Measured): boolean => !labels.length || !!Number(values.rows);
      const ours = byLabels(rows, measured.filter(hasRows));
      return [...new Set([...ours.keys(), ...theirs.keys()])].map((key) => {
        const [own, their] = [ours.get(key), theirs.get(key)];
        const invalid = String(Number(own?.values.invalid ?? 0) + Number(their?.values.invalid ?? 0));
        const values = { own: read(here, own), their: read(there, their), invalid };
        return { labels: (own ?? their)?.labels ?? [], values };
      });
    },
    judge({ own = null, their = null, invalid }) {
      const leftOut = Number(invalid) ? `; left out ${plural(Number(invalid), 'value')} that did not convert` : '';
      const message = `${subjectOf(options)} is ${shown(own)} here and ${shown(their)} in ${equals?.table ?? 'the other table'}${leftOut}`;
      if (own === null && their === null && Number(invalid)) return { status: 'error', value: own, message };
      if (own === null || their === null) return { status: own === their ? 'skip' : 'fail', value: own, message };
      if (!NUMBER.test(own) || !NUMBER.test(their))
        return { status: compare(own, their) === 0 ? 'pass' : 'fail', value: own, message };
      const target = new Exact(their);
      const slack = allowance(tolerance, target.abs());
      const bounds = sensitive
        ? undefined
        : { min: target.minus(slack).toNumber(), max: target.plus(slack).toNumber() };
      return { status: target.minus(own).abs().lte(slack) ? 'pass' : 'fail', value: own, bounds, message };
    },
  };
}
