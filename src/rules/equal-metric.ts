import { canonical } from '../fields/field-sql.js';
import type { MetricPlan } from '../metrics/metrics.js';
import type { TableRowSet } from '../metrics/row-set.js';
import { measureOne, type Measured } from '../sources/scan.js';
import { Exact, NUMBER } from '../support/exact.js';
import { plural } from '../support/wording.js';
import { compare } from './bounds.js';
import type { Plan, PlanContext } from './kind.js';
import type { OtherTable } from './options.js';
import { requireMaskedLabels } from './other-table.js';
import { allowance } from './row-rule.js';
import { measureMetric, readable, subjectOf, type MetricOptions } from './set-rule.js';

/** A control total: the same metric, here and in another table. A group that only one side has is a difference. */
export async function planEqualMetric(
  options: MetricOptions,
  equals: OtherTable,
  tolerance: string,
  rows: TableRowSet,
  context: PlanContext,
): Promise<Plan> {
  const opened = await context.open(equals, true);
  const { groupBy = [] } = options;
  const theirGroups = await opened.table.values(groupBy);
  requireMaskedLabels(await rows.table.values(groupBy), [theirGroups]);
  const other = { ...opened, groups: [...opened.groups, ...theirGroups] };
  const [here, there] = await Promise.all([
    measureMetric(options, rows, context),
    measureMetric(options, other, context),
  ]);
  const keyIn = ({ groups, source }: TableRowSet, { labels }: Measured): string =>
    JSON.stringify(groups.map(({ type }, index) => canonical(labels[index] ?? null, type, source.settings.timezone)));
  const theirs = new Map(
    (context.isDryRun ? [] : await measureOne(there.query)).map((group) => [keyIn(other, group), group]),
  );
  const read = (metric: MetricPlan, group?: Measured): string | null =>
    group ? metric.read(group.values) : /count$/.test(options.metric) ? '0' : null;
  const sensitive = here.sensitive || there.sensitive;
  const shown = (value?: string | null): string => (!value ? 'undefined' : sensitive ? 'hidden' : readable(value));

  return {
    query: here.query,
    columns: here.columns,
    sensitive,
    groupsOf(measured) {
      const ours = new Map(
        measured
          .filter(({ labels, values }) => !labels.length || Number(values.rows))
          .map((group) => [keyIn(rows, group), group]),
      );
      return [...new Set([...ours.keys(), ...theirs.keys()])].map((key) => {
        const [own, their] = [ours.get(key), theirs.get(key)];
        const invalid = String(Number(own?.values.invalid ?? 0) + Number(their?.values.invalid ?? 0));
        return {
          labels: (own ?? their)?.labels ?? [],
          values: { own: read(here, own), their: read(there, their), invalid },
        };
      });
    },
    judge({ own = null, their = null, invalid }) {
      const leftOut = Number(invalid) ? `; left out ${plural(Number(invalid), 'value')} that did not convert` : '';
      const message = `${subjectOf(options)} is ${shown(own)} here and ${shown(their)} in ${equals.table ?? 'the other table'}${leftOut}`;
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
