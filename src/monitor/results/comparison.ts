import type { RuleChange, Mover } from './dto.js';

type InBoth = RuleChange & Record<'before' | 'after' | 'rawBefore' | 'rawAfter', number>;

export const isInBoth = (rule: RuleChange): rule is InBoth =>
  [rule.before, rule.after, rule.rawBefore, rule.rawAfter].every((score) => score !== null);

/** The rules whose data has moved the most, in each direction. */
export function movers(rules: RuleChange[], most: number): { better: Mover[]; worse: Mover[] } {
  const moved = rules
    .filter(isInBoth)
    .filter(({ isEdited, isRetired }) => !isEdited && !isRetired)
    .map((rule) => ({ ...rule, change: rule.rawAfter - rule.rawBefore }))
    .filter(({ change }) => Math.abs(change) >= 0.005)
    .sort((a, b) => Math.abs(b.change) - Math.abs(a.change));
  return {
    better: moved.filter(({ change }) => change > 0).slice(0, most),
    worse: moved.filter(({ change }) => change < 0).slice(0, most),
  };
}
