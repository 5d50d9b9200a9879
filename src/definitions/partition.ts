import type { DateTime } from 'luxon';

/** The part of a table that one result speaks for: a window, the drop of one day, or all of it. */
export interface Partition {
  /** What results and the violation ledger store. Partitions with the same label are the same. */
  label: string;
  /** Undefined for the whole table. */
  start?: DateTime;
}

export const WHOLE_TABLE: Partition = { label: '' };

/** What a task with a `{date}` reads on one day. */
export const dropOf = (date: DateTime): Partition => ({ label: String(date.toISODate()), start: date.startOf('day') });

/** For labels that have been stored. Each is the time of its start, but for the whole table's, which is in no order. */
export const isLater = (label: string, than: string): boolean => Date.parse(label) > Date.parse(than);
