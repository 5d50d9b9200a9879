import { UserError } from '../../support/errors.js';
import { delimited } from './delimited.js';
import type { DataFile, FileFormat } from './format.js';

const FORMATS: FileFormat[] = [delimited];

export const EXTENSIONS = FORMATS.flatMap(({ extensions }) => extensions);

export function formatOf({ name }: DataFile): FileFormat {
  const extension = /\.([^./]+?)(\.gz)?$/.exec(name.toLowerCase())?.[1] ?? '';
  if (['xls', 'xlsb', 'ods', 'numbers', 'zip', 'pdf'].includes(extension)) {
    throw new UserError(`${name} is in a format that Assay does not read. Save it as xlsx or CSV.`);
  }
  return FORMATS.find(({ extensions }) => extensions.includes(extension)) ?? delimited;
}
