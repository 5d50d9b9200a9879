import type { Result, Evaluation } from '../../engine/result.js';
import type { Sighting } from './news.js';
import type { Subject } from './subject.js';

/** What one evaluation has to say about one subject. */
export interface Observation extends Sighting {
  subject: Subject;
  result: Result;
  evaluation: Evaluation;
  /** The checks that it concerns: one, or all that an unreachable source has stopped. */
  checks: string[];
}
