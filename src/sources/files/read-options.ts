import { normalizeEncoding } from '@exodus/bytes/encoding-lite.js';
import { Choice, Count, Text } from '../../options/decorators.js';
import type { OptionsClass } from '../../options/registry.js';

export interface ReadOptions {
  encoding?: string;
  delimiter?: string;
  decimal?: '.' | ',';
  headerRow?: number;
  unitRows?: number;
  footerRows?: number;
  repeatedHeaders?: 'report' | 'skip';
  multilineCells?: 'inspect' | 'accept';
  sheet?: string;
  records?: string;
  widths?: number[];
  pick?: 'all' | 'latest';
}

const DECORATORS: Record<keyof ReadOptions, PropertyDecorator> = {
  encoding: Text('The encoding of text files. The default is UTF-8; a byte-order mark wins.', {
    check: (label) =>
      normalizeEncoding(label) ? undefined : 'must be an encoding such as utf-8, windows-1250 or shift_jis.',
  }),
  delimiter: Text('What separates cells. The default is whichever of , ; tab | fits.', {
    check: (text) =>
      /^[^"\r\n]{1,4}$/.test(text) ? undefined : 'must be one to four characters, such as ";" or "\\t".',
  }),
  decimal: Choice('The decimal mark. The default is the one that fits most values.', ['.', ',']),
  headerRow: Count('The line that holds the column names; 0 if there is none.', 0),
  unitRows: Count('How many rows under the header, such as units, are not data.', 0),
  footerRows: Count('How many rows at the end, such as totals, are not data.', 0),
  repeatedHeaders: Choice('What to do where the header comes again among the rows.', ['report', 'skip']),
  multilineCells: Choice('Whether a cell of several lines is inspected for rows behind a stray quote.', [
    'inspect',
    'accept',
  ]),
  sheet: Text('The sheet of a workbook. The default is the first visible one.'),
  records: Text('The key of the list that holds the rows of a JSON object, such as result.items; "." for none.'),
  widths: Count('The width of each column of fixed-width text.', 1, { list: true }),
  pick: Choice('Whether a glob reads every match or only the newest.', ['all', 'latest']),
};

/** Sources, tasks and other tables all take the same options for reading files. */
export function TakesReadOptions(target: OptionsClass): void {
  for (const [key, decorate] of Object.entries(DECORATORS)) decorate(target.prototype as object, key);
}

export function readOptionsOf(options: object): ReadOptions {
  return Object.fromEntries(Object.entries(options).filter(([key, value]) => key in DECORATORS && value !== undefined));
}
