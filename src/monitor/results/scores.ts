import { scoreOf, type Result } from '../../engine/result.js';
import { sum } from '../../support/collections.js';
import { BUILT_IN_CHECKS } from '../../support/status.js';
import type { CheckDay } from './entities.js';

/** One result, or the sum of `count` that have the same status. */
export type Scorable = Pick<Result, 'status' | 'checked' | 'failed' | 'accepted' | 'excused'> & { count?: number };

/** A mean over rules, with what it rests on. */
export interface Tally {
  total: number;
  scored: number;
  /** Rules that could not be checked. */
  unchecked: number;
}

/** One rule's score over its groups and windows. Row counts are pooled, so that a tiny group weighs no more than its rows. */
export function ruleScore(results: Scorable[]): number | null {
  const judged = results.filter((result) => scoreOf(result) !== null);
  if (!judged.length) return null;
  const total = (of: (result: Scorable) => number | null | undefined): number =>
    sum(judged.map((result) => of(result) ?? 0));
  if (judged.some(({ checked }) => checked === null))
    return total((result) => Number(scoreOf(result)) * (result.count ?? 1)) / total(({ count = 1 }) => count);
  const [checked, failed, accepted] = (['checked', 'failed', 'accepted'] as const).map((key) =>
    total((result) => result[key]),
  );
  return scoreOf({ status: 'pass', checked: Number(checked), failed: Number(failed), accepted });
}

// A `real` would round a score just short of 100 up to it.
const belowPerfect = (score: number | null): number | null =>
  score !== null && score < 100 ? Math.min(score, 99.9999) : score;

export type DayOfRule = Pick<CheckDay, 'score' | 'rawScore' | 'failed'>;

export function dayOfRule(results: Scorable[]): DayOfRule {
  const unexcused = results.map((result) => ({ ...result, accepted: 0, status: result.excused ?? result.status }));
  const score = belowPerfect(ruleScore(results));
  const failed = score === null ? null : sum(results.map((result) => result.failed ?? 0));
  return { score, rawScore: belowPerfect(ruleScore(unexcused)), failed };
}

/** A built-in check counts only while it fails. */
export function tally(rules: Map<string, DayOfRule>, unchecked: number): Tally {
  const scores = [...rules].flatMap(([rule, { score }]) =>
    score === null || (score === 100 && BUILT_IN_CHECKS.includes(rule)) ? [] : score,
  );
  return { total: sum(scores), scored: scores.length, unchecked };
}

export function combined(tallies: Tally[]): Tally & { score: number | null } {
  const total = (key: keyof Tally): number => sum(tallies.map((one) => one[key]));
  return {
    total: total('total'),
    scored: total('scored'),
    unchecked: total('unchecked'),
    score: total('scored') ? total('total') / total('scored') : null,
  };
}
