import { posix } from 'node:path';
import { familyOf } from '../../sources/files/formats/formats.js';
import { fileMatcher, isGlob } from '../../sources/files/storage/matches.js';
import { globOfDates } from '../../sql/run-date.js';
import { distinct, groupBy, memoized } from '../../support/collections.js';
import { globMatcher } from '../../support/glob.js';
import { excluderOf, matcherOf, patternsAmong } from '../bind/table-patterns.js';
import type { Claim, Fit, KnownSource } from './claim.js';

/** A file of this machine may also be named by its full path, or by way of the folder above. */
function nameIn({ address }: KnownSource, path: string): string {
  const name = posix.isAbsolute(address) ? posix.relative(address, posix.resolve(address, path)) : path;
  return posix.normalize(name).replace(/\/$/, '');
}

/** Tells the files that a claim reads, by their names in its source. */
export const fileTest = memoized(({ source, table = '', tables }: Claim): ((name: string) => boolean) => {
  if (tables) {
    const [patterns, isExcluded] = [patternsAmong(tables).map(matcherOf), excluderOf(tables, [], false)];
    return (name) => patterns.some((fits) => fits(name)) && !!familyOf(name) && !isExcluded(name);
  }
  const own = nameIn(source, table);
  // A last `*` stands for files alone.
  const matcher = own.endsWith('*') ? globMatcher : fileMatcher;
  // Brackets are a glob's only if no file has that very name.
  const tests = distinct([own, own.replace(/[[\]]/g, '\\$&')]).map((one) => matcher(globOfDates(one)));
  return (name) => own === '.' || `${name}/`.startsWith(`${own}/`) || tests.some((fits) => fits(name));
});

/** Whether it reads the file with this full path, if the paths of its source start with `root`. */
export const readsPath = (claim: Claim, path: string, root = claim.source.address): boolean =>
  path.startsWith(root) && fileTest(claim)(path.slice(root.length));

export const pathIn = (source: KnownSource, name: string): string => source.address + nameIn(source, name);

/** By the last step of their names. Those that stand for many are under `undefined`. */
const indexOf = memoized((claims: Claim[]) =>
  groupBy(
    claims.filter(({ source, query }) => source.isFiles && !query),
    ({ source, table = '*' }) =>
      isGlob(table) || nameIn(source, table) === '.' ? undefined : posix.basename(nameIn(source, table)),
  ),
);

/** The claims on a file, as far as its path can tell without a look at the links in it. */
export function fitsAtPath(claims: Claim[], path: string): Fit[] {
  return distinct([undefined, ...path.split('/')])
    .flatMap((key) => indexOf(claims).get(key) ?? [])
    .flatMap((claim) => (readsPath(claim, path) ? { claim, certainty: 'sure' } : []));
}
