import { isInForce, type Claim, type Claimed, type Fence, type Fit, type KnownSource } from './claim.js';
import { fitsAtPath, pathIn } from './file-fits.js';
import { keepersAmong } from './keepers.js';
import { fitsAtTable } from './table-fits.js';

/** It names neither the table nor the team, which may be private. */
export const FENCED =
  'This would read a table that is kept to another team. A task can read it only if that team is its "owner".';

/** Whether it may stand in the reader's way. */
export const isForeign = (fence: Fence, claim: Claim): boolean => isInForce(claim) && !fence.isOpen(claim.owner);

/** Undefined if nothing can be closed. */
export function fenceOf({ claims, sources }: Claimed, isOpen: Fence['isOpen']): Fence | undefined {
  const fence = { claims, sources, isOpen };
  return claims.some((claim) => isForeign(fence, claim)) ? fence : undefined;
}

/**
 * Whether the reader may read the table that has these claims. If it does so `through` a view or a query that it has a
 * claim on, that counts as one on the table: a later task on the table itself does not take it away.
 */
export function mayRead(fence: Fence, fits: Fit[], through: Fit[] = []): boolean {
  if (!fits.some(({ claim }) => isForeign(fence, claim))) return true;
  // A pattern may be much older than a view that it matches.
  const named = through.filter(({ claim }) => !claim.tables || claim.origin === 'file');
  const hasOwn = named.some(({ claim }) => isInForce(claim) && fence.isOpen(claim.owner));
  return isKeeper(fence, fits) || (hasOwn && isKeeper(fence, [...fits, ...named]));
}

/** Or whether nobody is. Any doubt counts against the reader. */
function isKeeper(fence: Fence, fits: Fit[]): boolean {
  const counted = fits.filter(({ claim, certainty }) => certainty === 'sure' || !fence.isOpen(claim.owner));
  const keepers = keepersAmong(counted.map(({ claim }) => claim));
  return !keepers.length || keepers.some(({ owner }) => fence.isOpen(owner));
}

/** The claims of the tasks that have this very query, or this very name. */
export const fitsOfText = ({ claims }: Claimed, { address }: KnownSource, text?: string): Fit[] =>
  claims.flatMap((claim) =>
    text && (claim.query ?? claim.table) === text && claim.source.address === address
      ? { claim, certainty: 'sure' }
      : [],
  );

/** The claims on each table that the name may stand for, without asking its source. */
export function fitsByName({ claims, sources }: Claimed, sourceName: string, table: string): Fit[][] {
  const source = sources.get(sourceName);
  if (!source) return [];
  return source.isFiles
    ? [fitsAtPath(claims, pathIn(source, table))]
    : source.tables.meantBy(table).map((qualified) => fitsAtTable(claims, source, qualified));
}

/** As far as its name can tell. A run also finds the views on a table, and the links to a file. */
export const isFencedByName = (
  fence: Fence | undefined,
  { source, table }: { source: string; table?: string },
): boolean => !!fence && !!table && fitsByName(fence, source, table).some((fits) => !mayRead(fence, fits));
