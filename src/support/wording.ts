import { distance } from 'fastest-levenshtein';

/** Groups the thousands of an exact number without touching its digits. */
export function grouped(value: number | string): string {
  return String(value).replace(/^-?\d{4,}(?=\.\d+$|$)/, (whole) => BigInt(whole).toLocaleString('en-US'));
}

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${grouped(count)} ${count === 1 ? one : many}`;
}

/** Lists the first few items and counts the rest. */
export function listed(items: readonly (string | number)[], most = 5, total = items.length): string {
  const shown = items.slice(0, most);
  return shown.join(', ') + (total > shown.length ? ` and ${grouped(total - shown.length)} more` : '');
}

export function shortened(text: string, most = 80): string {
  return text.length > most ? `${text.slice(0, most - 1).toWellFormed()}…` : text;
}

export function nearest(name: string, candidates: Iterable<string>): string[] {
  return [...candidates]
    .map((candidate) => ({ candidate, apart: distance(name.toLowerCase(), candidate.toLowerCase()) }))
    .sort((a, b) => a.apart - b.apart)
    .map(({ candidate }) => candidate);
}

/** The likely mend for a name that is not among the candidates. */
export function didYouMean(name: string, candidates: Iterable<string>): string {
  const sorted = nearest(name, candidates);
  const [best] = sorted;
  if (best === undefined) return 'None is defined.';
  const isClose = distance(name.toLowerCase(), best.toLowerCase()) <= Math.max(2, name.length / 3);
  return isClose ? `Did you mean "${best}"?` : `Choose from: ${listed(sorted, 12)}.`;
}

/** Never rounds up to 100, or down to 0: both would claim more than is true. */
export function percent(value: number): string {
  if (value > 0 && value < 0.1) return '<0.1';
  return value === 100 ? '100' : Math.min(value, 99.9).toFixed(1);
}

/** `ruleSets` as "Rule sets". */
export const asLabel = (name: string): string =>
  name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace(/^./, (letter) => letter.toUpperCase());

/** The wanted name or, if that is taken, the first of `name_2`, `name_3` and so on that is not. */
export function freeName(wanted: string, taken: { has(name: string): boolean }): string {
  let name = wanted;
  for (let number = 2; taken.has(name); number++) name = `${wanted}_${number}`;
  return name;
}

/** A rule, with the label of its group if it has groups. */
export const withGroup = ({ rule, group }: { rule: string; group?: string | null }): string =>
  typeof group === 'string' ? `${rule} [${group}]` : rule;

/** A window's label, with an hour as people write it. */
export const windowInWords = (label: string): string => label.replace(/T(\d\d:\d\d).*/, ' $1');

/** Without its full stop. */
export const firstSentence = (text: string): string => text.replace(/\.( \p{Lu}.*)?$/su, '');
