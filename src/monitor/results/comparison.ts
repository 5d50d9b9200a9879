import type { RuleChange, Mover } from './dto.js';

type InBoth = RuleChange & Record<'before' | 'after' | 'rawBefore' | 'rawAfter', number>;

export const isInBoth = (rule: RuleChange): rule is InBoth =>
  rule.before !== null && rule.after !== null && rule.rawBefore !== null && rule.rawAfter !== null;

/** The rules whose data has moved the most, in each direction. */
export function movers(rules: RuleChange[], most: number): { better: Mover[]; worse: Mover[] } {
  const changeOf = ({ rawAfter, rawBefore }: InBoth): number => rawAfter - rawBefore;
  const steady = rules.filter(isInBoth).filter(({ isEdited, isRetired }) => !isEdited && !isRetired);
  const furthest = (sign: number): Mover[] =>
    steady
      .filter((rule) => sign * changeOf(rule) >= 0.005)
      .sort((a, b) => sign * (changeOf(b) - changeOf(a)))
      .slice(0, most)
      .map((rule) => ({ ...rule, change: changeOf(rule) }));
  return { better: furthest(1), worse: furthest(-1) };
}
