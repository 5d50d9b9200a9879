import type { Row } from '../../sources/source.js';
import { csvLines } from '../../support/csv.js';
import { peeked, type RecordColumn, type Records } from '../records.js';

const JSON_LITERALS = {
  number: /^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$/i,
  integer: /^-?(0|[1-9]\d*)$/,
  boolean: /^(true|false)$/,
};

/** Numbers are written as they are, so that they keep every digit. */
function jsonLines(columns: RecordColumn[], rows: Row[]): string {
  const literal = ({ type }: RecordColumn, value: string | null = null): string =>
    value !== null && JSON_LITERALS[type as keyof typeof JSON_LITERALS]?.test(value) ? value : JSON.stringify(value);
  const membersOf = (row: Row): string[] =>
    columns.map((column, index) => `${JSON.stringify(column.name)}:${literal(column, row[index])}`);
  return rows.map((row) => `{${membersOf(row).join(',')}}\n`).join('');
}

/** The records as the text of a file. */
export class Lines {
  /** How many rows have been given out. */
  count = 0;
  readonly header: string;

  private constructor(
    private readonly columns: RecordColumn[],
    private readonly batches: AsyncIterable<Row[]>,
    readonly isEmpty: boolean,
    private readonly isCsv: boolean,
  ) {
    this.header = isCsv ? csvLines([columns.map(({ name }) => name)]) : '';
  }

  static async of(records: Records, path: string): Promise<Lines> {
    const { isEmpty, all } = await peeked(records);
    return new Lines(records.columns, all, isEmpty, /\.csv$/i.test(path));
  }

  async *text(signal: AbortSignal, first = ''): AsyncGenerator<string> {
    yield first;
    for await (const batch of this.batches) {
      signal.throwIfAborted();
      this.count += batch.length;
      yield this.isCsv ? csvLines(batch) : jsonLines(this.columns, batch);
    }
  }
}
