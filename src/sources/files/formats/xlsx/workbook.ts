import { posix } from 'node:path';
import { UserError } from '../../../../support/errors.js';
import { didYouMean } from '../../../../support/wording.js';
import type { DataFile } from '../format.js';
import { meaningOf, unescaped, type Meaning } from './cells.js';
import type { XlsxPackage, XmlHandlers } from './package.js';

export interface Sheet {
  name: string;
  part: string;
  isHidden: boolean;
}

export interface Workbook {
  sheets: Sheet[];
  /** Whether its writer left the formulas for a spreadsheet to compute. */
  awaitsCalculation: boolean;
  /** Whether that writer stores 0 for a result that it was not given. */
  storesZeroForUnknown: boolean;
  epoch: 1900 | 1904;
  strings: string[];
  meanings: Meaning[];
}

/** XlsxWriter and its ports all name this calculation engine. */
const XLSXWRITER_ENGINE = '124519';

const isTrue = (attribute?: string): boolean => attribute === '1' || attribute === 'true';

export async function readWorkbook(zip: XlsxPackage): Promise<Workbook> {
  const workbook: Workbook = {
    sheets: [],
    awaitsCalculation: false,
    storesZeroForUnknown: false,
    epoch: 1900,
    strings: [],
    meanings: [],
  };
  const parts = new Map<string, string>();
  await zip.read('xl/_rels/workbook.xml.rels', {
    open(_, { Id = '', Type = '', Target = '' }) {
      for (const key of [Id, posix.basename(Type)]) parts.set(key, posix.resolve('/xl', Target).slice(1));
    },
  });

  const { sheets } = workbook;
  await zip.read('xl/workbook.xml', {
    open(tag, attributes) {
      const { name = '', state = 'visible', date1904, fullCalcOnLoad, calcOnSave = '1', calcId } = attributes;
      if (isTrue(date1904)) workbook.epoch = 1904;
      if (isTrue(fullCalcOnLoad) || !isTrue(calcOnSave)) workbook.awaitsCalculation = true;
      if (calcId === XLSXWRITER_ENGINE) workbook.storesZeroForUnknown = true;
      const part = parts.get(Object.entries(attributes).find(([key]) => key.endsWith(':id'))?.[1] ?? '') ?? '';
      if (tag === 'sheet' && !part.includes('chartsheet')) sheets.push({ name, part, isHidden: state !== 'visible' });
    },
  });
  if (!sheets.length) throw new Error('No sheets');
  await zip.read(
    parts.get('sharedStrings') ?? '',
    richText('si', (text) => workbook.strings.push(text)),
  );
  await zip.read(parts.get('styles') ?? '', stylesInto(workbook.meanings));
  return workbook;
}

export function chooseSheet({ sheets }: Workbook, file: DataFile, wanted?: string): Sheet {
  const byName = sheets.find(({ name }) => name.trim().toLowerCase() === wanted?.trim().toLowerCase());
  const sheet =
    wanted === undefined ? sheets.find(({ isHidden }) => !isHidden) : (byName ?? sheets[Number(wanted) - 1]);
  if (sheet) return sheet;
  if (wanted === undefined) throw new UserError(`Every sheet of ${file.name} is hidden. Name one with "sheet".`);
  throw new UserError(
    `${file.name} has no sheet "${wanted}". ${didYouMean(
      wanted,
      sheets.map(({ name }) => name),
    )}`,
  );
}

/** Joins the runs of one string, less its phonetic guide. */
export function richText(element: string, take: (text: string) => void): Required<XmlHandlers> {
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
