import { Level } from './likeness.js';

/** For each field, the chance of each level. That of `missing` is 1, so that a gap says nothing. */
export type Chances = number[][];

/** How a kind of pair compares in a field: as duplicates do, as strangers do, as either, or mostly at one level. */
export type Trait = 'shared' | 'unrelated' | 'either' | Level;

/** Pairs that are alike in some fields without being duplicates, such as a household, or the streets of one town. */
export interface Kin {
  pairs: number;
  traits: Trait[];
  /** Set where they are duplicates after all, in which several fields have changed at once, as when people move house. */
  hasChanged?: boolean;
}

/** That of Fellegi and Sunter, with their names `m` and `u`. It has kin as well, since fields depend on each other. */
export interface Model {
  duplicates: number;
  m: Chances;
  strangers: number;
  u: Chances;
  kin: Kin[];
}

const AT_ITS_LEVEL = 0.8;
/** Odds below these are all one. */
const HOPELESS = 2 ** -16;

export const chancesOf = (chances: Chances, levels: Level[]): number[] =>
  levels.map((level, field) => chances[field]?.[level] as number);

function product(factors: number[]): number {
  let total = 1;
  for (const factor of factors) total *= factor;
  return total;
}

/** How many pairs of this kin would compare so, given the chance of each field's level in duplicates and in strangers. */
export function expectedOf({ pairs, traits }: Kin, levels: Level[], m: number[], u: number[]): number {
  let expected = pairs;
  for (let field = 0; field < levels.length; field++) {
    const [trait, shared, unrelated] = [traits[field], m[field] as number, u[field] as number];
    if (levels[field] === Level.missing) continue;
    if (trait === 'shared') expected *= shared;
    else if (trait === 'unrelated') expected *= unrelated;
    else if (trait === 'either') expected *= (shared + unrelated) / 2;
    else expected *= (1 - AT_ITS_LEVEL) * unrelated + (trait === levels[field] ? AT_ITS_LEVEL : 0);
  }
  return expected;
}

/** How many pairs would compare so: of the duplicates, of the strangers, and then of each kin. */
export const expectationsOf = (model: Model, levels: Level[], m: number[], u: number[]): number[] => [
  model.duplicates * product(m),
  model.strangers * product(u),
  ...model.kin.map((kin) => expectedOf(kin, levels, m, u)),
];

/** The odds that a pair are duplicates, in bits. `u` holds the chances for this pair's own values. */
export function weightOf(model: Model, levels: Level[], u: number[]): number {
  const m = chancesOf(model.m, levels);
  let [duplicates, others] = [model.duplicates * product(m), model.strangers * product(u)];
  for (const kin of model.kin) if (kin.hasChanged) duplicates += expectedOf(kin, levels, m, u);
  if (duplicates < others * HOPELESS) return Math.log2(HOPELESS);
  for (const kin of model.kin) if (!kin.hasChanged) others += expectedOf(kin, levels, m, u);
  return Math.log2(duplicates / others);
}
