/** From worst to best. `error` could not check; `skip` had nothing to judge. Neither is a pass. */
export const STATUSES = ['error', 'fail', 'warn', 'pass', 'skip'] as const;
export type Status = (typeof STATUSES)[number];

export function worst(statuses: readonly Status[]): Status {
  return STATUSES.find((status) => statuses.includes(status)) ?? 'skip';
}

/** Whether the data was judged, and found wanting. */
export const isFault = (status: Status): boolean => status === 'fail' || status === 'warn';

export const isTrouble = (status: Status): boolean => status === 'error' || isFault(status);

export function worstFirst(a: { status: Status }, b: { status: Status }): number {
  return STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status);
}

/** Results that every task can have, whatever its rules. */
export const HAS_ROWS = 'has_rows';
export const WELL_FORMED = 'well_formed';
export const ROWS_WRITTEN = 'rows_written';
export const BUILT_IN_CHECKS = [HAS_ROWS, WELL_FORMED, ROWS_WRITTEN];

export interface Judged {
  rule: string;
  status: Status;
  value?: string | null;
}

/**
 * That of the worst result. A built-in check that finds nothing wrong has not judged the data, and makes no pass, unless
 * it has counted that there are no new rows to judge.
 */
export function statusOf(results: readonly Judged[]): Status {
  const isIdle = ({ rule, status, value }: Judged): boolean =>
    status === 'pass' && BUILT_IN_CHECKS.includes(rule) && value !== '0';
  return worst(results.filter((result) => !isIdle(result)).map(({ status }) => status));
}
