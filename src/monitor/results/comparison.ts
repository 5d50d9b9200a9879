import type { RuleChange, Mover } from './dto.js';

/** The rules whose data has moved the most, in each direction. */
export function movers(rules: RuleChange[], most: number): { better: Mover[]; worse: Mover[] } {
  const moved = rules
    .flatMap((rule) =>
      rule.isEdited || rule.isRetired || rule.rawBefore === null || rule.rawAfter === null
        ? []
        : { ...rule, change: rule.rawAfter - rule.rawBefore },
    )
    .filter(({ change }) => Math.abs(change) >= 0.005)
    .sort((a, b) => Math.abs(b.change) - Math.abs(a.change));
  return {
    better: moved.filter(({ change }) => change > 0).slice(0, most),
    worse: moved.filter(({ change }) => change < 0).slice(0, most),
  };
}
