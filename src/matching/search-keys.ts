import type { Records } from './records.js';
import { NONE } from './vocabulary.js';

/** A value that so many records have is also looked up together with each other such value. */
const COMMON = 30;
const MOST_COMBINED = 5;
const MOST_WORDS = 10;
/** One typing error leaves either the start or the end of a value as it was. */
const END_LENGTHS = [3, 6];

function mixed(hash: number, part: number): number {
  const product = Math.imul(hash ^ part, 0x9e3779b1);
  return product ^ (product >>> 15);
}

function hashOf(text: string, from: number, to: number, seed: number): number {
  let hash = seed;
  for (let at = from; at < to; at++) hash = mixed(hash, text.charCodeAt(at));
  return hash;
}

/**
 * The hashes under which a record is looked up, as a list for each field and one for their combinations. They do not
 * say which field they come from, so that swapped fields are found too.
 */
export function searchKeys(records: Records, record: number): number[][] {
  const { texts, words } = records.vocabulary;
  const lists: number[][] = [];
  const common: number[] = [];
  for (let field = 0; field < records.width; field++) {
    const value = records.valueOf(record, field);
    if (value === NONE) continue;
    const text = texts[value] as string;
    const keys = [mixed(1, value)];
    for (const word of words[value] ?? []) if (keys.length <= MOST_WORDS) keys.push(mixed(1, word));
    for (const length of END_LENGTHS)
      if (length < text.length)
        keys.push(hashOf(text, 0, length, 0x5bd1e995), hashOf(text, text.length - length, text.length, 0x27d4eb2f));
    lists.push(keys);
    if (records.countOf(record, field) > COMMON) common.push(field);
  }
  const rarest = common
    .sort((a, b) => records.countOf(record, a) - records.countOf(record, b))
    .slice(0, MOST_COMBINED)
    .map((field) => mixed(2, records.valueOf(record, field)));
  for (const [index, key] of rarest.entries())
    lists.push(rarest.slice(index + 1).map((other) => mixed(3, key + other)));
  return lists;
}
