import { posix } from 'node:path';
import { excluderOf } from '../../definitions/bind/table-patterns.js';
import type { KnownTable } from '../../definitions/config.js';
import { Denied, NoAnswer } from '../../sources/faults.js';
import { familyOf } from '../../sources/files/formats/formats.js';
import { fileMatcher } from '../../sources/files/storage/matches.js';
import { isOnServer, mayShareFiles, rootInBucket } from '../../sources/files/storage/remote/same-place.js';
import type { OpenSources } from '../../sources/open-sources.js';
import type { Source, Table, TableRequest } from '../../sources/source.js';
import { nameParts } from '../../sql/dialect.js';
import { RUN_DATE, UNKNOWN_SYNTAX } from '../../sql/lexer.js';
import { wordsIn } from '../../sql/placeholders.js';
import { attempt, UserError } from '../../support/errors.js';
import { globMatcher } from '../../support/glob.js';

/** A table, and how it was asked for. */
export interface Opened {
  source: Source;
  request: TableRequest;
  table: Table;
  /** As it was written, before the run's date went in. */
  query?: string;
}

/** Masking errs toward too many. Yet a date in figures starts with one, so that `{date}.csv` does not stand for every file. */
function anyDate(placeholder: string): string {
  const steps = (placeholder.slice('{date:'.length, -1) || 'y').split('/');
  // A glob that ends in a bare `*` would miss the folder that a date names.
  return steps.map((step) => (/^(y|d|H|MM?(?!M))/.test(step) ? '[0-9]{*}' : '?{*}')).join('/');
}

const onAnyDate = (table: string): string => table.replace(new RegExp(RUN_DATE, 'g'), anyDate);

/** The known tables that share data with this one, however either is spelled. */
export async function knownAs(opened: Opened, known: KnownTable[], sources: OpenSources): Promise<KnownTable[]> {
  const alike = known.filter(({ isFiles }) => isFiles === !!opened.source.locateFiles);
  return opened.source.locateFiles && alike.length
    ? withSameFiles(opened, alike, sources)
    : alike.filter((one) => one.source === opened.source.settings.name && hasSameName(opened, one));
}

/** Schemas are left out: which one a bare name means is up to the server. */
export function hasSameName({ request, query }: Opened, known: KnownTable): boolean {
  const namesIn = ({ table, query: sql = '' }: TableRequest): string[] =>
    table === undefined ? [...wordsIn(sql, UNKNOWN_SYNTAX)] : nameParts(table.toLowerCase()).slice(-1);
  if (query && known.query) return query === known.query;
  const patterns = namesIn({ ...known, table: known.table && onAnyDate(known.table) });
  const names = namesIn(request);
  return patterns.some((pattern) => names.some((name) => name === pattern || globMatcher(pattern)(name)));
}

/** Whether one of the known tables reads all of this one's files. */
export async function liesWithin(opened: Opened, known: KnownTable[], sources: OpenSources): Promise<boolean> {
  const own = await ownPaths(opened);
  for (const one of known) {
    const { source, table, among, query, isFiles } = one;
    if (query && query === opened.query) return true;
    if (among && !isListed(opened, source, among)) continue;
    if (!isFiles || !table || !own.length) continue;
    // Two servers may have different files at one path.
    if (source !== opened.source.settings.name && isOnServer(sources.definition(source).options)) continue;
    const reads = await readerTest(opened, source, onAnyDate(table), sources);
    if (reads && own.every(reads)) return true;
  }
  return false;
}

/** The patterns of `tables` stand only for data files, and not for those that it leaves out. */
function isListed({ source, table: { files = [] } }: Opened, sourceName: string, entries: string[]): boolean {
  const isExcluded = excluderOf(entries, [], false);
  return source.settings.name === sourceName && files.every((file) => familyOf(file) && !isExcluded(file));
}

async function ownPaths({ source, request, table }: Opened): Promise<string[]> {
  const names = request.table ? [request.table] : (table.files ?? []);
  const files = await Promise.all(names.map(async (name) => (await source.locateFiles?.(name)) ?? []));
  return files.flat().map(({ path }) => path);
}

async function withSameFiles(opened: Opened, known: KnownTable[], sources: OpenSources): Promise<KnownTable[]> {
  const { source, table } = opened;
  const own = await ownPaths(opened);
  const same: KnownTable[] = [];
  for (const one of known) {
    const isInSource = one.source === source.settings.name;
    // Names come first: one bad file among a pattern's matches leaves it with no paths at all.
    const isSame = one.table
      ? (isInSource && table.files?.some(fileMatcher(onAnyDate(one.table)))) ||
        own.some(
          (await readerTest(opened, one.source, onAnyDate(one.table), sources)) ?? endsLike(onAnyDate(one.table)),
        )
      : isInSource && (one.query === opened.query || namesAny(one.query ?? '', table.files ?? []));
    if (isSame) same.push(one);
  }
  return same;
}

const namesAny = (query: string, files: string[]): boolean =>
  files.some((file) => query.toLowerCase().includes(file.toLowerCase()));

/** Tells whether a table of `source` reads the file at a real path. Undefined if its server will not say. */
async function readerTest(
  opened: Opened,
  source: string,
  table: string,
  sources: OpenSources,
): Promise<((path: string) => boolean) | undefined> {
  const { options } = sources.definition(source);
  if (!mayShareFiles(options, sources.definition(opened.source.settings.name).options)) return () => false;
  const root = rootInBucket(options);
  if (root) {
    const matches = nameTest(table);
    return (path) => path.startsWith(root) && matches(path.slice(root.length));
  }
  const files = await askOther(source, sources, async (other) => (await other.locateFiles?.(table)) ?? []);
  const paths = new Set(files?.map(({ path }) => path));
  return files && ((path) => paths.has(path));
}

/** Asks the source of another task. Undefined if its server will not say. */
export async function askOther<T>(
  source: string,
  sources: OpenSources,
  ask: (opened: Source) => Promise<T[]>,
): Promise<T[] | undefined> {
  const found = await attempt(async () => ask(await sources.get(source)));
  if (found.ok) return found.value;
  if (!(found.error instanceof UserError)) throw found.error;
  const isWithheld = found.error instanceof NoAnswer || found.error instanceof Denied;
  // What the other task cannot read is for its own runs to report.
  return isWithheld && isOnServer(sources.definition(source).options) ? undefined : [];
}

function nameTest(table: string): (name: string) => boolean {
  const pattern = posix.normalize(table).replace(/\/$/, '');
  const matches = fileMatcher(pattern);
  return (name) => pattern === '.' || `${name}/`.startsWith(`${pattern}/`) || matches(name);
}

/** An outage must uncover nothing, so a source's folder is then taken to be any that the path leads through. */
export const tailsOf = (path: string): string[] =>
  path.split('/').map((_, index, steps) => steps.slice(index).join('/'));

function endsLike(table: string): (path: string) => boolean {
  const matches = nameTest(table);
  return (path) => tailsOf(path).some(matches);
}
