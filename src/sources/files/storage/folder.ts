import { basename, posix } from 'node:path';
import { distinctBy } from '../../../support/collections.js';
import { UserError } from '../../../support/errors.js';
import { listed } from '../../../support/wording.js';
import { Denied } from '../../faults.js';
import { extensionOf, EXTENSIONS, familyOf } from '../formats/formats.js';
import type { Entry, Storage } from './storage.js';

/** These keep old versions of their rows beside the current ones, and only their log says which are which. */
const TABLE_LOGS: Record<string, string> = { _delta_log: 'Delta Lake', '.hoodie': 'Hudi' };

/** What Spark and Hive leave beside the parts, such as `_SUCCESS` and `_temporary`. A column may start with `_`. */
const isBookkeeping = (step: string): boolean =>
  step.startsWith('.') ||
  (step.startsWith('_') && !step.includes('=')) ||
  /(\._COPYING_|_\$folder\$|\.crc)$/.test(step);
const isDocument = (name: string): boolean =>
  /^(readme|licen[cs]e)(\.txt)?$|\.(md|rst|html?|log)$/i.test(basename(name));

/** The files under a folder that could be parts of its table. */
export async function filesUnder(storage: Storage, folder: string): Promise<Entry[]> {
  for (const [log, format] of Object.entries(TABLE_LOGS)) {
    // Some servers deny every name that starts with a dot.
    const found = await storage
      .stat(posix.join(folder, log))
      .catch((error: unknown) => (error instanceof Denied ? undefined : Promise.reject(error)));
    if (!found) continue;
    throw new UserError(
      `${folder || '.'} is a ${format} table, whose files also hold rows that were deleted. Check it through Trino, or check an export.`,
    );
  }
  const found = await storage.list({ within: folder, pattern: '**', skip: '_temporary' });
  return found.filter(({ name }) => !name.slice(folder.length).split('/').some(isBookkeeping) && !isDocument(name));
}

/** Leaving out a file of another kind would leave its rows unchecked, in silence. */
export function requireOneFormat(names: string[], folder: string): void {
  const mend = 'Name the files to read with a glob in "table".';
  const unknown = names.filter((name) => extensionOf(name) && !EXTENSIONS.includes(extensionOf(name)));
  if (unknown.length)
    throw new UserError(`${folder} holds files of a kind that is not read: ${listed(unknown)}. ${mend}`);
  const examples = distinctBy(names.filter(extensionOf), familyOf);
  if (examples.length > 1)
    throw new UserError(`${folder} holds files of several formats, such as ${listed(examples)}. ${mend}`);
}
