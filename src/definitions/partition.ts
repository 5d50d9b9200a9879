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

/** By time, and the whole table first. Labels would misplace the hour that comes twice when clocks go back. */
export const comparePartitions = ({ start: a }: Partition, { start: b }: Partition): number =>
  a && b ? a.toMillis() - b.toMillis() : Number(!!a) - Number(!!b);
