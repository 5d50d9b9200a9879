import { posix } from 'node:path';
import { familyOf } from '../../sources/files/formats/formats.js';
import { fileMatcher, isGlob } from '../../sources/files/storage/matches.js';
import { globOfDates } from '../../sql/run-date.js';
import { distinct, groupBy, memoized } from '../../support/collections.js';
import { globMatcher } from '../../support/glob.js';
import { excluderOf, matcherOf, patternsAmong } from '../bind/table-patterns.js';
import type { Claim, Fit, KnownSource } from './claim.js';

const normalPath = (path: string): string => posix.normalize(path).replace(/\/$/, '');

/** Tells the files that a claim reads, by their names in its source. */
export const fileTest = memoized(({ table = '', tables }: Claim): ((name: string) => boolean) => {
  if (tables) {
    const [patterns, isExcluded] = [patternsAmong(tables).map(matcherOf), excluderOf(tables, [], false)];
    return (name) => patterns.some((fits) => fits(name)) && !!familyOf(name) && !isExcluded(name);
  }
  const own = normalPath(table);
  // A last `*` stands for files alone.
  const fits = (own.endsWith('*') ? globMatcher : fileMatcher)(globOfDates(own));
  return (name) => own === '.' || `${name}/`.startsWith(`${own}/`) || fits(name);
});

/** Whether it reads the file with this full path, if the paths of its source start with `root`. */
export const readsPath = (claim: Claim, path: string, root = claim.source.address): boolean =>
  path.startsWith(root) && fileTest(claim)(path.slice(root.length));

export const pathIn = ({ address }: KnownSource, name: string): string => address + normalPath(name);

/** By the last step of their names. Those that stand for many are under `undefined`. */
const indexOf = memoized((claims: Claim[]) =>
  groupBy(
    claims.filter(({ source, query }) => source.isFiles && !query),
    ({ table = '*' }) => (isGlob(table) || normalPath(table) === '.' ? undefined : posix.basename(normalPath(table))),
  ),
);

/** The claims on a file, as far as its path can tell without a look at the links in it. */
export function fitsAtPath(claims: Claim[], path: string): Fit[] {
  return distinct([undefined, ...path.split('/')])
    .flatMap((key) => indexOf(claims).get(key) ?? [])
    .flatMap((claim) => (readsPath(claim, path) ? { claim, certainty: 'sure' } : []));
}
