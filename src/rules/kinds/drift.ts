import { isNumeric, type FieldSql } from '../../fields/field-sql.js';
import { distanceFrom, planDistribution, type Distribution } from '../../metrics/distribution.js';
import { Field, Numeric } from '../../options/decorators.js';
import type { Column } from '../../sql/column.js';
import { UserError } from '../../support/errors.js';
import type { RuleKind } from '../kind.js';
import { GroupedOptions } from '../options.js';

const USUAL_LIMIT = 0.15;

class DriftOptions extends GroupedOptions {
  @Field('The field whose values to follow.', { required: true }) field!: string;
  @Numeric('How far they may move, from 0 to 1. The default is 0.15, or more if there are few rows.', {
    check: (text) => (Number(text) > 0 && Number(text) < 1 ? undefined : 'must lie between 0 and 1.'),
  })
  maxDistance?: string;
}

export const drift: RuleKind<DriftOptions, { value: FieldSql; column: Column }> = {
  name: 'drift',
  summary: 'Fails when the distribution of values has moved from that of recent good runs.',
  family: 'set',
  dimension: 'stability',
  Options: DriftOptions,
  remembers: 28,
  async prepare({ field }, { table }) {
    const likely = table.declaredType(field) ?? (await table.likelyType(field).catch(() => 'text' as const));
    const value = await table.value(field, isNumeric(likely) ? 'number' : 'text');
    if (value.sensitive) throw new UserError(`"${field}" is sensitive, so its distribution cannot be kept.`);
    return { value, column: await table.columnOf(field) };
  },
  plan({ field, maxDistance }, { value, column }, rows) {
    const { query, read } = planDistribution(rows, value, column);
    return {
      query,
      columns: value.columns,
      judgeValue: maxDistance
        ? (distance) => ({ status: Number(distance) > Number(maxDistance) ? 'fail' : 'pass' })
        : undefined,
      judge(measured, { history }) {
        const state = read(measured);
        if (!state) return { status: 'skip', message: `There is no ${field} to compare` };
        const past = history.flatMap((one) => (one.good && one.state ? (one.state as Distribution) : []));
        const comparable = past.filter((one) => 'quantiles' in one === isNumeric(value.type));
        if (!past.length) return { status: 'skip', state, message: 'There is no earlier good run to compare with' };

        // Numbers that have turned into text, or the reverse, have moved all the way.
        const { distance, chance } = comparable.length ? distanceFrom(state, comparable) : { distance: 1, chance: 0 };
        const max = maxDistance ? Number(maxDistance) : Math.min(0.99, Math.max(USUAL_LIMIT, chance));
        const message = `The values of ${field} have moved by ${distance.toFixed(3)}, and the limit is ${Number(max.toFixed(3))}`;
        const status = distance > max + 1e-12 ? 'fail' : 'pass';
        return { status, value: String(Number(distance.toFixed(6))), state, bounds: { max }, message };
      },
    };
  },
};
