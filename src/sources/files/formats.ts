import { UserError } from '../../support/errors.js';
import type { DataFile, FileFormat } from './format.js';
import type { ReadOptions } from './read-options.js';

const delimited = async (): Promise<FileFormat> => (await import('./delimited.js')).delimited;

/** Each reader is loaded when it is first needed. */
const FORMATS: [extensions: string[], load: () => Promise<FileFormat>][] = [
  [['csv', 'tsv', 'tab', 'psv', 'txt', 'dat'], delimited],
  [['parquet', 'pq'], async () => (await import('./parquet.js')).parquet],
  [['json', 'jsonl', 'ndjson'], async () => (await import('./json.js')).json],
  [['xlsx', 'xlsm'], async () => (await import('./xlsx.js')).xlsx],
];

export const EXTENSIONS = FORMATS.flatMap(([extensions]) => extensions);

export const extensionOf = (name: string): string => /\.([^./]+?)(\.gz)?$/.exec(name.toLowerCase())?.[1] ?? '';

export async function formatOf({ name }: DataFile, { widths }: ReadOptions): Promise<FileFormat> {
  const extension = extensionOf(name);
  if (['xls', 'xlsb', 'ods', 'numbers', 'zip', 'pdf'].includes(extension)) {
    throw new UserError(`${name} is in a format that Assay does not read. Save it as xlsx or CSV.`);
  }
  const load = FORMATS.find(([extensions]) => extensions.includes(extension))?.[1] ?? delimited;
  return widths && load === delimited ? (await import('./fixed-width.js')).fixedWidth : load();
}
