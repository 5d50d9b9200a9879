import { createReadStream } from 'node:fs';
import { text } from 'node:stream/consumers';
import { UserError } from '../../../support/errors.js';
import type { ReadOptions } from '../read-options.js';
import type { DataFile, FileFormat } from './format.js';

const delimited = async (): Promise<FileFormat> => (await import('./text/delimited.js')).delimited;

/** Each reader is loaded when it is first needed. */
const FORMATS: [extensions: string[], load: () => Promise<FileFormat>][] = [
  [['csv', 'tsv', 'tab', 'psv', 'txt', 'dat'], delimited],
  [['parquet', 'pq'], async () => (await import('./parquet.js')).parquet],
  [['json', 'jsonl', 'ndjson'], async () => (await import('./json/json.js')).json],
  [['xlsx', 'xlsm'], async () => (await import('./xlsx/xlsx.js')).xlsx],
];

export const EXTENSIONS = FORMATS.flatMap(([extensions]) => extensions);

export const extensionOf = (name: string): string => /\.([^./]+?)(\.gz)?$/.exec(name.toLowerCase())?.[1] ?? '';

/** The same for all the extensions of one format. */
export const familyOf = (name: string): string | undefined =>
  FORMATS.find(([extensions]) => extensions.includes(extensionOf(name)))?.[0][0];

/** These end in an index, so half of one cannot be read. */
export const provesItsEnd = ({ name }: Pick<DataFile, 'name'>): boolean =>
  ['parquet', 'xlsx'].some((family) => family === familyOf(name));

export async function formatOf(file: DataFile, { widths }: ReadOptions): Promise<FileFormat> {
  // Hive and Trino give their parts no extension.
  const extension = extensionOf(file.name) || ((await startsAsParquet(file)) ? 'parquet' : '');
  if (['xls', 'xlsb', 'ods', 'numbers', 'zip', 'pdf'].includes(extension)) {
    throw new UserError(`${file.name} is in a format that Assay does not read. Save it as xlsx or CSV.`);
  }
  const load = FORMATS.find(([extensions]) => extensions.includes(extension))?.[1] ?? delimited;
  return widths && load === delimited ? (await import('./text/fixed-width.js')).fixedWidth : load();
}

const startsAsParquet = async ({ path }: DataFile): Promise<boolean> =>
  (await text(createReadStream(path, { end: 3 }))) === 'PAR1';
