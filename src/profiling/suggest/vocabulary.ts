import { groupBy } from '../../support/collections.js';
import { plural } from '../../support/wording.js';
import { commonest, totalOf, type Counted } from '../profile/profile.js';
import { looksMistyped, type Column, type Draft } from './suggestion.js';

const MOST_ALLOWED = 20;
const MOST_COMPARED = 300;

/** Rare values that are a slip of a far commoner one. `established` are those that the rest of the row bears out. */
function straysOf(values: Counted[], established: Set<string>): Map<string, string> {
  const usual = values.slice(0, MOST_COMPARED).filter(({ count }) => count >= 8);
  const withoutDigits = (text: string): string => text.replace(/\d/g, '');
  const isSlipOf = (rare: Counted, common: Counted): boolean =>
    common.count >= 8 * rare.count &&
    withoutDigits(rare.value) !== withoutDigits(common.value) &&
    looksMistyped(rare.value, common.value, common.value.length > 4 ? 0.2 : 0);
  const strays = new Map<string, string>();
  for (const rare of values.filter(({ value }) => !established.has(value)).slice(-5000)) {
    const meant = usual.find((common) => isSlipOf(rare, common));
    if (meant) strays.set(rare.value, meant.value);
  }
  return strays;
}

/** A closed list of values, or else the stray spellings in an open one. */
export function vocabularyDraft({ frequencies, profile }: Column, established: Set<string>): Draft | undefined {
  if (profile.isPersonal || profile.type !== 'text' || profile.isEstimated) return undefined;
  const field = profile.name;
  const values = commonest(frequencies);
  const strays = straysOf(values, established);
  const proper = values.filter(({ value }) => !strays.has(value));
  const total = totalOf(frequencies);
  // A list is closed when even its rarest member has been seen often, so that an unseen one is unlikely.
  const common = proper.filter(({ value, count }) => count >= Math.max(5, total / 200) || established.has(value));
  const rest = proper.filter((one) => !common.includes(one));
  const isClosed =
    total >= 50 &&
    common.length <= MOST_ALLOWED &&
    rest.length <= common.length &&
    rest.every(({ count }) => count <= 2) &&
    rest.length <= total / 100;

  if (isClosed && common.length > 1 && common.every(({ value, count }) => value.length <= 60 && count >= 5)) {
    const exceptions = strays.size + rest.length;
    const reason = `It has ${plural(common.length, 'value')}, each seen many times${exceptions ? `, and ${plural(exceptions, 'stray one')}` : ''}.`;
    return {
      label: 'known',
      rule: { kind: 'values', field, allowed: common.map(({ value }) => value).sort() },
      reason,
    };
  }
  if (!strays.size || strays.size > 200) return undefined;
  const scheme = Object.fromEntries(
    [...groupBy(strays, ([, usual]) => usual)].map(([usual, pairs]) => [usual, pairs.map(([stray]) => stray)]),
  );
  return {
    label: 'spelling',
    rule: { kind: 'standard', field, scheme },
    reason: `${plural(strays.size, 'rare value looks', 'rare values look')} like a slip of a much commoner one.`,
  };
}
