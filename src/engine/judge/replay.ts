import { DateTime } from 'luxon';
import type { Check } from '../../definitions/config.js';
import type { Past, Plan } from '../../rules/kind.js';
import { judgeRows } from '../../rules/row-rule.js';
import { groupBy } from '../../support/collections.js';
import { maskWith } from '../../support/mask.js';
import type { Status } from '../../support/status.js';
import { isGood } from '../history.js';
import type { Result } from '../result.js';

export type Recorded = Pick<Result, 'status' | 'checked' | 'failed' | 'value'> & {
  at: Date;
  label: string;
  accepted: number | null;
};

/** What each recorded measurement would have come to under the check's present options. Undefined if that cannot be told. */
export function replay(
  { options, kind }: Check,
  plan: Plan,
  recorded: Recorded[],
  zone: string,
): (Recorded & { would: Status })[] | undefined {
  const { judgeValue } = plan;
  const mask = maskWith();
  if (kind.family === 'set' && (!judgeValue || plan.sensitive)) return undefined;
  return [...groupBy(recorded, ({ label }) => label).values()].flatMap((ofGroup) => {
    const history: Past[] = [];
    return ofGroup.map((one) => {
      const { at, checked, failed, accepted, value, status } = one;
      const context = { at: DateTime.fromJSDate(at, { zone }), history, accepted: accepted ?? 0, mask };
      const counts = { checked: String(checked), failed: String(failed) };
      const ofValue = value === null ? undefined : judgeValue?.(value, context);
      const verdict = kind.family === 'row' ? judgeRows(options, counts, context, '') : ofValue;
      const { status: would = status, state = undefined } = { ...verdict };
      history.push({ at, value, state, good: isGood({ status: would, state }) });
      return { ...one, would: would === 'fail' && options.severity === 'warn' ? 'warn' : would };
    });
  });
}
