import { HAS_ROWS, ROWS_WRITTEN, WELL_FORMED, type Check, type Task } from '../definitions/config.js';
import type { Table } from '../sources/source.js';
import { messageOf } from '../support/errors.js';
import { Unreachable } from '../sources/faults.js';
import { listed, plural } from '../support/wording.js';
import type { Result } from './result.js';

export const BLANK = { group: null, columns: [], checked: null, failed: null, value: null };
export const BUILT_INS = {
  [HAS_ROWS]: { rule: HAS_ROWS, kind: HAS_ROWS, dimension: 'completeness' },
  [WELL_FORMED]: { rule: WELL_FORMED, kind: WELL_FORMED, dimension: 'validity' },
  [ROWS_WRITTEN]: { rule: ROWS_WRITTEN, kind: ROWS_WRITTEN, dimension: 'completeness' },
} as const;

export type Identity = Pick<Result, 'rule' | 'kind' | 'dimension'>;

export const identityOf = ({ name, kind, dimension }: Check): Identity => ({ rule: name, kind: kind.name, dimension });

export const OUTPUT = BUILT_INS[ROWS_WRITTEN];

export function errorResult(identity: Identity, error: unknown, doing?: string): Result {
  if (doing) return { ...identity, ...BLANK, status: 'error', message: `${doing}: ${messageOf(error)}` };
  return {
    ...identity,
    ...BLANK,
    status: 'error',
    message: messageOf(error),
    unreachable: error instanceof Unreachable ? error.source : undefined,
  };
}

/** The failures that need no rule: an empty load, and rows that could not be read. */
export function builtInResults({ options }: Task, { malformed }: Table, rows: number, window: string | null): Result[] {
  const results: Result[] = [];
  if (!rows && !options.allowEmpty) {
    const place = window
      ? `The window of ${window} has`
      : options.where
        ? 'The filter in "where" leaves'
        : `${options.table ?? 'The query'} has`;
    const message = `${place} no rows. Check the load that fills it, or set "allowEmpty: true" if that is fine`;
    results.push({ ...BUILT_INS[HAS_ROWS], ...BLANK, status: 'fail', value: '0', message });
  }
  if (malformed?.count) {
    const { count, places } = malformed;
    const message = `${plural(count, 'row')} could not be read, and went unchecked: ${listed(places, 10, count)}`;
    results.push({
      ...BUILT_INS[WELL_FORMED],
      ...BLANK,
      status: 'fail',
      checked: rows + count,
      failed: count,
      message,
    });
  }
  return results;
}
