import { memoized } from '../../../../support/collections.js';
import { Scratch } from '../../../duckdb/scratch.js';
import type { ReadOptions } from '../../read-options.js';
import { NOTHING, type DataFile, type FileFormat, type FileTable } from '../format.js';
import { loadGrid } from '../grid/grid.js';
import { headOf, layoutOf, type Layout } from '../grid/layout.js';
import type { Spelling } from '../grid/spelling.js';
import { TidyCsv } from '../grid/tidy-csv.js';
import { textOf, wrongEncoding } from '../text.js';
import { findDelimiter } from './delimiter.js';
import { plainRowPattern } from './plain-row.js';
import type { Syntax } from './records.js';
import { Splitter } from './splitter.js';

const HEAD_CHARACTERS = 60_000;
/** DuckDB takes no longer one, and none with a NUL. */
const SEPARATOR_BYTES = 4;

export const delimited: FileFormat = {
  async read(file, options, scratch) {
    const { syntax, layout } = await shapeOf(file, options);
    if (!layout) return NOTHING;
    return { ...(await loaded(file, syntax, layout, options, scratch)), dotMayGroup: syntax.delimiter !== ',' };
  },
};

export async function shapeOf(file: DataFile, options: ReadOptions): Promise<{ syntax: Syntax; layout?: Layout }> {
  const delimiter =
    options.delimiter?.replace('\\t', '\t') ?? findDelimiter(await headText(file, options), options.headerRow);
  const syntax = { delimiter, padded: false };
  const layout = await layoutUnder(syntax, file, options);
  if (layout?.header.some((name) => name?.includes('\0'))) throw wrongEncoding(file, options.encoding);
  syntax.padded = !!layout && isPadded(layout);
  return { syntax, layout: syntax.padded ? await layoutUnder(syntax, file, options) : layout };
}

function loaded(
  file: DataFile,
  syntax: Syntax,
  layout: Layout,
  options: ReadOptions,
  scratch: Scratch,
): Promise<FileTable> {
  const separator = syntax.delimiter + (syntax.padded ? ' ' : '');
  const mayPassRuns = Buffer.byteLength(separator) <= SEPARATOR_BYTES && !separator.includes('\0');
  const csv = new TidyCsv(layout, mayPassRuns ? separator : ',');
  const patternFor = memoized((spellings: readonly Spelling[]) => plainRowPattern(layout, separator, spellings));
  const plainRow = (line: number): RegExp | undefined =>
    mayPassRuns && line >= layout.bodyLine ? patternFor(csv.spellings) : undefined;
  return loadGrid(new Splitter(file, syntax, options.encoding).pieces(plainRow), layout, options, scratch, csv);
}

async function layoutUnder(syntax: Syntax, file: DataFile, options: ReadOptions): Promise<Layout | undefined> {
  const head = await headOf(new Splitter(file, syntax, options.encoding).rows(), options);
  return layoutOf(file, head, options, syntax);
}

function isPadded({ header: [first, ...others] }: Layout): boolean {
  return others.length > 0 && others.every((name) => /^ \S/.test(name ?? '')) && !first?.startsWith(' ');
}

async function headText(file: DataFile, { encoding }: ReadOptions): Promise<string> {
  let head = '';
  for await (const text of textOf(file, encoding)) {
    head += text;
    if (head.length > HEAD_CHARACTERS) return head.slice(0, Math.max(head.lastIndexOf('\n') + 1, HEAD_CHARACTERS / 2));
  }
  return head;
}
