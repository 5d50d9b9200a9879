import { cached, mean } from '../../support/collections.js';
import { isInBoth } from './comparison.js';
import type { RuleChange, Explained } from './dto.js';

const meanOf = (rules: RuleChange[], pick: (rule: RuleChange) => number | null): number | null =>
  mean(rules.map(pick).filter((score) => score !== null));

/** Splits a change of score three ways. Only rules that were judged, unedited, in both periods can speak for the data. */
export function explained(name: string, rules: RuleChange[]): Explained {
  const [before, after] = [meanOf(rules, (rule) => rule.before), meanOf(rules, (rule) => rule.after)];
  const change = before === null || after === null ? null : after - before;
  const inBoth = rules.filter(isInBoth);
  const steady = inBoth.filter(({ isEdited }) => !isEdited);
  const fromData = mean(steady.map((rule) => rule.rawAfter - rule.rawBefore));
  const fromSteady = mean(steady.map((rule) => rule.after - rule.before));
  const judged = (period: 'before' | 'after'): number => rules.filter((rule) => rule[period] !== null).length;
  return {
    ...{ name, before, after, change, fromData, rules: judged('after') },
    fromAccepting: mean(steady.map((rule) => rule.after - rule.rawAfter - (rule.before - rule.rawBefore))),
    fromRules: change === null ? null : change - (fromSteady ?? 0),
    ...{
      added: judged('after') - inBoth.length,
      removed: judged('before') - inBoth.length,
      edited: inBoth.length - steady.length,
    },
  };
}

/** One slice for each name that the rules have, the lowest score first. A rule may have several. */
export function slicedBy(rules: RuleChange[], namesOf: (rule: RuleChange) => string[]): Explained[] {
  const slices = new Map<string, RuleChange[]>();
  for (const rule of rules) for (const name of namesOf(rule)) cached(slices, name, () => []).push(rule);
  return [...slices]
    .map(([name, members]) => explained(name, members))
    .filter(({ before, after }) => before !== null || after !== null)
    .sort((a, b) => (a.after ?? Infinity) - (b.after ?? Infinity) || a.name.localeCompare(b.name));
}
