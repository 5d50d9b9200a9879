import type { Task } from '../../definitions/config.js';
import { measureNoRows, valuesOf } from '../../sources/scan.js';
import { MASK_MARK } from '../../support/mask.js';
import { DAY } from '../../support/time.js';
import type { MeasuredCheck } from '../measure/measure-task.js';
import type { Result } from '../result.js';
import { BLANK, identityOf } from './built-in.js';
import { NO_LABEL } from './cells.js';
import { judgeCheck, type Judging } from './judge-check.js';

/** The groups that one run had, or missed and still waits for. */
export interface Attendance {
  at: Date;
  groups: string[];
}

/** Recent runs are the last few, and any more within a week, so that nights and weekends are among them. */
export const RECENT = { runs: 14, span: 7 * DAY, most: 200 };
/** It takes this many runs to tell a regular group from one that comes now and then. */
const FEWEST_RUNS = { hourly: 24, other: 3 };

/** The groups that came in every recent run. `past` is oldest first. */
export function regularGroups(past: Attendance[], at: Date, { options }: Task): string[] {
  const isRecent = (run: Attendance, age: number): boolean => age < RECENT.runs || +at - +run.at <= RECENT.span;
  const recent = past.slice(-RECENT.most).reverse().filter(isRecent);
  if (recent.length < FEWEST_RUNS[options.window?.size === 'hour' ? 'hourly' : 'other']) return [];
  const sets = recent.map(({ groups }) => new Set(groups));
  return (recent[0]?.groups ?? []).filter((group) => sets.every((set) => set.has(group)));
}

/** Judges each regular group that has not come as having no rows. */
export async function judgeAbsent(
  measured: MeasuredCheck,
  regular: string[],
  present: Result[],
  judging: Judging,
): Promise<Result[]> {
  const { check, groups, plan } = measured;
  const came = new Set(present.map(({ group }) => group));
  // Once a field has become sensitive, its groups go by other labels, and the old ones must not be repeated.
  const isMasked = groups.some(({ sensitive }) => sensitive);
  const absent = regular.filter(
    (group) => !came.has(group) && group.includes(MASK_MARK) === isMasked && !group.includes(NO_LABEL),
  );
  if (!absent.length) return [];

  const isMeasurable = check.kind.family === 'set' && !plan.groupsOf;
  const nothing = isMeasurable && { ...valuesOf(await measureNoRows(plan.query)), ...plan.ofNoRows };
  return absent.map((group) => {
    const [judged] = nothing ? judgeCheck(measured, [{ labels: [], values: nothing }], { ...judging, group }) : [];
    const isJudged = judged && judged.status !== 'skip';
    return {
      ...identityOf(check),
      ...BLANK,
      ...(isJudged && judged),
      group,
      isAbsent: true,
      status: isJudged ? judged.status : 'skip',
      message: `No rows came for this group, which every recent run had${isJudged ? `: ${judged.message}` : ''}`,
    };
  });
}
