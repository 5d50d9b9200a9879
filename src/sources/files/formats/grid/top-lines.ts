import { sum } from '../../../../support/collections.js';
import { lengthOf, LineTally, spanInWords } from '../lines.js';
import { isBlankRow } from './cells.js';
import type { GridRow, Layout } from './layout.js';
import { holdsData, marksOf } from './preamble.js';
import { runawayQuote, swallowsRows } from './stray-quote.js';

const UNITS_FAULT =
  'has words where the other rows have numbers or dates, as a row of units does: ' +
  'set "unitRows" to 1 to leave it out, or to 0 to check it';

/** Starts a file's tally with the lines before its data. */
export function tallyTop(layout: Layout): LineTally {
  const { top, headerLine, bodyLine, shape, isGuessed } = layout;
  const tally = new LineTally();
  const filled = top.filter(({ cells, line }) => !isBlankRow(cells) || line === headerLine);
  tally.census.blank = bodyLine - 1 - sum(filled.map(lengthOf));

  const above = filled.filter(({ line, takenFor }) => isGuessed.header && line < headerLine && !takenFor);
  const marks = marksOf(above.map(({ cells }) => cells));
  const unexplained = above.filter((_, index) => !marks[index]);
  const cellsAbove = unexplained.map(({ cells }) => cells);
  const lost = holdsData(cellsAbove, layout) ? unexplained : [];
  reportAbove(lost, headerLine, tally);

  for (const row of filled.filter((one) => !lost.includes(one))) {
    const isUsersWord = row.line < headerLine && !isGuessed.header;
    const hasColumns = layout.names.length > 1;
    if (row.takenFor) tally.passOver(row, row.takenFor);
    else if (shape && hasColumns && !isUsersWord && swallowsRows(row.cells, shape))
      tally.report(row, runawayQuote(row));
    else if (row.line === headerLine) tally.census.header = lengthOf(row);
    else if (row.line < headerLine)
      tally.passOver(row, isUsersWord ? 'above "headerRow"' : (marks[above.indexOf(row)] ?? 'title'));
    else if (isGuessed.units) tally.report(row, UNITS_FAULT);
    else tally.passOver(row, 'units');
  }
  return tally;
}

function reportAbove(rows: GridRow[], headerLine: number, tally: LineTally): void {
  const [first, last] = [rows[0], rows.at(-1)];
  if (!first || !last) return;
  const span = { line: first.line, lastLine: last.lastLine };
  const place =
    `${spanInWords(span)} ${lengthOf(span) === 1 ? 'looks' : 'look'} like data, above the header on line ${headerLine}: ` +
    'give each table a file of its own, or set "headerRow"';
  tally.malformed.add(place, sum(rows.map(lengthOf)), first.line);
}
