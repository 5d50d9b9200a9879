import { groupBy } from '../../../support/collections.js';
import { UNKNOWN } from './cell-hash.js';
import type { HashedRow } from './chunk.js';

/** What has become of one row. */
export interface Difference {
  kind: 'identical' | 'changed' | 'new' | 'deleted';
  /** The row as later runs should expect it. */
  expected: HashedRow;
  /** The places of the fields that differ. */
  fields: number[];
}

/** Both sides have the same fields, with `UNKNOWN` for those that they lack. `identityOf` says which keys are the same. */
export function differencesOf(
  before: HashedRow[],
  now: HashedRow[],
  identityOf: (key: string) => string,
): Difference[] {
  const identity = ({ key }: HashedRow): string => identityOf(key);
  const [olds, news] = [groupBy(before, identity), groupBy(now, identity)];
  return [...new Set([...olds.keys(), ...news.keys()])].flatMap((key) =>
    pairedOff(olds.get(key) ?? [], news.get(key) ?? []),
  );
}

/** Of rows that share a key, those that are alike are paired first. Any surplus is new or deleted. */
function pairedOff(before: HashedRow[], now: HashedRow[]): Difference[] {
  if (before.length < 2 && now.length < 2) return [differenceOf(before[0], now[0])];
  const paired: Difference[] = [];
  const lonely: HashedRow[] = [];
  let left = now;
  for (const alike of groupBy(before, ({ hashes }) => hashes.map((hash) => hash === UNKNOWN).join()).values()) {
    const known = alike[0]?.hashes ?? [];
    const signatureOf = ({ hashes }: HashedRow): string => hashes.filter((_, field) => known[field] !== UNKNOWN).join();
    const pool = groupBy(left, signatureOf);
    for (const old of alike) {
      const twin = pool.get(signatureOf(old))?.pop();
      if (twin) paired.push(differenceOf(old, twin));
      else lonely.push(old);
    }
    left = [...pool.values()].flat();
  }
  const rest = Array.from({ length: Math.max(lonely.length, left.length) }, (_, nth) =>
    differenceOf(lonely[nth], left[nth]),
  );
  return [...paired, ...rest];
}

function differenceOf(old?: HashedRow, row?: HashedRow): Difference {
  if (!old || !row) return { kind: old ? 'deleted' : 'new', expected: (old ?? row) as HashedRow, fields: [] };
  const hashes = row.hashes.map((hash, field) =>
    old.hashes[field] === UNKNOWN ? hash : (old.hashes[field] as number),
  );
  const fields = [...hashes.keys()].filter((field) => hashes[field] !== row.hashes[field]);
  return { kind: fields.length ? 'changed' : 'identical', expected: { key: row.key, hashes }, fields };
}
