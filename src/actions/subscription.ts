import { type Judged, statusOf } from '../support/status.js';
import type { ActionDefinition } from './action.js';
import type { EventType } from './notice.js';

export interface Subscription {
  action: ActionDefinition;
  when: readonly EventType[];
  /** The names of the checks that it hears of; undefined for all. */
  checks?: string[];
}

/** No fail and no error. A run that judged nothing has not shown that the data is clean. */
export function isClean(results: Judged[]): boolean {
  return ['pass', 'warn'].includes(statusOf(results));
}
