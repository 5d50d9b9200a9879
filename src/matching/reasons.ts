import { groupBy } from '../support/collections.js';
import { Level } from './likeness.js';

const WORDINGS: Record<Level, string> = {
  [Level.same]: 'same',
  [Level.typo]: 'nearly the same',
  [Level.close]: 'nearly the same',
  [Level.part]: 'part of the same',
  [Level.moved]: 'swapped',
  [Level.number]: 'another word or number in',
  [Level.faint]: 'different',
  [Level.other]: 'different',
  [Level.missing]: 'no',
};

/** As in "same surname, born; nearly the same street; no phone". It names fields, and never their values. */
export function reasonsFor(levels: Level[], fields: string[]): string {
  const ranked = fields.map((field, index) => ({ field, level: levels[index] as Level }));
  ranked.sort((a, b) => (a.level || Level.other + 1) - (b.level || Level.other + 1));
  return [...groupBy(ranked, ({ level }) => WORDINGS[level])]
    .map(([wording, alike]) => `${wording} ${alike.map(({ field }) => field).join(', ')}`)
    .join('; ');
}
