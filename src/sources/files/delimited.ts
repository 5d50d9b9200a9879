import { pipeline, Readable } from 'node:stream';
import { parse } from 'csv-parse';
import { codeOf, UserError } from '../../support/errors.js';
import { singleQuoted } from '../dialect.js';
import type { Scratch } from '../duckdb/scratch.js';
import { TimedOut } from '../faults.js';
import { findDelimiter, LENIENT } from './delimiter.js';
import { LONGEST_LINE, MOST_COLUMNS, pathLiteral, type DataFile, type FileFormat } from './format.js';
import {
  headOf,
  layoutOf,
  loadGrid,
  NOTHING,
  readGrid,
  tidied,
  type GridRow,
  type Layout,
  type Loaded,
} from './grid.js';
import { HEAD_ROWS } from './header.js';
import type { ReadOptions } from './read-options.js';
import { lineTooLong, textOf, wrongEncoding } from './text.js';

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
    const head = await headOf(rowsOf(file, syntax, HEAD_ROWS + (options.headerRow ?? 0)), options);
    const layout = layoutOf(file, head, options);
    if (!layout) return NOTHING;
    const header = head.find(({ line }) => line === layout.headerLine)?.cells ?? [];
    if (header.some((name) => name?.includes('\0'))) throw wrongEncoding(file, options.encoding);
    syntax.padded =
      header.length > 1 && header.slice(1).every((name) => /^ \S/.test(name ?? '')) && !header[0]?.startsWith(' ');
    const dotMayGroup = delimiter !== ',';
    if (syntax.padded) return { ...(await readGrid(file, () => rowsOf(file, syntax), options, scratch)), dotMayGroup };

    const loaded =
      (await loadClean(file, syntax, layout, scratch)) ?? (await loadGrid(rowsOf(file, syntax), layout, scratch));
    return { ...(await tidied(loaded, layout, options, scratch)), dotMayGroup };
  },
};

async function headText(file: DataFile, { encoding }: ReadOptions): Promise<string> {
  let head = '';
  for await (const text of textOf(file, encoding)) {
    head += text;
    if (head.length > HEAD_CHARACTERS) return head.slice(0, Math.max(head.lastIndexOf('\n') + 1, HEAD_CHARACTERS / 2));
  }
  return head;
}

/** DuckDB is many times faster than the careful reader, and in strict mode it refuses any file that is not clean. */
async function loadClean(
  file: DataFile,
  syntax: Syntax,
  layout: Layout,
  scratch: Scratch,
): Promise<Loaded | undefined> {
  const { names, headerLine, lengths } = layout;
  const isPlain = /^utf-?8$/i.test(syntax.encoding ?? 'utf-8') && !/\.gz$/i.test(file.path);
  if (!isPlain || headerLine !== 1 || lengths[0] !== names.length || names.length === 1) return undefined;
  const table = scratch.newTableName();
  try {
    // With the usual empty NULL, DuckDB would overlook a surplus empty cell.
    await scratch.execute(`create table ${table} as from read_csv(${pathLiteral(file.path)},
      auto_detect = false, header = true, strict_mode = true, hive_partitioning = false, nullstr = chr(30),
      delim = ${singleQuoted(syntax.delimiter)}, quote = '"', escape = '"',
      columns = {${names.map((_, index) => `c${index}: 'varchar'`).join(', ')}})`);
    return { table, malformed: { count: 0, places: [] } };
  } catch (error) {
    if (error instanceof TimedOut || !(error instanceof UserError)) throw error;
    return undefined;
  }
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
      const line = nextLine;
      const spanning = cells.filter((cell) => cell.includes('\n') || cell.includes('\r'));
      nextLine += 1 + (spanning.join(' ').match(/\r\n|\n|\r/g)?.length ?? 0);
      // The lenient parser leaves a quote in place if it found no proper end for it.
      const swallowedRows = spanning.some(
        (cell) => cell.startsWith('"') && cell.slice(cell.search(/[\r\n]/)).includes(delimiter),
      );
      const row: GridRow = {
        line,
        cells,
        fault: swallowedRows ? `opens a quote that runs on to line ${nextLine - 1}` : undefined,
      };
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
