import { patternsAmong } from '../../definitions/bind/table-patterns.js';
import { isInForce, type Claim, type Fence, type Fit, type KnownSource } from '../../definitions/fence/claim.js';
import { isForeign, mayRead } from '../../definitions/fence/fence.js';
import { fileTest, fitsAtPath, pathIn, readsPath } from '../../definitions/fence/file-fits.js';
import { mayShareFiles, rootInBucket } from '../../sources/files/storage/remote/same-place.js';
import type { OpenSources } from '../../sources/open-sources.js';
import type { LocatedFile, Source } from '../../sources/source.js';
import { globOfDates } from '../../sql/run-date.js';
import { cached, distinctBy, inTurn } from '../../support/collections.js';
import { askOther, tailsOf } from './same-table.js';

interface Files {
  source: Source;
  known: KnownSource;
  names: string[];
}

/** Tells whether a claim is on the file that really lies at a path. */
type Fitter = (path: string) => Fit | [];

/** A link of today says nothing of what an open task once opened. */
const goesByLinks = (claim: Claim): boolean => !!claim.team || isInForce(claim);

/** Whether the reader may read each of the files. Links are followed only for the claims that can change the answer. */
export async function mayReadFiles(
  { source, known, names }: Files,
  fence: Fence,
  sources: OpenSources,
): Promise<boolean> {
  const { options } = sources.definition(known.name);
  const near = [...fence.sources.values()].filter(
    ({ name, isFiles }) => isFiles && mayShareFiles(sources.definition(name).options, options),
  );
  const claims = fence.claims.filter((claim) => !claim.query && near.includes(claim.source));
  // Anew for each read, since a load may point a link at another file during the run.
  const links = new Links(sources);
  const fittersOf = (isWanted: (claim: Claim) => boolean): Promise<Fitter[]> =>
    inTurn(claims.filter(isWanted), (claim) => links.fitterOf(claim));

  const files = await Promise.all(
    names.map(async (name) => {
      const path = (await source.realPath?.(name)) ?? '';
      const ofTarget = fitsAtPath(fence.claims, pathIn(known, path.slice(source.root?.length)));
      const ofLink = fitsAtPath(fence.claims, pathIn(known, name)).filter(({ claim }) => goesByLinks(claim));
      return { path, byName: [...ofTarget, ...ofLink] };
    }),
  );
  const fitsOf = ({ path, byName }: (typeof files)[number], fitters: Fitter[]): Fit[] =>
    distinctBy([...byName, ...fitters.flatMap((fitter) => fitter(path))], ({ claim }) => claim);

  const foreign = await fittersOf((claim) => isForeign(fence, claim));
  const contested = files.filter((file) => fitsOf(file, foreign).some(({ claim }) => isForeign(fence, claim)));
  if (!contested.length) return true;
  const isAllowedBy = (fitters: Fitter[]): boolean => contested.every((file) => mayRead(fence, fitsOf(file, fitters)));
  const theirs = await fittersOf(({ owner }) => !fence.isOpen(owner));
  if (isAllowedBy(theirs)) return true;
  const own = await fittersOf((claim) => fence.isOpen(claim.owner) && goesByLinks(claim));
  return isAllowedBy([...theirs, ...own]);
}

/** Finds where the files of claims really lie, and asks for each name once. */
class Links {
  private readonly located = new Map<string, Promise<LocatedFile[] | undefined>>();
  private readonly roots = new Map<string, Promise<string[] | undefined>>();

  constructor(private readonly sources: OpenSources) {}

  async fitterOf(claim: Claim): Promise<Fitter> {
    const { source, table, tables = [] } = claim;
    // A bucket has no links, so the paths have told all.
    if (rootInBucket(this.sources.definition(source.name).options)) return () => [];
    const roots = await cached(this.roots, source.name, () =>
      askOther(source.name, this.sources, async ({ root }) => (root ? [root] : [])),
    );
    const found = await inTurn(roots ? (table ? [globOfDates(table)] : patternsAmong(tables)) : [], (name) =>
      cached(this.located, JSON.stringify([source.name, name]), () =>
        askOther(source.name, this.sources, async (opened) => (await opened.locateFiles?.(name)) ?? []),
      ),
    );
    const files = found.flatMap((some = []) => (table ? some : some.filter(({ name }) => fileTest(claim)(name))));
    const paths = new Set(files.map(({ path }) => path));
    const isWithheld = !roots || found.includes(undefined);
    return (path) => {
      if (paths.has(path) || roots?.some((root) => readsPath(claim, path, root))) return { claim, certainty: 'sure' };
      return isWithheld && tailsOf(path).some(fileTest(claim)) ? { claim, certainty: 'doubtful' } : [];
    };
  }
}
