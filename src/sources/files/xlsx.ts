import { posix } from 'node:path';
import { UserError } from '../../support/errors.js';
import { didYouMean } from '../../support/wording.js';
import type { Row } from '../source.js';
import { LONGEST_LINE, type DataFile, type FileFormat } from './format.js';
import { readGrid, type GridRow } from './grid.js';
import { unpacked } from './text.js';
import { columnIndex, meaningOf, numberAsText, unescaped, type Meaning } from './xlsx-cells.js';
import { XlsxPackage, type XmlHandlers } from './xlsx-package.js';

interface Workbook {
  sheetPart: string;
  epoch: 1900 | 1904;
  strings: string[];
  meanings: Meaning[];
}

const WIDEST_SHEET = 16_384;

/** Read from the XML as a stream: the workbook libraries either load a whole sheet or turn error cells into blanks. */
export const xlsx: FileFormat = {
  async read(file, options, scratch) {
    let zip: XlsxPackage | undefined;
    try {
      const opened = (zip = await XlsxPackage.open(
        await unpacked(file, scratch.pathFor(scratch.newTableName())),
        file.name,
      ));
      const workbook = await readWorkbook(opened, file, options.sheet);
      return await readGrid(file, () => rowsOf(opened, workbook), options, scratch, true);
    } catch (error) {
      if (error instanceof UserError || scratch.settings.signal.aborted || 'syscall' in (error as Error)) throw error;
      throw new UserError(`${file.name} is not an xlsx workbook, or is damaged or has a password.`);
    } finally {
      zip?.close();
    }
  },
};

async function readWorkbook(zip: XlsxPackage, file: DataFile, wanted?: string): Promise<Workbook> {
  const workbook: Workbook = { sheetPart: '', epoch: 1900, strings: [], meanings: [] };
  const parts = new Map<string, string>();
  await zip.read('xl/_rels/workbook.xml.rels', {
    open(_, { Id = '', Type = '', Target = '' }) {
      for (const key of [Id, posix.basename(Type)]) parts.set(key, posix.resolve('/xl', Target).slice(1));
    },
  });

  const sheets: { name: string; part: string; isHidden: boolean }[] = [];
  await zip.read('xl/workbook.xml', {
    open(tag, attributes) {
      const { name = '', state = 'visible', date1904 } = attributes;
      if (date1904 === '1' || date1904 === 'true') workbook.epoch = 1904;
      const part = parts.get(Object.entries(attributes).find(([key]) => key.endsWith(':id'))?.[1] ?? '') ?? '';
      if (tag === 'sheet' && !part.includes('chartsheet')) sheets.push({ name, part, isHidden: state !== 'visible' });
    },
  });
  if (!sheets.length) throw new Error('No sheets');
  const byName = sheets.find(({ name }) => name.trim().toLowerCase() === wanted?.trim().toLowerCase());
  const sheet =
    wanted === undefined ? sheets.find(({ isHidden }) => !isHidden) : (byName ?? sheets[Number(wanted) - 1]);
  if (!sheet)
    throw new UserError(
      `${file.name} has no sheet "${wanted}". ${didYouMean(
        wanted ?? '',
        sheets.map(({ name }) => name),
      )}`,
    );

  await zip.read(
    parts.get('sharedStrings') ?? '',
    richText('si', (text) => workbook.strings.push(text)),
  );
  await zip.read(parts.get('styles') ?? '', stylesInto(workbook.meanings));
  return { ...workbook, sheetPart: sheet.part };
}

/** Joins the runs of one string, less its phonetic guide. */
function richText(element: string, take: (text: string) => void): Required<XmlHandlers> {
  let runs: string[] = [];
  return {
    open: (tag) => void (tag === element && (runs = [])),
    close(tag, text) {
      if (tag === 't') runs.push(text);
      else if (tag === 'rPh') runs.pop();
      else if (tag === element) take(unescaped(runs.join('')));
    },
  };
}

function stylesInto(meanings: Meaning[]): XmlHandlers {
  const formats = new Map<string, string | undefined>();
  let isInCellStyles = false;
  return {
    open(tag, { numFmtId = '0', formatCode }) {
      if (tag === 'numFmt') formats.set(numFmtId, formatCode);
      if (tag === 'xf' && isInCellStyles) meanings.push(meaningOf(Number(numFmtId), formats.get(numFmtId)));
      isInCellStyles ||= tag === 'cellXfs';
    },
    close: (tag) => void (isInCellStyles &&= tag !== 'cellXfs'),
  };
}

async function* rowsOf(zip: XlsxPackage, { sheetPart, strings, meanings, epoch }: Workbook): AsyncGenerator<GridRow> {
  const ready: GridRow[] = [];
  let row: { line: number; cells: Row; fault?: string } = { line: 0, cells: [] };
  let cell: { index: number; type?: string; style?: string; stored?: string; hasFormula?: boolean } = { index: -1 };
  const inline = richText('is', (text) => (cell.stored = text));

  function textOfCell({ type = 'n', style = '0', stored = '' }: typeof cell): string {
    if (type === 's') return strings[Number(stored || NaN)] ?? '';
    if (type === 'b') return stored && String(stored === '1' || stored === 'true');
    return type === 'n' ? numberAsText(stored, meanings[Number(style)], epoch) : stored;
  }

  const handlers: XmlHandlers = {
    open(tag, attributes) {
      const { r: reference, t: type, s: style } = attributes;
      if (tag === 'row') {
        const line = Number(reference ?? row.line + 1);
        if (line > row.line + 1) ready.push({ line: line - 1, cells: [] });
        [row, cell] = [{ line, cells: [] }, { index: -1 }];
      } else if (tag === 'c') cell = { index: reference ? columnIndex(reference) : cell.index + 1, type, style };
      else inline.open(tag, attributes);
    },
    close(tag, text) {
      if (tag === 'v') cell.stored = text;
      else if (tag === 'f') cell.hasFormula = true;
      else if (tag === 'row') ready.push(row);
      else if (tag !== 'c') inline.close(tag, text);
      else if (cell.hasFormula && !cell.stored && cell.type !== 'str')
        row.fault = 'has a formula without a value: open the workbook and save it';
      else if (cell.stored && cell.index < WIDEST_SHEET) {
        while (row.cells.length < cell.index) row.cells.push(null);
        row.cells[cell.index] = textOfCell(cell);
      }
    },
  };
  const chunks = zip.stream(sheetPart, handlers, LONGEST_LINE);
  try {
    while (!(await chunks.next()).done) yield* ready.splice(0);
  } finally {
    await chunks.return(undefined);
  }
}
