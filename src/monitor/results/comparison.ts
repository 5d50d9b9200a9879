import type { Dimension } from '../../rules/options.js';

/** Days, both ends included. */
export interface Span {
  from: string;
  to: string;
}

/** A rule's mean daily score in two spans; null where it was not judged. `raw` is as if no rows had been accepted. */
export interface RuleChange {
  checkId: number;
  task: string;
  owner: string | null;
  rule: string;
  dimension: Dimension;
  before: number | null;
  after: number | null;
  rawBefore: number | null;
  rawAfter: number | null;
  /** Failing rows on the last day of `after` that has a result. */
  failed: number | null;
  /** Whether its definition changed during or between the spans. */
  isEdited: boolean;
}

export type Mover = RuleChange & { change: number };

/** The rules whose data has moved the most, in each direction. */
export function movers(rules: RuleChange[], most: number): { better: Mover[]; worse: Mover[] } {
  const moved = rules
    .flatMap((rule) =>
      rule.isEdited || rule.rawBefore === null || rule.rawAfter === null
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
