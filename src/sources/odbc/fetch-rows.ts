import { ROW_COUNT, type Predicate } from '../../sql/sql.js';
import { attempt, unwrap } from '../../support/errors.js';
import { grouped, plural } from '../../support/wording.js';
import { DataChanged, isFaultOfStatement, NoAnswer } from '../faults.js';
import { isLong, type RemoteColumn } from './kinds.js';
import { isCutOff, type Tally } from './process/row-writer.js';
import type { RemoteTable } from './remote-table.js';
import { fetchSizeFor, layoutOf, selectionOf, uncut, type Layout, type Selection } from './selection.js';

/** Which rows of a table. */
export interface Extent {
  where?: Predicate;
  /** Only so many, in the descending order of these columns. */
  first?: { count: number; descending: string[] };
}

interface Fetching extends Extent {
  /** The file to write, with a JSON list on each line. */
  path: string;
  rowLimit: number;
  signal?: AbortSignal;
}

export interface Fetched {
  /** Those in the file, in the order of the tally. */
  columns: RemoteColumn[];
  tally: Tally;
  /** Why the others are not. */
  faults: Map<RemoteColumn, string>;
}

/** Streams columns into a file, whole, and holds the number of rows against the server's own count. */
export async function fetchRows(remote: RemoteTable, columns: RemoteColumn[], fetching: Fetching): Promise<Fetched> {
  const { where, first, rowLimit, signal } = fetching;
  const count = async (): Promise<number> =>
    Math.min(
      first?.count ?? Infinity,
      Number((await remote.aggregates([remote.phrases.asText(ROW_COUNT)], where, signal))[0]),
    );
  // A sample that is filled needs no count, which may be the slow part.
  const before = first && columns.length ? first.count : await count();
  if (before > rowLimit) throw overLimit(remote, before, rowLimit);

  const isShort = async (rows: number): Promise<boolean> => rows < before && rows < (await count());
  const selections = new Map(columns.map((column) => [column, selectionOf(column, remote)]));
  const faults = new Map<RemoteColumn, string>();
  /** True if the column must be fetched in another way. */
  async function reconsider(selection: Selection, isCut: boolean): Promise<boolean> {
    const better = await uncut(selection, remote, { where, signal, isCut });
    if (typeof better === 'string') {
      faults.set(selection.column, better);
      selections.delete(selection.column);
    } else selections.set(selection.column, better);
    return better !== selection;
  }
  // For bytes that do not fit, the `odbc` package reads on past its buffer.
  for (const one of [...selections.values()])
    if (one.kind === 'binary' && !isLong(one.column)) await reconsider(one, false);

  let { pack } = remote.connection.driver;
  let layout: Layout;
  let tally: Tally;
  let mustRepeat: boolean;
  do {
    layout = layoutOf([...selections.values()], pack);
    const current = layout.selections;
    tally = current.length ? await copy(remote, layout, fetching, isShort) : { rows: before, longest: 0, columns: [] };
    mustRepeat = !!tally.hasBrokenPack;
    if (mustRepeat) pack = undefined;
    for (const [index, { overflow }] of tally.columns.entries())
      if (overflow && (await reconsider(current[index] as Selection, overflow === 'certain'))) mustRepeat = true;
  } while (mustRepeat);

  if (tally.rows > rowLimit) throw overLimit(remote, tally.rows, rowLimit);
  if (tally.rows !== before) requireBetween(remote, tally.rows, first ? undefined : before, await count());
  return { columns: layout.selections.map(({ column }) => column), tally, faults };
}

/** Blocks of rows are much quicker, but drivers may refuse them, or lose rows in them. `isShort` tells the latter. */
async function copy(
  remote: RemoteTable,
  { selections, cells, packSizes }: Layout,
  { where, first, path, rowLimit, signal }: Fetching,
  isShort: (rows: number) => Promise<boolean>,
): Promise<Tally> {
  const { connection } = remote;
  const readings = selections.map(({ kind, pieces }) => ({ kind, pieces }));
  const copying = {
    ...remote.select(cells, where, first?.descending),
    path,
    readings,
    packSizes,
    most: first?.count ?? rowLimit + 1,
  };
  const inBlocksOf = (fetchSize: number): Promise<Tally> =>
    connection.use((driver) => driver.call('copy', { ...copying, fetchSize }), signal);
  const fetchSize = fetchSizeFor(await remote.describe(cells), connection.driver);
  if (fetchSize === 1 || connection.driver.blocks) return inBlocksOf(fetchSize);
  const tried = await attempt(() => inBlocksOf(fetchSize));
  const hasFailed = tried.ok
    ? !isCutOff(tried.value) && (await isShort(tried.value.rows))
    : isFaultOfStatement(tried.error);
  return hasFailed ? inBlocksOf(1) : unwrap(tried);
}

/** Rows may come or go meanwhile: no snapshot is taken, since on some servers that would lock out every load. */
function requireBetween({ name }: RemoteTable, rows: number, before: number | undefined, after: number): void {
  const counts = [before ?? after, after];
  if (rows >= Math.min(...counts) && rows <= Math.max(...counts)) return;
  throw new DataChanged(
    `${name} gave ${plural(rows, 'row')}, but the server counts ${grouped(after)}. Either it changed meanwhile, or the driver lost rows. Run the task after its load has ended.`,
  );
}

const overLimit = ({ name }: RemoteTable, rows: number, limit: number): NoAnswer =>
  new NoAnswer(
    `${name} has ${plural(rows, 'row')} to fetch, and the source's "rowLimit" is ${grouped(limit)}. Give the task a "window" and its rules "scope: window", narrow it with a "query", or raise the limit.`,
  );
