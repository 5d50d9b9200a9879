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
    let [low, high] = [0, this.rowids.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((this.rowids[middle] as number) <= rowid) low = middle;
      else high = middle - 1;
    }
    return rowid + (this.offsets[low] as number);
  }
}
