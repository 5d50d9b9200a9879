import type { Bounds, Verdict } from '../rules/kind.js';
import type { Dimension } from '../rules/options.js';
import type { Cause } from '../support/cause.js';
import { jsonNumber } from '../support/exact.js';
import type { Status } from '../support/status.js';
import type { ViolationChanges } from './evidence/violation-diff.js';
import type { Increment } from './prepare/increment.js';

/** A few failing rows: their key, the rule's own fields and any proposal, with sensitive values masked. */
export interface Sample {
  keyNames: string[];
  fieldNames: string[];
  rows: { key: (string | null)[]; fields: (string | null)[]; proposed?: string | null }[];
}

export interface Result extends Omit<Verdict, 'columns' | 'checked' | 'failed' | 'value'> {
  rule: string;
  kind: string;
  dimension: Dimension;
  /** The label of the group, for a rule with `groupBy`. */
  group: string | null;
  /** Whether the group had no rows at all, though every recent run had it. */
  isAbsent?: true;
  /** Whether it speaks for the whole table, in an evaluation of a part of it. */
  isWhole?: true;
  /** The moment that it stands for, if that is not its evaluation's. */
  at?: Date;
  /** The status that it would have, had a steward not marked its window as expected. */
  excused?: Status;
  /** What the steward saw then. */
  marked?: { value: string | null; bounds?: Bounds };
  /** Whether its window failed before, and no less. */
  isKnown?: true;
  columns: string[];
  checked: number | null;
  failed: number | null;
  accepted?: number;
  value: string | null;

  violations?: { new: number; open: number; fixed: number };
  /** The first few of the new violations, as the ledger knows them. */
  newKeys?: string[];

  sample?: Sample;
  sql?: string;
  /** For a fault: the statement that lists just its failing rows, to paste into the source's own client. */
  rowsSql?: string;
  /** For a fault: the best first. Undefined if none were looked for. */
  causes?: Cause[];
  /** The source that could not be reached, if that is why it is an error. */
  unreachable?: string;
}

export interface Evaluation {
  task: string;
  status: Status;
  window: string | null;
  /** The moment that it stands for: the start of its window, or the time of the run. */
  at: Date;
  results: Result[];
  /** For a window of the size run. */
  increment?: Increment;
  /** How many rows it covered. Undefined if they could not be counted. */
  rows?: number;
  files?: string[];
  columns?: string[];
  /** By name, for those whose names are surely no cells. */
  columnTypes?: Record<string, string>;
  /** Those of the table's columns that are sensitive, or made of one that is. */
  sensitiveColumns?: string[];
  /** Windows that were read together have their changes with the last of them. */
  violations?: ViolationChanges[];
  /** Built-in checks that found nothing wrong. They give no result, but they resolve an incident. */
  cleared: string[];
  /** The sources that answered. */
  reached: string[];
  /** Why another try, a little later, might go better. */
  retryReason?: 'connection' | 'file' | 'change';
}

/** The share of checked rows that pass, or 100 or 0 for a set rule. Null where nothing was judged. */
export function scoreOf(result: Pick<Result, 'status' | 'checked' | 'failed' | 'accepted'>): number | null {
  const { status, checked, failed, accepted = 0 } = result;
  if (status === 'error' || status === 'skip') return null;
  if (checked === null || failed === null) return status === 'pass' ? 100 : 0;
  return checked ? Math.max(0, (100 * (checked - failed + accepted)) / checked) : 0;
}

export type RunReport = Pick<Evaluation, 'task' | 'status' | 'window' | 'files'> & {
  id?: string;
  results: (Omit<Result, 'value' | 'group'> & { group?: string; value: number | string | null })[];
};

function reported(result: Result): RunReport['results'][number] {
  const { rule, group, kind, dimension, status, columns, checked, failed, accepted, value } = result;
  const { message, counts, agreement, violations, bounds, rowsSql, causes } = result;
  const identity = { rule, group: group ?? undefined, kind, dimension };
  const measured = { status, columns, checked, failed, accepted, value: jsonNumber(value) };
  const band = bounds?.expected === undefined ? undefined : bounds;
  return { ...identity, ...measured, message, counts, agreement, violations, bounds: band, rowsSql, causes };
}

/** The JSON of `check --json`, `run --json` and the API. */
export function reportOf(evaluation: Omit<Evaluation, 'at' | 'cleared' | 'reached'>): RunReport {
  const { task, status, window, files, results } = evaluation;
  return { task, status, window, files, results: results.map(reported) };
}
