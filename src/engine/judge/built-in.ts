import type { Check, Task } from '../../definitions/config.js';
import type { DueWindow } from '../../definitions/windows.js';
import { Unreachable } from '../../sources/faults.js';
import type { Findings } from '../../sources/files/formats/lines.js';
import type { Table } from '../../sources/source.js';
import { messageOf } from '../../support/errors.js';
import { HAS_ROWS, ROWS_WRITTEN, WELL_FORMED } from '../../support/status.js';
import { grouped, listed, plural, windowInWords } from '../../support/wording.js';
import type { Result } from '../result.js';

export const BLANK = { group: null, columns: [], checked: null, failed: null, value: null };
export const BUILT_INS = {
  [HAS_ROWS]: { rule: HAS_ROWS, kind: HAS_ROWS, dimension: 'completeness' },
  [WELL_FORMED]: { rule: WELL_FORMED, kind: WELL_FORMED, dimension: 'validity' },
  [ROWS_WRITTEN]: { rule: ROWS_WRITTEN, kind: ROWS_WRITTEN, dimension: 'completeness' },
} as const;

type Lines = Pick<Table, 'malformed' | 'passedOver'>;
export type Identity = Pick<Result, 'rule' | 'kind' | 'dimension'>;

export const identityOf = ({ name, kind, dimension }: Check): Identity => ({ rule: name, kind: kind.name, dimension });

export const NO_NEW_ROWS: Result = {
  ...BUILT_INS[HAS_ROWS],
  ...BLANK,
  status: 'pass',
  value: '0',
  message: 'No new rows have come since the last run',
};

export const OUTPUT = BUILT_INS[ROWS_WRITTEN];

export function errorResult(identity: Identity, error: unknown, doing?: string): Result {
  if (doing) return { ...identity, ...BLANK, status: 'error', message: `${doing}: ${messageOf(error)}` };
  const unreachable = error instanceof Unreachable ? error.source : undefined;
  return { ...identity, ...BLANK, status: 'error', message: messageOf(error), unreachable };
}

/** The results that need no rule: an empty load, and the lines of a file that were not checked. */
export function builtInResults(task: Task, lines: Lines, rows: number, window?: DueWindow): Result[] {
  return [hasRowsResult(task, lines, rows, window), wellFormedResult(lines, rows)].filter((result) => !!result);
}

function hasRowsResult({ options }: Task, { malformed }: Lines, rows: number, window?: DueWindow): Result | undefined {
  if (rows || options.allowEmpty) return undefined;
  const place = window
    ? `The window of ${windowInWords(window.label)} has`
    : options.where
      ? 'The filter in "where" leaves'
      : `${options.table ?? 'The query'} has`;
  const lack = malformed?.count ? 'no rows that could be read' : 'no rows';
  const message = window?.last?.rows
    ? `${place} ${lack}, and had ${grouped(window.last.rows)}. If old rows are cleared away on purpose, shorten "lookback"`
    : `${place} ${lack}. Check the load that fills it, or set "allowEmpty: true" if that is fine`;
  return { ...BUILT_INS[HAS_ROWS], ...BLANK, status: 'fail', value: '0', message };
}

function wellFormedResult({ malformed, passedOver }: Lines, rows: number): Result | undefined {
  if (!malformed?.count && !passedOver?.count) return undefined;
  const reported = malformed?.lines ?? 0;
  const sentence = (lead: string, findings?: Findings): string[] =>
    findings?.count ? [`${lead}: ${listed(findings.places, 10, findings.count)}`] : [];
  return {
    ...BUILT_INS[WELL_FORMED],
    ...BLANK,
    status: malformed?.count ? 'fail' : 'pass',
    // A sheet that was left out has no count of lines, and a share of 0 would score as perfect.
    ...(malformed?.count && !reported ? {} : { checked: rows + reported, failed: reported }),
    counts: passedOver && { ...passedOver.outOf, reported, passedOver: passedOver.lines },
    message: [
      ...sentence(reported ? `${plural(reported, 'line')} went unchecked` : 'Some rows went unchecked', malformed),
      ...sentence('Passed over', passedOver),
    ].join('. '),
  };
}

/** The table, with one more finding for `well_formed` to report. */
export function withUnchecked(table: Table, finding?: string): Table {
  const { count = 0, lines = 0, places = [] } = table.malformed ?? {};
  return finding ? { ...table, malformed: { count: count + 1, lines, places: [finding, ...places] } } : table;
}

export const passing = ({ rule, kind, dimension }: Identity, message: string): Result => ({
  ...{ rule, kind, dimension, message, ...BLANK },
  status: 'pass',
});
