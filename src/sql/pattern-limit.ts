import { distinct } from '../support/collections.js';
import type { Dialect } from './dialect.js';
import type { Sql } from './sql.js';

/** Shares out what one statement would hold, so that no share has more regular expressions than the source bears. */
export function withinPatternLimit<T>({ patterns }: Dialect, items: T[], sqlOf: (item: T) => Sql[]): [T, ...T[]][] {
  const shares: { items: [T, ...T[]]; held: Set<string> }[] = [];
  for (const [place, item] of items.entries()) {
    const uses = patterns ? sqlOf(item).flatMap(patterns.in) : [];
    const own = patterns?.eachUse ? uses.map((_, use) => `${place} ${use}`) : distinct(uses);
    const addedTo = (held: Set<string>): number => own.filter((pattern) => !held.has(pattern)).length;
    const share = shares.find(({ held }) => !addedTo(held) || held.size + addedTo(held) <= Number(patterns?.most));
    if (!share) shares.push({ items: [item], held: new Set(own) });
    share?.items.push(item);
    for (const pattern of own) share?.held.add(pattern);
  }
  return shares.map((share) => share.items);
}
