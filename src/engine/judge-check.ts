import type { DateTime } from 'luxon';
import { scanSql, type Measured } from '../metrics/scan.js';
import type { Past, Plan } from '../rules/kind.js';
import type { Mask } from '../support/mask.js';
import { BLANK, identityOf } from './built-in.js';
import type { CellReader } from './cells.js';
import type { PlannedCheck } from './plan-task.js';
import type { Result } from './result.js';

export interface Judging {
  at: DateTime;
  history: Map<string | null, Past[]>;
  reader: CellReader;
  mask: Mask;
}

/** One result for each group of a measured check. */
export function judgeCheck(
  { check, groups }: PlannedCheck,
  plan: Plan,
  measured: Measured[],
  { at, history, reader, mask }: Judging,
): Result[] {
  const common = { ...identityOf(check), ...BLANK, columns: plan.columns, sql: scanSql([plan.need]) };
  // A shared scan also returns the groups that the rule's own filter has emptied.
  const filled = groups.length ? measured.filter(({ values }) => Number(values.rows)) : measured;
  if (!filled.length) return [{ ...common, status: 'skip', message: 'No rows to check' }];

  return filled
    .map(({ labels, values }): Result => {
      const group = reader.label(groups, labels);
      const verdict = plan.judge(values, { at, history: history.get(group) ?? [], accepted: 0 });
      const status = verdict.status === 'fail' && check.options.severity === 'warn' ? 'warn' : verdict.status;
      const value = verdict.value ?? null;
      return { ...common, ...verdict, group, status, value: value !== null && plan.sensitive ? mask(value) : value };
    })
    .sort((a, b) => (a.group ?? '').localeCompare(b.group ?? '', 'en'));
}
