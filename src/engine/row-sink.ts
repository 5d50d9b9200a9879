import type { Check, Task } from '../definitions/config.js';
import { namesOf } from '../fields/columns.js';
import type { TableRowSet } from '../metrics/row-set.js';
import type { FailingRows } from '../rules/kind.js';
import type { CellReader } from './judge/cells.js';
import type { Evaluation, Result } from './result.js';

export interface JudgedCheck {
  check: Check;
  results: Result[];
  /** Present for a row rule that could be checked. */
  failing?: FailingRows;
}

export interface JudgedTask {
  task: Task;
  rows: TableRowSet;
  checks: JudgedCheck[];
  /** Every result so far, built-in ones too. */
  results: Result[];
  reader: CellReader;
  retryReason: Evaluation['retryReason'];
}

/** Reads data rows while the sources are still open. Returns an `error` result for whatever it could not write. */
export type RowSink = (judged: JudgedTask) => Promise<Result[]>;

export const hasFailingRows = ({ failing, results }: JudgedCheck): boolean =>
  !!failing && results.some(({ failed }) => failed);

/** Those of the table's columns that are sensitive, or made of one that is. */
export const sensitiveColumnsOf = ({ table }: TableRowSet): string[] =>
  namesOf(table.table.columns).filter((name) => table.isSensitive(name, table.naming.provenColumns));
