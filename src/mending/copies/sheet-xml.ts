import { columnIndex, columnLetters, DAYS_BEFORE_1970, numberAsText } from '../../sources/files/formats/xlsx/cells.js';
import type { Workbook } from '../../sources/files/formats/xlsx/workbook.js';
import { DAY } from '../../support/time.js';
import type { Piece } from './splice.js';

// A parser would give the sheet back in its own spelling, so its rows and cells are found in the text.
const element = (name: string): RegExp =>
  new RegExp(`<(\\w+:)?${name}(?=[\\s/>])([^>]*?)(?:/>|>([^]*?)</\\1${name}>)`, 'g');
const [ROW, CELL] = [element('row'), element('c')];

const attribute = (attributes: string, name: string): string | undefined =>
  new RegExp(`\\s${name}\\s*=\\s*["']([^"']*)`).exec(attributes)?.[1];

/** Cuts a sheet into its rows, numbered by their lines, and what is between them. */
export async function* rowsIn(xml: AsyncIterable<string>): AsyncGenerator<Piece[]> {
  let [rest, line] = ['', 0];
  for await (const chunk of xml) {
    const text = rest + chunk;
    const pieces: Piece[] = [];
    let done = 0;
    for (const { 0: row, 2: attributes = '', index } of text.matchAll(ROW)) {
      line = Number(attribute(attributes, 'r') ?? line + 1);
      pieces.push({ text: text.slice(done, index) }, { text: row, number: line });
      done = index + row.length;
    }
    rest = text.slice(done);
    yield pieces;
  }
  yield [{ text: rest }];
}

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };
const escaped = (text: string): string =>
  text
    .replace(
      /_(?=x[\da-f]{4}_)|(?![\t\n])[\p{Cc}\ufffe\uffff]/giu,
      (mark) => `_x${mark.charCodeAt(0).toString(16).padStart(4, '0')}_`,
    )
    .replace(/[&<>]/g, (mark) => ENTITIES[mark] ?? mark);

/** The number that a cell of this style would show as the value, if there is one. */
function numberFor(value: string, style: string | undefined, { meanings, epoch }: Workbook): string | undefined {
  const meaning = meanings[Number(style ?? 0)];
  const time = Date.parse(`${value.length > 10 ? value.replace(' ', 'T') : `${value}T00:00`}Z`);
  const number = meaning?.is === 'date' ? time / DAY + DAYS_BEFORE_1970[epoch] : Number(value);
  return Number.isFinite(number) && numberAsText(String(number), meaning, epoch) === value ? String(number) : undefined;
}

/** A row with a value in one of its cells, which keeps its style. Undefined if that holds a formula. */
export function withCell(
  row: string,
  line: number,
  column: number,
  value: string,
  workbook: Workbook,
): string | undefined {
  const [{ 1: prefix = '', 2: rowAttributes = '', 3: content = '' } = []] = row.matchAll(ROW);
  let place = -1;
  const found = [...content.matchAll(CELL)].find(({ 2: attributes = '' }) => {
    const reference = attribute(attributes, 'r');
    place = reference ? columnIndex(reference) : place + 1;
    return place >= column;
  });
  const { 0: old = '', 2: attributes = '', 3: inner = '' } = (place === column && found) || [];
  if (inner.match(element('f'))) return undefined;

  const style = attribute(attributes, 's');
  const tag = (name: string, body: string, own = ''): string => `<${prefix}${name}${own}>${body}</${prefix}${name}>`;
  const [own, type = 'n'] = [
    ` r="${columnLetters(column)}${line}"${style ? ` s="${style}"` : ''}`,
    attribute(attributes, 't'),
  ];
  const number = type === 'n' ? numberFor(value, style, workbook) : undefined;
  const cell =
    type === 'b' && /^(true|false)$/.test(value)
      ? tag('c', tag('v', value === 'true' ? '1' : '0'), `${own} t="b"`)
      : number
        ? tag('c', tag('v', number), own)
        : tag('c', tag('is', tag('t', escaped(value), ' xml:space="preserve"')), `${own} t="inlineStr"`);
  const start = found?.index ?? content.length;
  return tag('row', content.slice(0, start) + cell + content.slice(start + old.length), rowAttributes);
}
