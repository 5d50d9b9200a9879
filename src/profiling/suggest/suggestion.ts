import { distance } from 'fastest-levenshtein';
import type { Findings } from '../profile/table.js';

export type Column = Findings['columns'][number];

/** A rule as a config would hold it, before it has been tried. */
export interface Draft {
  /** The end of its name. */
  label: string;
  rule: Record<string, unknown>;
  reason: string;
}

const squeezed = (text: string): string =>
  text
    .normalize('NFKD')
    .replace(/[\s\p{M}.]/gu, '')
    .toLowerCase();

/** Whether one value could be the other, mistyped. `share` is how much of it may be wrong. */
export function looksMistyped(value: string, usual: string, share = 0.34): boolean {
  const [a, b] = [squeezed(value), squeezed(usual)];
  const allowed = Math.floor(share * b.length);
  return Math.abs(a.length - b.length) <= allowed && distance(a.slice(0, 300), b.slice(0, 300)) <= allowed;
}
