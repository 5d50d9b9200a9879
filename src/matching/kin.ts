import { cached, sum } from '../support/collections.js';
import { repeat, type Steps } from '../support/steps.js';
import { agrees, Level } from './likeness.js';
import { chancesOf, expectedOf, expectationsOf, type Kin, type Model, type Trait } from './model.js';
import type { Pattern } from './patterns.js';

/** Pairs are kin when there are so many times more of them, and so many more, than the model has room for. */
const EXCESS = { times: 2, pairs: 2 };
/** Two fields go together if they agree at once so many times more often than by chance, and than duplicates do. */
const TOGETHER = { chance: 5, duplicates: 2 };
/** The share of duplicates in which fields that go together may all have changed. */
const MOST_CHANGED = 0.35;
/** What they still share must all but identify them. */
const MOST_BY_CHANCE = 0.1;
/** Strangers agree so often in a field that is a category. The leaning is where learning starts. */
const CATEGORY = { agreement: 0.01, leaning: 0.1 };
const LEAST_FILLED = 0.1;
const [MOST_KIN, KIN_AT_ONCE] = [60, 4];

const traitOf = (level: Level): Trait => (agrees(level) ? 'shared' : level === Level.other ? 'unrelated' : level);

/** Not counting the categories, which it may turn out to share. */
const differencesIn = ({ traits, leanings }: Kin): number =>
  traits.filter((trait, field) => trait !== 'shared' && !leanings[field]).length;

/** Kin may share a category more often than strangers do, but never the most telling of the fields in which they differ. */
function leaningsOf(traits: Trait[], { u }: Model, numeric: boolean[]): number[] {
  const agreements = traits.map((trait, field) => (trait === 'shared' ? Infinity : (u[field]?.[Level.same] as number)));
  // Duplicates too have dates and amounts that are a little off.
  const apart = agreements.filter(
    (agreement, field) => agreement < Infinity && (traits[field] === 'unrelated' || !numeric[field]),
  );
  const least = Math.max(CATEGORY.agreement, Math.min(...(apart.length ? apart : agreements)));
  return agreements.map((agreement) => (agreement > least && agreement < Infinity ? CATEGORY.leaning : 0));
}

function* fieldsThatGoTogether(model: Model, patterns: Pattern[]): Steps<[number, number][]> {
  const isSame = (pattern: Pattern, field: number): boolean => pattern.levels[field] === Level.same;
  const all = sum(patterns.map(({ pairs }) => pairs));
  const together: [number, number][] = [];
  for (let first = 0; first < model.u.length; first++) {
    const sharing = patterns.filter((pattern) => isSame(pattern, first));
    for (const [second, chances] of model.u.slice(0, first).entries()) {
      const both = sum(sharing.filter((pattern) => isSame(pattern, second)).map(({ pairs }) => pairs));
      const byChance = all * (chances[Level.same] as number) * (model.u[first]?.[Level.same] as number);
      if (both > TOGETHER.chance * byChance + TOGETHER.duplicates * model.duplicates) together.push([first, second]);
      yield;
    }
  }
  return together;
}

/** Those that differ in the same fields. `excess` is how many times more they are than the model expects. */
interface Candidate extends Kin {
  variance: number;
  excess: number;
  /** For each field, how many of the pairs have it filled. */
  filled: number[];
}

function* candidatesIn(model: Model, patterns: Pattern[]): Steps<Candidate[]> {
  const candidates = new Map<string, Candidate>();
  yield* repeat(patterns.length, (index) => {
    const { levels, pairs, variance } = patterns[index] as Pattern;
    if (levels.every(agrees)) return;
    const traits = levels.map(traitOf);
    const candidate = cached(candidates, traits.join(), () => ({
      traits,
      leanings: [],
      pairs: 0,
      variance: 0,
      excess: 0,
      filled: levels.map(() => 0),
    }));
    const [m, u] = [chancesOf(model.m, levels), chancesOf(model.u, levels)];
    candidate.pairs += pairs;
    levels.forEach((level, field) => level && ((candidate.filled[field] as number) += pairs));
    candidate.variance += variance;
    candidate.excess +=
      expectedOf({ pairs, traits, leanings: [] }, levels, m, u) / sum(expectationsOf(model, levels, m, u));
  });
  const known = new Set(model.kin.map(({ traits }) => traits.join()));
  return withoutGaps([...candidates.values()]).filter(({ traits }) => !known.has(traits.join()));
}

/** Pairs that only lack a field, which most others have, have not been seen to share it. */
function withoutGaps(candidates: Candidate[]): Candidate[] {
  const all = sum(candidates.map(({ pairs }) => pairs));
  const isUsual = candidates[0]?.filled.map(
    (_, field) => 2 * sum(candidates.map(({ filled }) => filled[field] as number)) > all,
  );
  return candidates.map((candidate) => {
    const { traits, filled, pairs } = candidate;
    const isGap = (field: number): boolean => !!isUsual?.[field] && (filled[field] as number) < LEAST_FILLED * pairs;
    return { ...candidate, traits: traits.map((trait, field) => (isGap(field) ? 'unrelated' : trait)) };
  });
}

/** Kin differ by design if they are only a step apart, or if chance would make far more of them equal than any pairs are. */
function designTest({ m, u }: Model, patterns: Pattern[]): (kin: Kin) => boolean {
  const equal = sum(
    patterns.filter(({ levels }) => levels.every((level) => level <= Level.same)).map(({ pairs }) => pairs),
  );
  const levels = m.map((): Level => Level.same);
  const [shared, unrelated] = [chancesOf(m, levels), chancesOf(u, levels)];
  return (kin) => {
    if (kin.traits.includes('either')) return false;
    if (kin.isByDesign || !kin.traits.includes('unrelated')) return true;
    return expectedOf(kin, levels, shared, unrelated) > EXCESS.times * equal + EXCESS.pairs;
  };
}

/** Slips in duplicates are independent. So where far more pairs differ in the same fields than that explains, they are kin. */
export function* kinAfter(model: Model, patterns: Pattern[], numeric: boolean[]): Steps<Kin[]> {
  // How many pairs its estimate is worth, of which some were only drawn.
  const seenOf = ({ pairs, variance }: Candidate): number => (pairs * pairs) / variance;
  const isExcess = (candidate: Candidate): boolean => {
    const expected = seenOf(candidate) / candidate.excess;
    return seenOf(candidate) > EXCESS.times * expected + 2 * Math.sqrt(expected) + EXCESS.pairs;
  };
  const gainOf = (candidate: Candidate): number => seenOf(candidate) * Math.log(candidate.excess);
  const found: Kin[] = [];
  // A lesser one that is much like a greater may be only its gaps and slips, which the next round will show.
  // So will it whether those that differ in one field are duplicates, whose chances the greater ones have skewed.
  for (const { traits, pairs } of (yield* candidatesIn(model, patterns))
    .filter(isExcess)
    .sort((a, b) => gainOf(b) - gainOf(a))) {
    const next = { traits, pairs, leanings: leaningsOf(traits, model, numeric) };
    if (
      found.length < (differencesIn(next) > 1 ? KIN_AT_ONCE : 1) &&
      found.every((kin) => traits.filter((trait, field) => trait !== kin.traits[field]).length > 1)
    )
      found.push(next);
  }

  const together = yield* fieldsThatGoTogether(model, patterns);
  const byChance = (traits: Trait[]): number =>
    traits.reduce<number>(
      (pairs, trait, field) => pairs * (trait === 'shared' ? (model.u[field]?.[Level.same] as number) : 1),
      model.strangers,
    );
  const isOneChange = ({ traits, pairs }: Kin): boolean =>
    pairs < MOST_CHANGED * model.duplicates &&
    byChance(traits) < MOST_BY_CHANCE * pairs &&
    together.some((fields) => fields.every((field) => traits[field] === 'unrelated')) &&
    !together.some((fields) => fields.every((field) => traits[field] === 'shared'));
  const isByDesign = designTest(model, patterns);
  return [...model.kin, ...found]
    .slice(0, MOST_KIN)
    .map((kin) => ({ ...kin, hasChanged: isOneChange(kin), isByDesign: isByDesign(kin) }));
}
