/** From worst to best. `error` could not check; `skip` had nothing to judge. Neither is a pass. */
export const STATUSES = ['error', 'fail', 'warn', 'pass', 'skip'] as const;
export type Status = (typeof STATUSES)[number];

export function worst(statuses: readonly Status[]): Status {
  return STATUSES.find((status) => statuses.includes(status)) ?? 'skip';
}

export function worstFirst(a: { status: Status }, b: { status: Status }): number {
  return STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status);
}
