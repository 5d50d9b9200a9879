import type { Mask } from '../support/mask.js';

/** A table's rows at one time, as keys and hashes. They are dealt into buckets by key, and each bucket is one chunk. */
export interface RowSnapshot {
  /** What each row has a hash of, in order. */
  fields: string[];
  /** The id of the chunk of each bucket that has rows. It stands for the content, so snapshots share chunks. */
  chunks: Record<string, string>;
  /** For each part of its keys, the place of that part in the task's `key`, which may have been reordered since. */
  keyOrder?: number[];
}

/** What a run leaves for later ones to compare with. */
export interface RunSnapshots {
  /** The rows as they were. It counts if the result is marked as expected. */
  seen: RowSnapshot;
  /** The same, but with those that failed as they should have been. It counts if the result passes. */
  kept: RowSnapshot;
}

/** What one check remembers that is too large for a result's `state`. */
export interface Baselines {
  mask: Mask;
  /** That of the last good run. */
  last(): Promise<RowSnapshot | undefined>;
  /** The chunks of that snapshot, in the order asked for. */
  read(ids: string[]): AsyncIterable<Buffer>;
  /** Absent where nothing is recorded. */
  writer?: BaselineWriter;
}

export interface BaselineWriter {
  put(id: string, chunk: Buffer): Promise<void>;
  /** Returns the `state` for the result. The snapshots count only once a result with it has been recorded. */
  finish(snapshots: RunSnapshots): Promise<object>;
}
