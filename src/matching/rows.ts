import { repeat, type Steps } from '../support/steps.js';
import { currencyIn } from './notation.js';
import { Records } from './records.js';
import { Vocabulary } from './vocabulary.js';

/** Gives the words of a field's value, as they are compared. */
type Reader = (text: string) => string[];

const MOST_REMEMBERED = 50_000;

/** Gathers the rows of a table that is to be matched. They are known by the order in which they came. */
export class Rows {
  count = 0;
  private readonly vocabulary = new Vocabulary();
  private readonly known: Map<string, number>[];
  private cells = new Int32Array(1024);

  constructor(private readonly readers: Reader[]) {
    this.known = readers.map(() => new Map<string, number>());
  }

  add(texts: (string | null)[]): void {
    const start = this.count++ * this.readers.length;
    if (start + this.readers.length > this.cells.length) {
      const full = this.cells;
      (this.cells = new Int32Array(2 * full.length)).set(full);
    }
    this.readers.forEach((read, field) => {
      const [text, known] = [texts[field], this.known[field] as Map<string, number>];
      if (!text) return;
      const id = known.get(text) ?? this.vocabulary.add(read(text), currencyIn(text));
      if (known.size < MOST_REMEMBERED) known.set(text, id);
      this.cells[start + field] = id;
    });
  }

  /** Rows that are equal become one record, if they have the same mark too. */
  *collapsed(markOf: (row: number) => string): Steps<{ records: Records; recordOf: Int32Array }> {
    const width = this.readers.length;
    const [recordOf, kept] = [new Int32Array(this.count), new Int32Array(this.count * width)];
    const known = new Map<string, number>();
    let size = 0;
    yield* repeat(this.count, (row) => {
      const cells = this.cells.subarray(row * width, (row + 1) * width);
      const text = Buffer.from(cells.buffer, cells.byteOffset, cells.byteLength).toString('latin1') + markOf(row);
      if (!known.has(text)) {
        kept.set(cells, size * width);
        known.set(text, size++);
      }
      recordOf[row] = known.get(text) as number;
    });
    return { records: yield* Records.of(this.vocabulary, width, kept.subarray(0, size * width)), recordOf };
  }
}
