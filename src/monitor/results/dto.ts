import type { Dimension } from '../../rules/options.js';
import { Has, OrNull } from '../../support/answer.js';

/** Days, both ends included. */
export class Span {
  @Has() from!: string;
  @Has() to!: string;
}

export class DayScore {
  @Has() day!: string;
  @OrNull(Number) score!: number | null;
  @Has() total!: number;
  @Has() scored!: number;
  @Has() unchecked!: number;
}

/** A rule's mean daily score in two spans; null where it was not judged. `raw` is as if no rows had been accepted. */
export class RuleChange {
  @Has() checkId!: number;
  @Has() task!: string;
  @OrNull(String) owner!: string | null;
  @Has() rule!: string;
  @Has(String) dimension!: Dimension;
  @OrNull(Number) before!: number | null;
  @OrNull(Number) after!: number | null;
  @OrNull(Number) rawBefore!: number | null;
  @OrNull(Number) rawAfter!: number | null;
  @Has() isRetired!: boolean;
  /** The rows that were failing at the end of `after`. */
  @OrNull(Number) failed!: number | null;
  /** Whether its definition changed during or between the spans. */
  @Has() isEdited!: boolean;
}

export class Mover extends RuleChange {
  declare rawBefore: number;
  declare rawAfter: number;
  @Has() change!: number;
}

/** The change in the score of some rules, and where it came from. */
export class Explained {
  @Has() name!: string;
  @OrNull(Number) before!: number | null;
  @OrNull(Number) after!: number | null;
  @OrNull(Number) change!: number | null;
  @OrNull(Number) fromData!: number | null;
  @OrNull(Number) fromAccepting!: number | null;
  /** From rules that were added, removed or edited. */
  @OrNull(Number) fromRules!: number | null;
  /** The rules that the later score rests on. */
  @Has() rules!: number;
  @Has() added!: number;
  @Has() removed!: number;
  @Has() edited!: number;
}
