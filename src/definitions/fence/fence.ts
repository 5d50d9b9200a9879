import type { ListedTable } from '../../sources/source.js';
import { memoized } from '../../support/collections.js';
import { isInForce, type Claim, type Fence, type Fit } from './claim.js';
import { claimsNear, fitsAt, hasSchema, keyOf, type TablePlace } from './fit.js';
import { keepersAmong } from './keepers.js';

/** It names neither the table nor the team, which may be private. */
export const FENCED =
  'This would read a table that is kept to another team. A task can read it only if that team is its "owner".';

/** Whether it may stand in the reader's way. */
export const isForeign = (fence: Fence, claim: Claim): boolean => isInForce(claim) && !fence.isOpen(claim.owner);

/** Undefined if nothing can be closed. */
export function fenceOf(claims: Claim[], isOpen: Fence['isOpen']): Fence | undefined {
  const fence = { claims, isOpen };
  return claims.some((claim) => isForeign(fence, claim)) ? fence : undefined;
}

/** Whether the table that has these claims is kept to others than the reader. */
function isKeptFrom(fence: Fence, fits: Fit[]): boolean {
  if (!fits.some(({ claim }) => isForeign(fence, claim))) return false;
  const keepers = keepersAmong(fits.map(({ claim }) => claim));
  return keepers.length > 0 && !keepers.some(({ owner }) => fence.isOpen(owner));
}

/**
 * Whether the reader may read the table that has these claims. If it does so `through` a view or a query that it has a
 * claim on, that counts as one on the table: a later task on the table itself does not take it away.
 */
export function mayRead(fence: Fence, fits: Fit[], through: Fit[] = []): boolean {
  const isAllowedBy = (all: Fit[]): boolean =>
    ![all, all.filter(({ isSure }) => isSure)].some((some) => isKeptFrom(fence, some));
  const hasOwn = through.some(({ claim }) => isInForce(claim) && fence.isOpen(claim.owner));
  return isAllowedBy(fits) || (hasOwn && isAllowedBy([...fits, ...through]));
}

/** The claims of the tasks that have this very query. */
export const fitsOfQuery = ({ claims }: Fence, source: string, query?: string): Fit[] =>
  claims.flatMap((claim) =>
    query && claim.query === query && claim.sources.includes(source) ? { claim, isSure: true } : [],
  );

const matchesByName = memoized(
  ({ matches = [] }: Claim) =>
    new Map(matches.flatMap((one) => [one.qualified, one.plain ?? one.qualified].map((name) => [keyOf(name), one]))),
);

/** The claims on a table before its source is asked. A pattern that has matched it knows its other name. */
export function fitsByName(claims: Claim[], place: TablePlace): Fit[] {
  const listed = claimsNear(claims, place)
    .filter(({ source }) => source === place.source)
    .flatMap((claim): ListedTable | [] => matchesByName(claim).get(keyOf(place.qualified ?? place.table)) ?? []);
  return fitsAt(claims, { ...place, ...listed.at(-1) });
}

/** As far as its name can tell. A run also finds the views on a table, and other paths to a file. */
export function isFencedByName(fence: Fence | undefined, place: Partial<TablePlace> & { source: string }): boolean {
  const { source, table, qualified } = place;
  return !!fence && !!table && isKeptFrom(fence, fitsByName(fence.claims, { source, table, qualified }));
}

/** Whichever schema the name turns out to mean. */
export function isSurelyFenced(fence: Fence | undefined, place: TablePlace): boolean {
  if (!fence) return false;
  const fits = fitsByName(fence.claims, place);
  const inAnySchema = ({ claim, isSure }: Fit): boolean => isSure || !hasSchema(claim.table ?? '');
  return isKeptFrom(fence, fits) && isKeptFrom(fence, fits.filter(inAnySchema));
}
