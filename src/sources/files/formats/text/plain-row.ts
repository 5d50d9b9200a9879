import { BLANKS } from '../../../../sql/dialect.js';
import { escapeRegex } from '../../../../sql/regex.js';
import { SPACES } from '../grid/cells.js';
import type { Layout } from '../grid/layout.js';
import { headerProbes } from '../grid/not-data.js';
import { patternOf, type Spelling } from '../grid/spelling.js';

const LINE_END = '(?:\\n|\\r\\n|\\r(?=[^\\n]))';
const MOST_QUOTES = 1000;

const inClass = (characters: string): string => characters.replace(/[\\\]^-]/g, '\\$&');

/**
 * A sticky pattern for a row that there is nothing to say of. It has one line and the usual number of cells, is quoted
 * by the book, is neither blank nor like a header, and spells each value as the rows before it do.
 */
export function plainRowPattern(layout: Layout, separator: string, spellings: readonly Spelling[]): RegExp {
  const mark = escapeRegex(separator);
  const first = separator.charAt(0);
  const special = `${inClass(first)}"\\r\\n`;
  const blank = BLANKS.replace(/[\r\n]/g, '').replace(first, '');
  const bare = `[${blank}]*[^${special}${blank}][^${special}]*`;
  const quoted = `"(?!=""|[${BLANKS}]*"(?!"))[^"\\r\\n]*(?:""[^"\\r\\n]*){0,${MOST_QUOTES}}"`;
  const { columns: probes, name } = headerProbes(layout, `(?:${mark}|[\\r\\n])`);

  function cellOf(spelling: Spelling, column: number): string {
    if (spelling === 'blank') return '(?:"")?';
    if (spelling !== 'text') return `(?:${patternOf(spelling)}|"(?:${patternOf(spelling)})?"|)`;
    const isNoName = probes.includes(column) ? `(?!${name})` : '';
    return `${isNoName}(?:${bare}|${quoted}|""|)`;
  }
  const surplus = Array<string>(layout.usualLength - spellings.length).fill('');
  const isFilled = `(?!"?\`\`\`|[${SPACES}"${inClass(separator)}]*[\\r\\n])`;
  return new RegExp(`${isFilled}${repeatsJoined([...spellings.map(cellOf), ...surplus], mark)}${LINE_END}`, 'y');
}

/** Written out, the cells of a wide file would make a pattern too large to compile. */
function repeatsJoined(cells: string[], mark: string): string {
  const repeats: { cell: string; count: number }[] = [];
  for (const cell of cells.slice(0, -1)) {
    const last = repeats.at(-1);
    if (last?.cell === cell) last.count++;
    else repeats.push({ cell, count: 1 });
  }
  return repeats.map(({ cell, count }) => `(?:${cell}${mark}){${count}}`).join('') + cells.at(-1);
}
