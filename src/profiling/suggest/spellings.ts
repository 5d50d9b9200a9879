import { haveOtherLabels, marksOf } from '../../matching/marks.js';
import { wordsOf } from '../../matching/match-code.js';
import { groupBy, sum } from '../../support/collections.js';
import type { Counted } from '../profile/profile.js';
import { looksMistyped } from './suggestion.js';

const MOST_COMPARED = 300;
const MOST_RARE = 5000;
/** A usual value comes so many times, and so many times as often as its slips. */
const USUAL = 8;
const LEGAL_FORM_RATIO = 4;

export const withoutDigits = (text: string): string => text.replace(/\d/g, '');

const signsOf = (text: string): string => marksOf(text).replace(/[\d.,\s]/g, '');

/** Letters are wrong here and there. With another word, or another first letter, it is more likely another name. */
function isTypo(value: string, usual: string): boolean {
  if (usual.length <= 4 || value[0] !== usual[0] || !looksMistyped(value, usual, 0.2)) return false;
  if (haveOtherLabels(value, usual)) return false;
  const [words, meant] = [value.split(' '), usual.split(' ')];
  const isLike = (word: string, other: string): boolean => looksMistyped(word, other, Math.max(0.34, 1 / other.length));
  return words.length === meant.length
    ? words.every((word, index) => isLike(word, meant[index] as string))
    : value.length === usual.length;
}

/** The same for values that differ in case, accents, punctuation and short forms. */
function codeOf(value: string): string {
  const letters = wordsOf(value, 'address').join('');
  return withoutDigits(letters).length < 4 ? value : `${letters} ${marksOf(value)}`;
}

/** Gathers the spellings of each value under the commonest, if together they are a usual one. The commonest come first. */
function clustersOf(values: Counted[]): (Counted & { variants: string[] })[] {
  const spelled = groupBy(values, ({ value }) => codeOf(value));
  // "Volkswagen AG" goes with "Volkswagen", unless there is a "Volkswagen Ltd" too.
  const legalForms = groupBy(spelled.values(), ([{ value }]) => codeOf(wordsOf(value, 'organization').join(' ')));
  for (const [bare, all] of legalForms) {
    const [own, other] = [spelled.get(bare), all.find((one) => one !== spelled.get(bare))];
    if (!own || !other || all.length !== 2 || !all.includes(own)) continue;
    // Where both are common, the last word may be no legal form, as in "Access Limited" or "Hotel Spa".
    const counts = [own, other].map((spellings) => sum(spellings.map(({ count }) => count)));
    if (LEGAL_FORM_RATIO * Math.min(...counts) > Math.max(...counts)) continue;
    own.push(...other.splice(0));
    own.sort((a, b) => b.count - a.count);
  }
  return [...spelled.values()]
    .filter((all) => all.length)
    .map(([first, ...rest]) => ({
      value: first.value,
      count: first.count + sum(rest.map(({ count }) => count)),
      variants: rest.map(({ value }) => value),
    }))
    .filter(({ count }) => count >= USUAL)
    .sort((a, b) => b.count - a.count);
}

/** For each value that is another spelling of a commoner one, that one. `established` are those that the rest of the row bears out. */
export function straysOf(values: Counted[], established: Set<string>): Map<string, string> {
  const clusters = clustersOf(values.slice(0, MOST_COMPARED).concat(values.slice(MOST_COMPARED).slice(-MOST_RARE)));
  const usual = clusters.slice(0, MOST_COMPARED);
  const strays = new Map(usual.flatMap(({ value, variants }) => variants.map((variant) => [variant, value] as const)));
  const isSlipOf = (rare: Counted, common: Counted): boolean =>
    common.count >= USUAL * rare.count &&
    withoutDigits(rare.value) !== withoutDigits(common.value) &&
    signsOf(rare.value) === signsOf(common.value) &&
    (looksMistyped(rare.value, common.value, 0) || isTypo(rare.value, common.value));
  const heads = new Map(clusters.map((cluster) => [cluster.value, cluster]));
  for (const spelling of values.filter(({ value }) => !strays.has(value)).slice(-MOST_RARE)) {
    // A value is as common as all its spellings, or two could each be the slip of the other.
    const rare = heads.get(spelling.value) ?? spelling;
    const meant = usual.find((common) => isSlipOf(rare, common));
    if (meant) strays.set(rare.value, meant.value);
  }
  const standardOf = (value: string): string => (strays.has(value) ? standardOf(strays.get(value) as string) : value);
  return new Map([...strays.keys()].filter((one) => !established.has(one)).map((one) => [one, standardOf(one)]));
}
