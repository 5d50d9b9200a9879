import { Level } from './likeness.js';

/** For each field, the chance of each level. That of `missing` is 1, so that a gap says nothing. */
export type Chances = number[][];

/** How a kind of pair compares in a field: as duplicates do, as strangers do, as either, or mostly at one level. */
export type Trait = 'shared' | 'unrelated' | 'either' | Level;

/** Pairs that are alike in some fields without being duplicates, such as a household, or the streets of one town. */
export interface Kin {
  pairs: number;
  traits: Trait[];
  /** For each field, the share of them that have it in common despite its trait, as papers by one team do a venue. */
  leanings: number[];
  /** Set where they are duplicates after all, in which several fields have changed at once, as when people move house. */
  hasChanged?: boolean;
  /** Set where they differ by design, and so do not agree throughout even by chance, as in a grid of sizes and colours. */
  isByDesign?: boolean;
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

/** The chance of a field's level among kin, given that in duplicates and in strangers. */
export function chanceAmong({ traits, leanings }: Kin, field: number, level: Level, m: number, u: number): number {
  const [trait, leaning] = [traits[field], leanings[field] ?? 0];
  if (level === Level.missing) return 1;
  if (trait === 'shared') return m;
  if (trait === 'either') return (m + u) / 2;
  const apart = trait === 'unrelated' ? u : (1 - AT_ITS_LEVEL) * u + (trait === level ? AT_ITS_LEVEL : 0);
  return leaning * m + (1 - leaning) * apart;
}

/** A gap may hide one. */
const showsDifference = ({ traits }: Kin, levels: Level[]): boolean =>
  levels.some((level, field) => traits[field] !== 'shared' && level !== Level.same && level !== Level.typo);

/** How many pairs of this kin would compare so, given the chance of each field's level in duplicates and in strangers. */
export function expectedOf(kin: Kin, levels: Level[], m: number[], u: number[]): number {
  if (kin.isByDesign && !showsDifference(kin, levels)) return 0;
  let expected = kin.pairs;
  for (let field = 0; field < levels.length; field++)
    expected *= chanceAmong(kin, field, levels[field] as Level, m[field] as number, u[field] as number);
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
