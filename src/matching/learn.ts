import { sum } from '../support/collections.js';
import { repeat, type Steps } from '../support/steps.js';
import { kinAfter } from './kin.js';
import { KinTally } from './kin-tally.js';
import { agrees, Level, LEVEL_COUNT } from './likeness.js';
import { chancesOf, expectationsOf, type Chances, type Model, type Trait } from './model.js';
import type { Pattern } from './patterns.js';
import { Series } from './series.js';

// By level. What is believed before the table is seen, and how many pairs that belief is worth.
const DUPLICATES = { chances: [1, 0.72, 0.08, 0.04, 0.04, 0.01, 0.03, 0.04, 0.04], pairs: 10 };
const STRANGERS = { chances: [1, 0.002, 0.0005, 0.002, 0.005, 0.0005, 0.002, 0.02, 0.968], pairs: 100 };
/** Duplicates mostly agree. Without such bounds, a table that has none would have its households taken for them. */
const MOST_AMONG_DUPLICATES = [1, 1, 0.5, 0.5, 0.5, 0.5, 0.15, 0.2, 0.15];
/** In text, another word or number is rarely a slip. So duplicates have at most so many for each slip in a letter. */
const LABELS_TO_SLIPS = 0.5;
/** That does not hold with so many telling fields, since the others can show that it is a nickname. */
const FIELDS_TO_OUTWEIGH = 3;
/** A field with few values, such as a category, may well differ between two sources. */
const PLAIN_FIELD = { agreement: 0.05, most: 0.5 };
/** Among strangers, at the least. */
const TWO_SLIPS_TO_ONE = 5;
/** Pairs. With fewer kin, a few duplicates in a small table would draw a household in with them. */
const PRESUMED = { duplicates: 1, kin: 2 };
const [ROUNDS, STEPS] = [15, 6];

/** What is known of the fields before any pair is compared. */
interface Shape {
  /** For each field, whether it holds numbers, dates or codes. */
  numeric: boolean[];
  loneField?: number;
}

/** How many pairs have each level, for each field. */
class Tally {
  pairs = 0;
  readonly counts: number[][];

  constructor(width: number) {
    this.counts = Array.from({ length: width }, () => Array<number>(LEVEL_COUNT).fill(0));
  }

  add(levels: Level[], pairs: number): void {
    this.pairs += pairs;
    for (let field = 0; field < levels.length; field++)
      ((this.counts[field] as number[])[levels[field] as Level] as number) += pairs;
  }

  chances(belief: typeof DUPLICATES): Chances {
    return this.counts.map((counts) => {
      const total = sum(counts.slice(1)) + belief.pairs;
      return counts.map((count, level) =>
        level ? (count + belief.pairs * (belief.chances[level] as number)) / total : 1,
      );
    });
  }
}

function bounded(m: Chances, u: Chances, numeric: boolean[]): Chances {
  const arePlain = u.map((chances) => (chances[Level.same] as number) > PLAIN_FIELD.agreement);
  const canOutweigh = arePlain.filter((isPlain) => !isPlain).length >= FIELDS_TO_OUTWEIGH;
  return m.map((chances, field) => {
    const most = MOST_AMONG_DUPLICATES.map((share) => Math.max(share, arePlain[field] ? PLAIN_FIELD.most : 0));
    if (!numeric[field] && !arePlain[field] && !canOutweigh)
      most[Level.number] = LABELS_TO_SLIPS * (chances[Level.typo] as number);
    const kept = chances.map((chance, level) => Math.min(chance, most[level] as number));
    return kept.with(Level.same, (kept[Level.same] as number) + sum(chances) - sum(kept));
  });
}

/**
 * With no second field to bear them out, any number of slips could be put down to chance. But by chance two slips are
 * commoner than one, so that what is left over are duplicates.
 */
function withFewSlips(u: Chances, loneField?: number): Chances {
  return u.map((chances, field) =>
    field === loneField
      ? chances.with(
          Level.typo,
          Math.min(chances[Level.typo] as number, (chances[Level.close] as number) / TWO_SLIPS_TO_ONE),
        )
      : chances,
  );
}

/**
 * The share of the supposed duplicates that those which agree bear out. The bounds alone would let a whole series pass, by
 * presuming as many equal pairs again that the table does not have.
 */
function borneOut(duplicates: Tally, m: Chances, series: Series): number {
  const agreeing = (byLevel: number[] = []): number => sum(byLevel.slice(Level.same, Level.typo + 1));
  const shares = duplicates.counts.map((counts, field) =>
    series.runsIn(field) ? (agreeing(counts) + 1) / (sum(counts.slice(1)) * agreeing(m[field]) + 1) : 1,
  );
  return Math.min(1, ...shares);
}

/** One step of expectation and maximisation. The first kin is the presumed one, whose size is fixed. */
function* refined(model: Model, patterns: Pattern[], { numeric, loneField }: Shape): Steps<Model> {
  const width = numeric.length;
  const [duplicates, others, series] = [new Tally(width), new Tally(width), new Series(width)];
  const kin = model.kin.map((one) => new KinTally(one));
  let strangers = 0;
  yield* repeat(patterns.length, (index) => {
    const pattern = patterns[index] as Pattern;
    const { levels, pairs } = pattern;
    const [m, u] = [chancesOf(model.m, levels), chancesOf(model.u, levels)];
    const expected = expectationsOf(model, levels, m, u);
    const scale = pairs / sum(expected);
    const alike = scale * (expected[0] as number);
    duplicates.add(levels, alike);
    series.add(pattern, alike);
    others.add(levels, pairs - alike);
    strangers += scale * (expected[1] as number);
    kin.forEach((tally, place) => tally.add(levels, scale * (expected[place + 2] as number), m, u));
  });
  const u = withFewSlips(others.chances(STRANGERS), loneField);
  const m = bounded(duplicates.chances(DUPLICATES), u, numeric);
  return {
    duplicates: PRESUMED.duplicates + duplicates.pairs * borneOut(duplicates, m, series),
    m,
    strangers: Math.max(1, strangers),
    u,
    kin: kin.map((tally, place) => (place ? tally.refined() : tally.kin)),
  };
}

/** Learns from the patterns alone, with no labels. */
export function* learn(patterns: Pattern[], shape: Shape): Steps<Model> {
  const width = shape.numeric.length;
  const strangers = new Tally(width);
  for (const { levels, pairs } of patterns) if (!levels.every(agrees)) strangers.add(levels, pairs);
  const presumed = { duplicates: PRESUMED.duplicates, m: new Tally(width).chances(DUPLICATES) };
  let model: Model = {
    ...presumed,
    strangers: Math.max(1, strangers.pairs),
    u: strangers.chances(STRANGERS),
    kin: [{ pairs: PRESUMED.kin, traits: Array<Trait>(width).fill('either'), leanings: [] }],
  };
  for (let round = 1; ; round++) {
    // Afresh, so that the duplicates let go of the pairs that new kin explain as well.
    model = { ...model, ...presumed };
    for (let step = 0; step < STEPS; step++) model = yield* refined(model, patterns, shape);
    const kin = yield* kinAfter(model, patterns, shape.numeric);
    if (kin.length === model.kin.length || round === ROUNDS) return { ...model, kin: kin.slice(0, model.kin.length) };
    model = { ...model, kin };
  }
}
