import { cached } from '../../../../support/collections.js';
import { UserError } from '../../../../support/errors.js';
import { listed } from '../../../../support/wording.js';
import type { DataFile } from '../format.js';
import { columnLetters } from './cells.js';
import type { SheetRow } from './rows.js';
import type { Workbook } from './workbook.js';

/** A library that writes a formula cannot compute it. It stores 0 or nothing, unless its caller gives it the result. */
export class FormulaSurvey {
  /** The line of each column's first formula that may lack its result, and of its first that shows there are results. */
  private readonly columns = new Map<number, { doubt: number; proof: number }>();

  constructor(private readonly workbook: Pick<Workbook, 'storesZeroForUnknown'>) {}

  /** Takes the rows under the header, in order. */
  add({ line, formulas = new Map<number, string>() }: SheetRow): void {
    for (const [column, stored] of formulas) {
      const first = cached(this.columns, column, () => ({ doubt: Infinity, proof: Infinity }));
      if (!stored || stored === '0') first.doubt = Math.min(first.doubt, line);
      else if (!this.workbook.storesZeroForUnknown) first.proof = Math.min(first.proof, line);
    }
  }

  /** The formulas of a footer do not matter, since it is not checked. */
  requireComputed(file: DataFile, footerLine = Infinity): void {
    const letters = [...this.columns]
      .filter(([, { doubt, proof }]) => doubt < footerLine && proof >= footerLine)
      .map(([column]) => columnLetters(column));
    if (!letters.length) return;
    throw new UserError(
      `The formulas in ${letters.length > 1 ? 'columns' : 'column'} ${listed(letters)} of ${file.name} were never computed, or not all: ` +
        'a stored 0 may stand for any result. ' +
        'Recalculate the workbook in a spreadsheet and save it, or have the program that writes it store values.',
    );
  }
}
