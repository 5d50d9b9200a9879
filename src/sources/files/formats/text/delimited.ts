import { pipeline, Readable } from 'node:stream';
import { parse } from 'csv-parse';
import { codeOf, UserError } from '../../../../support/errors.js';
import type { ReadOptions } from '../../read-options.js';
import { LONGEST_LINE, MOST_COLUMNS, NOTHING, type DataFile, type FileFormat } from '../format.js';
import { lineBreaksIn } from '../grid/cells.js';
import { loadGrid } from '../grid/grid.js';
import { HEAD_ROWS } from '../grid/header.js';
import { headOf, layoutOf, type GridRow, type Layout } from '../grid/layout.js';
import { sifted } from '../grid/sift.js';
import { lineTooLong, textOf, wrongEncoding } from '../text.js';
import { loadClean } from './clean-csv.js';
import { findDelimiter, LENIENT } from './delimiter.js';

const HEAD_CHARACTERS = 60_000;

interface Syntax {
  encoding?: string;
  delimiter: string;
  /** Whether a space follows each delimiter. */
  padded: boolean;
}

export const delimited: FileFormat = {
  async read(file, options, scratch) {
    const delimiter =
      options.delimiter?.replace('\\t', '\t') ?? findDelimiter(await headText(file, options), options.headerRow);
    const syntax = { encoding: options.encoding, delimiter, padded: false };
    let layout = await layoutUnder(syntax, file, options);
    if (layout?.header.some((name) => name?.includes('\0'))) throw wrongEncoding(file, options.encoding);
    syntax.padded = !!layout && isPadded(layout);
    if (syntax.padded) layout = await layoutUnder(syntax, file, options);
    if (!layout) return NOTHING;

    const isPlain = /^utf-?8$/i.test(options.encoding ?? 'utf-8') && !/\.gz$/i.test(file.path) && !syntax.padded;
    const clean = isPlain ? await loadClean(file, delimiter, layout, scratch) : undefined;
    const loaded = clean ?? (await loadGrid(rowsOf(file, syntax), layout, options, scratch));
    return { ...(await sifted(loaded, layout, options, scratch)), dotMayGroup: delimiter !== ',' };
  },
};

async function layoutUnder(syntax: Syntax, file: DataFile, options: ReadOptions): Promise<Layout | undefined> {
  const head = await headOf(rowsOf(file, syntax, HEAD_ROWS + (options.headerRow ?? 0)), options);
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

async function* rowsOf(
  file: DataFile,
  { encoding, delimiter, padded }: Syntax,
  mostRows?: number,
): AsyncGenerator<GridRow> {
  let nextLine = 1;
  const parser = parse({
    ...LENIENT,
    delimiter: padded ? [`${delimiter} `, delimiter] : delimiter,
    max_record_size: LONGEST_LINE,
    to: mostRows,
    // A row of nothing but delimiters takes no room in the record, but would fill memory with cells.
    ignore_last_delimiters: MOST_COLUMNS + 2,
    on_record(cells: string[]) {
      const row: GridRow = { line: nextLine, lastLine: nextLine + lineBreaksIn(cells), cells };
      nextLine = row.lastLine + 1;
      return row as unknown as string[];
    },
  });
  try {
    yield* pipeline(Readable.from(textOf(file, encoding)), parser, () => undefined) as AsyncIterable<GridRow>;
  } catch (error) {
    if (codeOf(error) === 'CSV_MAX_RECORD_SIZE') throw lineTooLong(file);
    if (!codeOf(error).includes('QUOTE')) throw error;
    throw new UserError(`Line ${nextLine} of ${file.name} opens a quote that is never closed. Close it, or double it.`);
  }
}
