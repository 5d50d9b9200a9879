import { isTrouble } from '../../support/status.js';
import { Incident } from './entities.js';
import type { Observation } from './observation.js';
import type { Subject } from './subject.js';

/** One subject in one run. */
export interface Sighted {
  subject: Subject;
  /** As it stood before the run. */
  incident?: Incident;
  observations: Observation[];
  isSilenced: boolean;
}

export const troublesOf = ({ observations }: Sighted): Observation[] =>
  observations.filter(({ status, isOldNews }) => status !== 'gone' && isTrouble(status) && !isOldNews);
