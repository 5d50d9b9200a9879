import { scoreOf, type Result } from '../../engine/result.js';
import { groupBy, mean, sum } from '../../support/collections.js';
import { BUILT_IN_CHECKS } from '../../support/status.js';

type Scorable = Pick<Result, 'rule' | 'status' | 'checked' | 'failed' | 'accepted'>;

/** A mean over rules, with what it rests on. */
export interface Tally {
  total: number;
  scored: number;
  /** Rules that could not be checked. */
  unchecked: number;
}

/** One rule's score over its groups. Row counts are pooled, so that a tiny group weighs no more than its rows. */
export function ruleScore(results: Scorable[]): number | null {
  const judged = results.filter((result) => scoreOf(result) !== null);
  if (!judged.length || judged.some(({ checked }) => checked === null))
    return mean(judged.map((result) => scoreOf(result) ?? 0));
  const total = (key: 'checked' | 'failed' | 'accepted'): number => sum(judged.map((result) => result[key] ?? 0));
  return scoreOf({ status: 'pass', checked: total('checked'), failed: total('failed'), accepted: total('accepted') });
}

/** A built-in check counts only while it fails. */
export function tally(results: Scorable[]): Tally {
  const counted = results.filter(({ rule, status }) => !(BUILT_IN_CHECKS.includes(rule) && status === 'pass'));
  const rules = [...groupBy(counted, ({ rule }) => rule).values()];
  const scores = rules.map(ruleScore).filter((score) => score !== null);
  return {
    total: sum(scores),
    scored: scores.length,
    unchecked: rules.filter((rule) => rule.some(({ status }) => status === 'error')).length,
  };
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
