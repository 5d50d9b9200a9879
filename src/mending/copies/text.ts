import { headOf, layoutOf } from '../../sources/files/formats/grid/layout.js';
import { shapeOf } from '../../sources/files/formats/text/delimited.js';
import { rowsOf } from '../../sources/files/formats/text/fixed-width.js';
import { RecordParser } from '../../sources/files/formats/text/records.js';
import { Splitter } from '../../sources/files/formats/text/splitter.js';
import { sum } from '../../support/collections.js';
import { encodedAs } from './encoding.js';
import { editsOf, type RowEdit } from './grid.js';
import { isSameCell, outOfStep, type Rewrite, type Rewriter } from './rewriter.js';
import { linesIn, spliced, type Splice } from './splice.js';

function withEdits(
  rewrite: Rewrite,
  edits: AsyncIterable<RowEdit>,
  change: (text: string, edit: RowEdit) => string,
): AsyncIterable<Uint8Array> {
  async function* splices(): AsyncGenerator<Splice> {
    for await (const edit of edits)
      yield { first: edit.row.line, last: edit.row.lastLine, change: (text) => change(text, edit) };
  }
  return encodedAs(rewrite, spliced(rewrite, linesIn(rewrite), splices()));
}

/** In the manner of the cell that it replaces, where that can hold it. */
function cellLike(old: string, value: string, delimiter: string): string {
  const needsQuotes = /["\r\n]|^ /.test(value) || [...delimiter].some((mark) => value.includes(mark));
  if (!needsQuotes && old.startsWith('="')) return `="${value}"`;
  if (!needsQuotes && old.startsWith('"=""')) return `"=""${value}"""`;
  return needsQuotes || old.startsWith('"') ? `"${value.replaceAll('"', '""')}"` : value;
}

export const delimitedCopy: Rewriter = async function* (rewrite) {
  const { file, options } = rewrite;
  const { syntax, layout } = await shapeOf(file, options);
  const parser = new RecordParser(syntax);
  const edits = editsOf(rewrite, layout, new Splitter(file, syntax, options.encoding).rows());
  yield* withEdits(rewrite, edits, (text, { row, values }) => {
    const spans: [number, number][] = [];
    const { cells = [] } = parser.at(text, 0, spans) ?? {};
    if (!cells.length || !cells.every((cell, place) => isSameCell(cell, row.cells[place] ?? null)))
      throw outOfStep(file, `line ${row.line}`);
    return spans.reduceRight((line, [start, end], place) => {
      const value = values.get(place);
      return value === undefined
        ? line
        : line.slice(0, start) + cellLike(line.slice(start, end), value, syntax.delimiter) + line.slice(end);
    }, text);
  });
};

export const fixedWidthCopy: Rewriter = async function* (rewrite) {
  const { file, options, leave } = rewrite;
  const { widths = [] } = options;
  const layout = layoutOf(file, await headOf(rowsOf(file, options), options), options);
  yield* withEdits(rewrite, editsOf(rewrite, layout, rowsOf(file, options)), (text, { values }) => {
    const line = text.replace(/[\r\n]+$/, '');
    const characters = [...line];
    for (const [place, value] of values) {
      const [start, width, own] = [sum(widths.slice(0, place)), widths[place] ?? 0, [...value]];
      if (own.length > width || /[\r\n]/.test(value)) {
        leave('the new value does not fit the width of its column');
        continue;
      }
      while (characters.length < start) characters.push(' ');
      const old = characters.slice(start, start + width);
      const isRightAligned = old.length === width && old[0] === ' ' && old.at(-1) !== ' ';
      // A line that ends in this cell is not made longer than it need be.
      const padding = Array<string>(Math.max(0, old.length - own.length)).fill(' ');
      characters.splice(start, width, ...(isRightAligned ? [...padding, ...own] : [...own, ...padding]));
    }
    return characters.join('') + text.slice(line.length);
  });
};
