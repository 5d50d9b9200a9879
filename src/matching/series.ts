import { agrees, Level } from './likeness.js';
import type { Pattern } from './patterns.js';

const [LEAST_CROWDED, LEAST_EXACT] = [0.4, 0.9];

const isSlip = (level: Level): boolean => level > Level.same && level < Level.number;

/**
 * Tells the members of a series, such as the sizes of a product, from duplicates that two sources write differently. Both
 * differ in one field as a rule. But members come in threes and more, or have not a slip in any other field.
 */
export class Series {
  private readonly tallies: { pairs: number; crowded: number; exact: number }[];

  constructor(width: number) {
    this.tallies = Array.from({ length: width }, () => ({ pairs: 0, crowded: 0, exact: 0 }));
  }

  /** `count` of the pattern's pairs are taken for duplicates. */
  add({ levels, pairs, crowded }: Pattern, count: number): void {
    const slips = levels.filter(isSlip).length;
    this.tallies.forEach((tally, field) => {
      if (agrees(levels[field] as Level)) return;
      tally.pairs += count;
      tally.crowded += (count * crowded) / pairs;
      if (slips === Number(isSlip(levels[field] as Level))) tally.exact += count;
    });
  }

  runsIn(field: number): boolean {
    const { pairs = 0, crowded = 0, exact = 0 } = this.tallies[field] ?? {};
    return crowded > LEAST_CROWDED * pairs || exact > LEAST_EXACT * pairs;
  }
}
