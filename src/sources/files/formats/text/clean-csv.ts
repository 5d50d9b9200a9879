import { singleQuoted } from '../../../../sql/dialect.js';
import { joined, ROW_COUNT, sql, statement, type Relation, type Sql } from '../../../../sql/sql.js';
import { collect, sum } from '../../../../support/collections.js';
import { UserError } from '../../../../support/errors.js';
import type { Scratch } from '../../../duckdb/scratch.js';
import { TimedOut } from '../../../faults.js';
import { pathLiteral, type DataFile } from '../format.js';
import type { Loaded } from '../grid/grid.js';
import type { Layout } from '../grid/layout.js';
import { RowLines } from '../grid/row-lines.js';
import { spansLines } from '../grid/suspect-rows.js';
import { tallyTop } from '../grid/top-lines.js';
import { scanLines } from './line-scan.js';

/** DuckDB is many times faster than the careful reader, and in strict mode it refuses any file that is not clean. */
export async function loadClean(
  file: DataFile,
  delimiter: string,
  layout: Layout,
  scratch: Scratch,
): Promise<Loaded | undefined> {
  const { names, headerLine, lengths, bodyLine } = layout;
  if (headerLine !== 1 || lengths[0] !== names.length || names.length === 1) return undefined;
  const [table, scan] = await Promise.all([
    loadStrictly(file, delimiter, layout, scratch),
    scanLines(file, scratch.settings.signal),
  ]);
  if (!table) return undefined;

  const measured = async (aggregates: Sql[]): Promise<number[]> =>
    (await collect(scratch.query(statement`select ${joined(aggregates)} from ${table}`))).flat().map(Number);
  const columns = [...names.keys()];
  const [rows = 0] = await measured([ROW_COUNT]);
  const bodyLines = scan.count - bodyLine + 1;
  const breaks = rows === bodyLines ? [] : await measured(columns.map((column) => sql`sum(${lineBreaksSql(column)})`));
  const checked = rows + sum(breaks);
  // DuckDB skips empty lines. If any other line is not in the table, only the careful reader can say which.
  const skipped = bodyLines - checked;
  if (skipped < 0 || skipped > scan.empty.length) return undefined;

  const tally = tallyTop(layout);
  Object.assign(tally.census, { lines: scan.count, checked, blank: tally.census.blank + skipped });
  const longColumns = columns.filter((column) => breaks[column]);
  const rowLines = async (): Promise<RowLines> => {
    const inRow = sql`list_sum([${joined(longColumns.map(lineBreaksSql))}])`;
    const select = statement`select rowid, ${inRow} as breaks from ${table} where breaks > 0 order by rowid`;
    const longRows = longColumns.length ? await collect(scratch.query(select)) : [];
    return numbered(rows, bodyLine, scan.empty, longRows);
  };
  return { table, rows, tally, lastFaults: [], longColumns, rowLines };
}

async function loadStrictly(
  file: DataFile,
  delimiter: string,
  { names, top }: Layout,
  scratch: Scratch,
): Promise<Relation | undefined> {
  const table = scratch.newTableName();
  const rowsAboveData = top.slice(1).filter(({ cells }) => cells.length > 1).length;
  try {
    // With the usual empty NULL, DuckDB would overlook a surplus empty cell.
    await scratch.execute(statement`create table ${table} as from read_csv(${pathLiteral(file.path)},
      auto_detect = false, header = true, strict_mode = true, hive_partitioning = false, nullstr = chr(30),
      delim = ${singleQuoted(delimiter)}, quote = '"', escape = '"',
      columns = {${joined(names.map((_, index) => sql`c${index}: 'varchar'`))}})
      ${rowsAboveData ? sql`offset ${rowsAboveData}` : sql``}`);
    return table;
  } catch (error) {
    if (error instanceof TimedOut || !(error instanceof UserError)) throw error;
    return undefined;
  }
}

function lineBreaksSql(column: number): Sql {
  return sql`if(${spansLines(sql`c${column}`)}, len(regexp_extract_all(c${column}, '\\r\\n|\\n|\\r')), 0)`;
}

/** Walks down the file, over empty lines and over `longRows`: pairs of a row and the line breaks in it. */
function numbered(rows: number, firstLine: number, empty: number[], longRows: (string | null)[][]): RowLines {
  const rowLines = new RowLines();
  let [line, nextEmpty, nextLong] = [firstLine, 0, 0];
  for (let rowid = 0; rowid < rows; rowid++, line++) {
    for (; (empty[nextEmpty] ?? Infinity) <= line; nextEmpty++) if (empty[nextEmpty] === line) line++;
    rowLines.add(rowid, line);
    if (Number(longRows[nextLong]?.[0]) === rowid) line += Number(longRows[nextLong++]?.[1]);
  }
  return rowLines;
}
