import { highestPassing } from '../../../../support/collections.js';

/** The line on which each row of a loaded table starts. It keeps only the rows that do not follow the one before. */
export class RowLines {
  private readonly rowids: number[] = [];
  private readonly offsets: number[] = [];

  /** Takes the rows in order. */
  add(rowid: number, line: number): void {
    if (this.offsets.at(-1) === line - rowid) return;
    this.rowids.push(rowid);
    this.offsets.push(line - rowid);
  }

  lineOf(rowid: number): number {
    const index = highestPassing(this.rowids.length - 1, (at) => (this.rowids[at] as number) <= rowid);
    return rowid + (this.offsets[index] as number);
  }
}
