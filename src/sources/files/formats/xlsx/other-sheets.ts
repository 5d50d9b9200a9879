import { filledCount, isBlankRow, isFilled, looseText, type Cells } from '../grid/cells.js';
import { headOf } from '../grid/layout.js';
import { LineTally, type Account } from '../lines.js';
import type { XlsxPackage } from './package.js';
import { rowsOf } from './rows.js';
import type { Sheet, Workbook } from './workbook.js';

/** Names the sheets that were not read, and reports those that look like the data. `header` is of the one that was. */
export async function accountForSheets(
  zip: XlsxPackage,
  workbook: Workbook,
  sheets: Sheet[],
  header: Cells,
): Promise<Account> {
  const tally = new LineTally();
  for (const sheet of sheets) {
    const head = await headOf(rowsOf(zip, workbook, sheet), {});
    const rows = head.map(({ cells }) => cells).filter((cells) => !isBlankRow(cells));
    const fault = sheet.isHidden ? undefined : faultOf(rows, header);
    if (fault) tally.malformed.add(`sheet "${sheet.name}" ${fault}: set "sheet" to the one to check`, 0);
    else if (rows.length) tally.passedOver.add(`${sheet.isHidden ? 'hidden ' : ''}sheet "${sheet.name}"`, 0);
  }
  return tally.close();
}

function faultOf(rows: Cells[], header: Cells): string | undefined {
  const namesIn = (cells: Cells): string => String(cells.filter(isFilled).map(looseText).sort());
  if (rows.slice(0, -1).some((cells) => namesIn(cells) === namesIn(header)))
    return 'has more rows under the same header';
  // A cover sheet is a few lines down one column.
  const holdsTable = rows.filter((cells) => filledCount(cells) > 1).length > 1;
  return holdsTable && filledCount(header) < 2 ? 'holds a table, and the first sheet may be only notes' : undefined;
}
