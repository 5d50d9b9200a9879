import type { Read } from '../../sources/scan.js';

/** How a search reaches the sources. */
export interface Search {
  read: Read;
  /** Aborts when the time is up. */
  signal: AbortSignal;
  /** Undefined if the work fails, which costs no other result its causes. */
  guarded<T>(work: () => Promise<T>): Promise<T | undefined>;
}

/** The chance that each form of segment, such as a pair of columns, gives a cause where there is none. */
export const FALSE_ALARM = 0.001;
/** The same for a second column that adds nothing to the first. */
export const NEEDLESS_COLUMN = 0.005;
/** A segment with more of the rows is the table itself. */
export const LARGEST_SHARE = 0.8;
