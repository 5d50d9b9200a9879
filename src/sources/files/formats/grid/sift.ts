import { Readable } from 'node:stream';
import { and, not } from '../../../../sql/predicate.js';
import { predicate, sql, statement, type Predicate } from '../../../../sql/sql.js';
import { chunks, collect } from '../../../../support/collections.js';
import type { Scratch } from '../../../duckdb/scratch.js';
import type { Row } from '../../../source.js';
import type { ReadOptions } from '../../read-options.js';
import { textColumns, type FileTable } from '../format.js';
import { lengthOf, type LineTally, type Span } from '../lines.js';
import { isFilled, lineBreaksIn, type Cells } from './cells.js';
import { TAIL_ROWS, type FaultyRow, type Loaded } from './grid.js';
import type { Layout } from './layout.js';
import { headerLikeness, isTotalsRow } from './not-data.js';
import type { RowLines } from './row-lines.js';
import { runawayQuote, swallowsRows } from './stray-quote.js';
import { mayBeHeader, maySwallowRows } from './suspect-rows.js';

interface SiftedTable extends FileTable {
  /** The line on which the footer starts, if there is one. */
  footerLine?: number;
}

interface TableRow extends Span {
  rowid: number;
  cells: Cells;
}

const NEAR_END = 1000;
const SAME_HEADER = 'repeats the header, as where exports were joined: remove it, or set "repeatedHeaders: skip"';
const OTHER_HEADER = 'looks like the header of another table: give each table a file of its own';

/** Takes the rows that are not data out of a loaded table, and enters each in the tally. */
export function sifted(loaded: Loaded, layout: Layout, options: ReadOptions, scratch: Scratch): Promise<SiftedTable> {
  return new Sieve(loaded, layout, options, scratch).run();
}

/** SQL finds the few rows that are worth a look, and pure functions judge them. */
class Sieve {
  private readonly columns: FileTable['columns'];
  private readonly tally: LineTally;
  private readonly isEmpty: Predicate;
  private readonly removed = new Set<number>();
  private rowLines?: Promise<RowLines>;

  constructor(
    private readonly loaded: Loaded,
    private readonly layout: Layout,
    private readonly options: ReadOptions,
    private readonly scratch: Scratch,
  ) {
    this.columns = textColumns(layout.names);
    this.tally = loaded.tally;
    this.isEmpty = and(...this.columns.map(({ sql }) => predicate`coalesce(${scratch.dialect.isBlank(sql)}, true)`));
  }

  async run(): Promise<SiftedTable> {
    await this.takeSwallowedRows();
    await this.takeHeaders();
    const footerLine = await this.takeFooter();
    await this.deleteRemoved();
    await this.deleteEmpty();
    return { from: this.loaded.table, columns: this.columns, footerLine, ...this.tally.close() };
  }

  private async takeSwallowedRows(): Promise<void> {
    const { shape } = this.layout;
    if (!shape || !this.loaded.longColumns.length) return;
    for await (const found of this.rowsWhere(maySwallowRows(this.loaded.longColumns, shape))) {
      if (!swallowsRows(found.slice(1), shape)) continue;
      const row = await this.located(found);
      this.tally.report(this.remove(row), runawayQuote(row));
    }
  }

  private async takeHeaders(): Promise<void> {
    const { header, kinds } = this.layout;
    for await (const found of this.rowsWhere(mayBeHeader(header, kinds))) {
      // A joined export's byte-order mark leaves the quotes of its first name in place.
      const cells = found.slice(1).map((cell) => cell && cell.replace(/^\ufeff?"(.*)"$/, '$1'));
      const likeness = headerLikeness(cells, header, kinds);
      if (!likeness || this.removed.has(Number(found[0]))) continue;
      const row = this.remove(await this.located(found));
      if (likeness === 'same' && this.options.repeatedHeaders === 'skip') this.tally.passOver(row, 'repeated header');
      else this.tally.report(row, likeness === 'same' ? SAME_HEADER : OTHER_HEADER);
    }
  }

  /** A footer need not have the header's number of cells, so the rows that were set aside count toward it. */
  private async takeFooter(): Promise<number | undefined> {
    const { footerRows } = this.options;
    const { lastFaults } = this.loaded;
    const tail = [...(await this.lastRows()), ...lastFaults].sort((a, b) => a.line - b.line);
    const footer = footerRows ? tail.slice(-footerRows) : [];
    for (const row of footer) {
      if ('fault' in row ? row.holdsRows : this.removed.has(row.rowid)) continue;
      this.tally.passOver('fault' in row ? row : this.remove(row), 'footer');
    }
    for (const row of lastFaults) if (row.holdsRows || !footer.includes(row)) this.tally.report(row, row.fault);
    return footerRows === undefined ? this.takeTotals(tail) : footer[0]?.line;
  }

  /** Only notes may follow a row of totals. */
  private takeTotals(tail: (TableRow | FaultyRow)[]): number | undefined {
    const isNote = (row: TableRow | FaultyRow): boolean =>
      'fault' in row || new Set(row.cells.filter(isFilled)).size === 1;
    const index = tail.findLastIndex((row) => !isNote(row));
    const row = tail[index];
    if (!row || 'fault' in row || !isTotalsRow(row.cells) || this.removed.has(row.rowid)) return undefined;
    const mend = `set "footerRows" to ${tail.length - index} to leave it out, or to 0 to check it`;
    this.tally.report(this.remove(row), `looks like totals: ${mend}`);
    return row.line;
  }

  /** The last rows with anything in them, unless none can be part of a footer. */
  private async lastRows(): Promise<TableRow[]> {
    const { footerRows } = this.options;
    const { table, rows } = this.loaded;
    const wanted = footerRows ?? TAIL_ROWS;
    const lastFrom = (rowid: number): Promise<Row[]> => {
      const condition = and(predicate`rowid >= ${rowid}`, not(this.isEmpty));
      const select = statement`select rowid, * from ${table} where ${condition} order by rowid desc limit ${wanted}`;
      return collect(this.scratch.query(select));
    };
    // A look at the very end mostly spares a scan of the whole table.
    const near = await lastFrom(rows - NEAR_END);
    const last = near.length < wanted && rows > NEAR_END ? await lastFrom(0) : near;
    const mayHoldFooter = footerRows !== undefined || last.some((found) => isTotalsRow(found.slice(1)));
    return mayHoldFooter ? Promise.all(last.map((found) => this.located(found))) : [];
  }

  private async *rowsWhere(condition: Predicate): AsyncGenerator<Row> {
    const select = statement`select rowid, * from ${this.loaded.table} where ${condition}`;
    for await (const rows of this.scratch.query(select)) yield* rows;
  }

  private async located([id, ...cells]: Row): Promise<TableRow> {
    const rowid = Number(id);
    const line = (await (this.rowLines ??= this.loaded.rowLines())).lineOf(rowid);
    return { rowid, cells, line, lastLine: line + (this.loaded.longColumns.length ? lineBreaksIn(cells) : 0) };
  }

  private remove(row: TableRow): TableRow {
    this.removed.add(row.rowid);
    this.tally.census.checked -= lengthOf(row);
    return row;
  }

  private async deleteRemoved(): Promise<void> {
    if (!this.removed.size) return;
    const rowids = [...this.removed].map((rowid) => [String(rowid)]);
    const list = await this.scratch.load(1, Readable.from(chunks(rowids, 2048)));
    await this.scratch.execute(
      statement`delete from ${this.loaded.table} where rowid in (select c0::bigint from ${list})`,
    );
  }

  private async deleteEmpty(): Promise<void> {
    const { table } = this.loaded;
    // With one column, an empty line among the values is how a missing value is written.
    const lastFilled = sql`(select coalesce(max(rowid), -1) from ${table} where ${not(this.isEmpty)})`;
    const isSpare = and(this.isEmpty, this.columns.length > 1 ? undefined : predicate`rowid > ${lastFilled}`);
    const [counted] = await collect(this.scratch.query(statement`select count(*) from ${table} where ${isSpare}`));
    const count = Number(counted?.[0]);
    if (count) await this.scratch.execute(statement`delete from ${table} where ${isSpare}`);
    this.tally.census.checked -= count;
    this.tally.census.blank += count;
  }
}
