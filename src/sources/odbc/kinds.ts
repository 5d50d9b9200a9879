import type { Description } from './process/binding.js';

/** How a column is fetched and held. A `fine time` has more digits than microseconds, and `loose` values are of any type. */
export type Kind =
  | 'text'
  | 'padded'
  | 'loose'
  | 'integer'
  | 'decimal'
  | 'single'
  | 'double'
  | 'boolean'
  | 'date'
  | 'timestamp'
  | 'instant'
  | 'fine time'
  | 'uuid'
  | 'json'
  | 'binary';

export interface RemoteColumn extends Description {
  kind: Kind;
  /** The server's own name of its type, in lower case. The catalogue has none for the columns of a query. */
  typeName?: string;
  notNull?: boolean;
}

/** By the numbers of ODBC's `SQL_…` types. */
const NUMBERED: [Kind, number[]][] = [
  ['padded', [1, -8]],
  ['integer', [4, 5, -5, -6]],
  ['decimal', [2, 3]],
  ['single', [7]],
  ['double', [6, 8]],
  ['boolean', [-7]],
  ['date', [9, 91]],
  ['timestamp', [11, 93]],
  // SQL Server's own, for datetimeoffset.
  ['instant', [-155]],
  ['uuid', [-11]],
  ['binary', [-2, -3, -4]],
];

/** Types for which drivers give a number that says less, or is their own. */
const NAMED: [Kind, RegExp][] = [
  ['decimal', /^(numeric|number|decimal|(small)?money)\b/],
  ['boolean', /^bool(ean)?$/],
  ['instant', /^(timestamp_?l?tz|timestamp.* with (local )?time zone|datetimeoffset)/],
  ['uuid', /^uuid$/],
  ['json', /^jsonb?$/],
];

/** How Oracle describes a number of no stated size. An SQL_DOUBLE is binary, whatever size it states. */
const ANY_NUMBER = { dataType: 6, columnSize: 38 };

export function kindOf({ dataType, columnSize, decimalDigits }: Description, typeName?: string): Kind {
  const kind =
    NAMED.find(([, name]) => name.test(typeName ?? ''))?.[0] ??
    NUMBERED.find(([, numbers]) => numbers.includes(dataType))?.[0] ??
    'text';
  if (dataType === ANY_NUMBER.dataType && columnSize === ANY_NUMBER.columnSize) return 'decimal';
  if (kind !== 'timestamp' && kind !== 'instant') return kind;
  if (Number(/\((\d)\)/.exec(typeName ?? '')?.[1] ?? decimalDigits) > 6) return 'fine time';
  // Without a name, it may have a zone.
  return typeName === undefined ? 'instant' : kind;
}

export const isTime = (kind: Kind): boolean => kind === 'timestamp' || kind === 'instant' || kind === 'fine time';

/** Whether the `odbc` package reads it cell by cell, at any length. All else goes into a buffer of the stated size. */
export const isLong = ({ dataType, columnSize }: Description): boolean =>
  [-1, -4, -10].includes(dataType) || columnSize === 0;

/** Whether it comes in UTF-16. */
export const isWide = ({ dataType }: Description): boolean => [-8, -9, -10].includes(dataType);
