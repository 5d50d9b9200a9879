import { cached, sum } from '../support/collections.js';
import type { Steps } from '../support/steps.js';
import { Level, LEVEL_COUNT } from './likeness.js';
import { chancesOf, expectedOf, product, type Chances, type Kin, type Model, type Trait } from './model.js';
import type { Pattern } from './patterns.js';

// By level. What is believed before the table is seen, and how many pairs that belief is worth.
const DUPLICATES = { chances: [1, 0.72, 0.08, 0.04, 0.04, 0.01, 0.03, 0.04, 0.04], pairs: 10 };
const STRANGERS = { chances: [1, 0.002, 0.0005, 0.002, 0.005, 0.0005, 0.002, 0.02, 0.968], pairs: 100 };
/** Duplicates mostly agree. Without such bounds, a table that has none would have its households taken for them. */
const MOST_AMONG_DUPLICATES = [1, 1, 0.5, 0.5, 0.5, 0.5, 0.15, 0.2, 0.15];
/** A field with few values, such as a category, may well differ between two sources. */
const PLAIN_FIELD = { agreement: 0.05, most: 0.5 };
const PRESUMED = { duplicates: 1, kin: 1 };
/** Pairs are kin when there are so many times more of them, and so many more, than duplicates would give. */
const EXCESS = { times: 2, pairs: 2 };
const [MOST_KIN, KIN_AT_ONCE, ROUNDS, STEPS] = [60, 6, 12, 4];

const agrees = (level: Level): boolean => level <= Level.typo;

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
      return counts.map((count, level) => (level ? (count + belief.pairs * (belief.chances[level] as number)) / total : 1));
    });
  }
}

function bounded(m: Chances, u: Chances): Chances {
  return m.map((chances, field) => {
    const isPlain = (u[field]?.[Level.same] as number) > PLAIN_FIELD.agreement;
    const kept = chances.map((chance, level) =>
      Math.min(chance, Math.max(MOST_AMONG_DUPLICATES[level] as number, isPlain ? PLAIN_FIELD.most : 0)),
    );
    return kept.with(Level.same, (kept[Level.same] as number) + sum(chances) - sum(kept));
  });
}

interface Step {
  model: Model;
  duplicates: Tally;
  /** For each pattern, the share of its pairs that are taken for duplicates. */
  shares: number[];
}

/** One step of expectation and maximisation. The first kin is the presumed one, whose size is fixed. */
function* refine(model: Model, patterns: Pattern[]): Steps<Step> {
  const width = model.m.length;
  const [duplicates, others] = [new Tally(width), new Tally(width)];
  const kinPairs = model.kin.map(() => 0);
  const shares: number[] = [];
  for (const { levels, pairs } of patterns) {
    const [m, u] = [chancesOf(model.m, levels), chancesOf(model.u, levels)];
    const ofKin = model.kin.map((kin) => expectedOf(kin, levels, m, u));
    const ofDuplicates = model.duplicates * product(m);
    const total = ofDuplicates + model.strangers * product(u) + sum(ofKin);
    duplicates.add(levels, (pairs * ofDuplicates) / total);
    others.add(levels, pairs * (1 - ofDuplicates / total));
    ofKin.forEach((expected, index) => ((kinPairs[index] as number) += (pairs * expected) / total));
    if (shares.push(ofDuplicates / total) % 64 === 0) yield;
  }
  const u = others.chances(STRANGERS);
  const next = {
    duplicates: PRESUMED.duplicates + duplicates.pairs,
    m: bounded(duplicates.chances(DUPLICATES), u),
    strangers: Math.max(1, others.pairs - sum(kinPairs)),
    u,
    kin: model.kin.map((kin, index) => (index ? { ...kin, pairs: kinPairs[index] as number } : kin)),
  };
  return { model: next, duplicates, shares };
}

const traitOf = (level: Level): Trait => (agrees(level) ? 'shared' : level >= Level.faint ? 'unrelated' : level);

/** Slips in duplicates are independent. So where far more pairs differ in the same fields than that explains, they are kin. */
function newKin({ model, duplicates, shares }: Step, patterns: Pattern[]): Kin[] {
  const claims = new Map<string, Kin & { seen: number }>();
  for (const [index, { levels, pairs, seen }] of patterns.entries()) {
    const share = shares[index] as number;
    if (share < 0.01 || levels.every(agrees)) continue;
    const traits = levels.map(traitOf);
    const claim = cached(claims, traits.join(), () => ({ traits, pairs: 0, seen: 0 }));
    claim.pairs += share * pairs;
    claim.seen += seen;
  }
  const chanceOf = (trait: Trait, field: number): number => {
    const gaps = (duplicates.counts[field]?.[Level.missing] as number) / duplicates.pairs;
    const chances = model.m[field]?.filter((_, level) => level && traitOf(level as Level) === trait) ?? [];
    return (trait === 'shared' ? gaps : 0) + (1 - gaps) * sum(chances);
  };
  for (const { traits } of model.kin) claims.delete(traits.join());
  return [...claims.values()]
    .filter(({ traits, pairs, seen }) => {
      const expected = model.duplicates * product(traits.map(chanceOf));
      return seen > EXCESS.pairs && pairs > EXCESS.times * expected + 3 * Math.sqrt(expected) + EXCESS.pairs;
    })
    .sort((a, b) => b.pairs - a.pairs)
    .slice(0, Math.min(KIN_AT_ONCE, MOST_KIN - model.kin.length))
    .map(({ traits, pairs }) => ({ traits, pairs }));
}

/** Learns from the patterns alone, with no labels. */
export function* learn(patterns: Pattern[], width: number): Steps<Model> {
  const strangers = new Tally(width);
  for (const { levels, pairs } of patterns) if (!levels.every(agrees)) strangers.add(levels, pairs);
  let model: Model = {
    duplicates: PRESUMED.duplicates,
    m: new Tally(width).chances(DUPLICATES),
    strangers: Math.max(1, strangers.pairs),
    u: strangers.chances(STRANGERS),
    kin: [{ pairs: PRESUMED.kin, traits: Array<Trait>(width).fill('either') }],
  };
  for (let round = 0, calm = 0; round < ROUNDS && calm < 2; round++) {
    let step = yield* refine(model, patterns);
    for (let more = 1; more < STEPS; more++) step = yield* refine(step.model, patterns);
    const kin = newKin(step, patterns);
    calm = kin.length ? 0 : calm + 1;
    model = { ...step.model, kin: [...step.model.kin, ...kin] };
  }
  return model;
}
