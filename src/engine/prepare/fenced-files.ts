import type { Claim, Fence, Fit } from '../../definitions/fence/claim.js';
import { fitsOfQuery, isForeign, mayRead } from '../../definitions/fence/fence.js';
import { filesNamedIn } from '../../definitions/fence/files-named.js';
import { fileTest, fitOf, patternsOf } from '../../definitions/fence/fit.js';
import { NoAnswer } from '../../sources/faults.js';
import { onAnyDate } from '../../sources/files/storage/matches.js';
import { mayShareFiles, rootInBucket } from '../../sources/files/storage/remote/same-place.js';
import type { OpenSources } from '../../sources/open-sources.js';
import type { LocatedFile } from '../../sources/source.js';
import { inTurn } from '../../support/collections.js';
import { attempt, UserError } from '../../support/errors.js';
import { filesOf, filesOfOther, tailsOf, type Opened } from './same-table.js';

type Fitter = (file: LocatedFile) => Fit | [];

/** Whether the reader may read each of a table's files, and those that the subqueries name. */
export async function mayReadFiles(
  opened: Opened,
  subqueries: string[],
  fence: Fence,
  sources: OpenSources,
): Promise<boolean> {
  const { name } = opened.source.settings;
  const named = await inTurn(subqueries.flatMap(filesNamedIn), async (table) => {
    const found = await attempt(async () => (await opened.source.locateFiles?.(table)) ?? []);
    if (found.ok) return found.value;
    // Not every text is a path that the source takes.
    if (found.error instanceof UserError && !(found.error instanceof NoAnswer)) return [];
    throw found.error;
  });
  const through = fitsOfQuery(fence, name, opened.query);
  const reads = [
    ...(await filesOf(opened)).map((file) => ({ file, through })),
    ...named.flat().map((file) => ({ file, through: [] })),
  ];

  const { options } = sources.definition(name);
  const claims = fence.claims.filter(
    ({ isFiles, query, source }) => isFiles && !query && mayShareFiles(sources.definition(source).options, options),
  );
  const fittersOf = (isWanted: (claim: Claim) => boolean): Promise<Fitter[]> =>
    inTurn(claims.filter(isWanted), (claim) => fitterOf(claim, name, sources));
  const foreign = await fittersOf((claim) => isForeign(fence, claim));
  const contested = reads.filter(({ file }) => foreign.flatMap((fitter) => fitter(file)).length);
  if (!contested.length) return true;
  const all = [...foreign, ...(await fittersOf((claim) => !isForeign(fence, claim)))];
  return contested.every(({ file, through }) =>
    mayRead(
      fence,
      all.flatMap((fitter) => fitter(file)),
      through,
    ),
  );
}

/** Tells whether a claim is on a file of the source `reading`, by its name there or by where it really lies. */
async function fitterOf(claim: Claim, reading: string, sources: OpenSources): Promise<Fitter> {
  const reads = fileTest(claim);
  const root = rootInBucket(sources.definition(claim.source).options);
  const paths = root ? undefined : await pathsOf(claim, sources);
  return ({ name, path }) => {
    const isAtPath = root ? path.startsWith(root) && reads(path.slice(root.length)) : paths?.has(path);
    if (isAtPath || (claim.source === reading && reads(name))) return fitOf(claim, true);
    return !root && !paths && tailsOf(path).some(reads) ? fitOf(claim, false) : [];
  };
}

/** Undefined if its server will not say. */
async function pathsOf(claim: Claim, sources: OpenSources): Promise<Set<string> | undefined> {
  const { source, table, matches = [] } = claim;
  const locate = (tables: string[]): Promise<(LocatedFile[] | undefined)[]> =>
    inTurn(tables, (one) => filesOfOther(source, one, sources));
  const found = await locate(table ? [onAnyDate(table)] : patternsOf(claim));
  if (found.includes(undefined)) return undefined;
  // One bad file among a pattern's matches leaves it with no files at all.
  const names = new Set(found.flat().map((file) => file?.name));
  found.push(...(await locate(matches.map(({ qualified }) => qualified).filter((one) => !names.has(one)))));
  const files = found.flatMap((some) => some ?? []);
  return new Set(files.filter(({ name }) => table || fileTest(claim)(name)).map(({ path }) => path));
}
