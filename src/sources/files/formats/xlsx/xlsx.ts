import { UserError } from '../../../../support/errors.js';
import type { FileFormat } from '../format.js';
import { unpacked } from '../text.js';
import { XlsxPackage } from './package.js';
import { readSheet } from './sheet.js';

/** Read from the XML as a stream: the workbook libraries either load a whole sheet or turn error cells into blanks. */
export const xlsx: FileFormat = {
  async read(file, options, scratch) {
    let zip: XlsxPackage | undefined;
    try {
      zip = await XlsxPackage.open(await unpacked(file, scratch.pathFor(scratch.newTableName())), file.name);
      return await readSheet(zip, file, options, scratch);
    } catch (error) {
      if (error instanceof UserError || scratch.settings.signal.aborted || 'syscall' in (error as Error)) throw error;
      throw new UserError(`${file.name} is not an xlsx workbook, or is damaged or has a password.`);
    } finally {
      zip?.close();
    }
  },
};
