import type { Partition } from '../../definitions/partition.js';
import type { FailingRows } from '../../rules/kind.js';
import { TableChanged } from '../../sources/faults.js';
import { cached } from '../../support/collections.js';
import { grouped } from '../../support/wording.js';

/** Where a row was seen, as the ledger stores it: the labels of its partition and of the rule's group. */
export interface Place {
  scope: string;
  label: string;
}

export const placeIn = ({ label }: Partition, group: string | null): Place => ({ scope: label, label: group ?? '' });

const labelsOf = (partitions: Partition[]): Set<string> => new Set(partitions.map(({ label }) => label));

/** A key that the ledger has as failing. */
export interface Entry extends Place {
  digest: number;
  isAccepted: boolean;
}

interface Violation extends Place {
  key: string;
  /** The rule's own fields and any proposal, as JSON. */
  fields: string;
  digest: number;
}

export interface Tally {
  /** Keys that did not fail last time, those that have returned included. */
  new: number;
  /** Keys that were failing already. */
  open: number;
  fixed: number;
  /** Failing rows whose key a steward has accepted. */
  accepted: number;
  newKeys: string[];
}

/** What one pass over the data changes in one rule's violations. */
export interface ViolationChanges extends Pick<ViolationDiff, 'written' | 'fixed' | 'isVoid' | 'note'> {
  rule: string;
  keyShape: string;
  keyNames: string[];
  fieldNames: string[];
  /** The labels of the partitions in which rows were looked at. */
  seenScopes: string[];
}

const NEW_KEYS_KEPT = 10;

/** FNV-1a. It only has to notice that a row's values have changed. */
function digestOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash;
}

/** Compares one run's failing rows with the ledger of one rule, and gathers the changes. It does no I/O. */
export class ViolationDiff {
  /** Rows to add or update. One that is unchanged is not among them. */
  readonly written: Violation[] = [];
  readonly fixed: string[] = [];

  /** False if the failing rows could not all be read. Its changes then count for nothing. */
  isClosed = false;
  /** Whether the stored rows were known by another key, and must go. */
  readonly isVoid: boolean;
  private readonly entries: Map<string, Entry>;
  private readonly seen = new Set<string>();
  private readonly tallies = new Map<string, Map<string, Tally>>();
  private readonly faults = { keyless: 0, repeated: 0, isCapped: false };
  private size: number;
  /** How many failing rows were counted, less how many have been listed. */
  private unlisted = 0;

  constructor(
    stored: Map<string, Entry> | null,
    private readonly limit: number,
  ) {
    this.isVoid = !stored;
    this.entries = stored ?? new Map<string, Entry>();
    this.size = this.entries.size;
  }

  /** How many failing rows are worth reading. Past the limit, only accepted ones still have to be found. */
  expect(failed: number): number {
    this.faults.isCapped = failed > this.limit;
    this.unlisted = failed;
    const hasAccepted = (): boolean => [...this.entries.values()].some(({ isAccepted }) => isAccepted);
    return this.faults.isCapped && !hasAccepted() ? this.limit : failed;
  }

  /** `key` is null for a row that has none. */
  see(key: string | null, place: Place, fields: string): void {
    this.unlisted--;
    if (key === null) return void this.faults.keyless++;
    const tally = this.tallyOf(place);
    const entry = this.entries.get(key);
    if (entry?.isAccepted) tally.accepted++;
    if (this.seen.has(key)) return void this.faults.repeated++;
    if (!entry && this.faults.isCapped && this.size >= this.limit) return;

    this.seen.add(key);
    const digest = digestOf(fields);
    if (entry) tally.open++;
    else {
      this.size++;
      if (tally.new++ < NEW_KEYS_KEPT) tally.newKeys.push(key);
    }
    if (entry?.digest !== digest || entry.scope !== place.scope || entry.label !== place.label)
      this.written.push({ key, ...place, fields, digest });
  }

  /** Whether the ledger has open rows from data that this run did not read. */
  hasEntriesOutside(partitions: Partition[]): boolean {
    const read = labelsOf(partitions);
    return !this.faults.isCapped && this.unseen().some(([, { scope }]) => !read.has(scope));
  }

  /** For a row from other data that has turned up in this run's, and passed. */
  seePassing(key: string | null, { label }: Partition): void {
    const entry = key === null || this.seen.has(key) ? undefined : this.entries.get(key);
    if (entry) entry.scope = label;
  }

  /** Marks as fixed what no longer fails, but only within the partitions that the run has covered in full. */
  close(covered: Partition[]): void {
    const labels = labelsOf(covered);
    const gone = this.unseen().filter(([, { scope }]) => labels.has(scope));
    // The rows that were counted and not listed may be the accepted ones, so neither verdict can be trusted.
    if (this.hasChanged && this.unlisted > 0 && gone.some(([, { isAccepted }]) => isAccepted)) throw new TableChanged();
    this.isClosed = true;
    if (this.faults.isCapped || this.hasChanged) return;
    for (const [key, entry] of gone) {
      this.fixed.push(key);
      this.tallyOf(entry).fixed++;
    }
  }

  private unseen(): [string, Entry][] {
    return [...this.entries].filter(([key]) => !this.seen.has(key));
  }

  /** Where a source has no snapshots, the count and the keys come from two states, and a load can fall between them. */
  private get hasChanged(): boolean {
    return !this.faults.isCapped && this.unlisted !== 0;
  }

  /** The open entries once these changes are made. */
  remaining(): Map<string, Entry> {
    const entries = new Map(this.entries);
    for (const key of this.fixed) entries.delete(key);
    for (const { key, scope, label, digest } of this.written)
      entries.set(key, { scope, label, digest, isAccepted: !!entries.get(key)?.isAccepted });
    return entries;
  }

  tallyOf({ scope, label }: Place): Tally {
    const ofPartition = cached(this.tallies, scope, () => new Map<string, Tally>());
    return cached(ofPartition, label, () => ({ new: 0, open: 0, fixed: 0, accepted: 0, newKeys: [] }));
  }

  /** What keeps the ledger from being complete, in words. */
  get note(): string | undefined {
    const { keyless, repeated, isCapped } = this.faults;
    const notes = [
      keyless && `the key is NULL in ${grouped(keyless)} of them`,
      repeated && `the key is not unique: ${grouped(repeated)} of them ${repeated === 1 ? 'repeats' : 'repeat'} one`,
      isCapped && `the ledger follows only ${grouped(this.limit)} keys, and marks none as fixed until fewer fail`,
      this.hasChanged && 'the table changed during the run, so no row was marked as fixed',
    ];
    return notes.filter(Boolean).join('; ') || undefined;
  }
}

/** When this changes, the keys that a ledger has stored mean something else. */
export const keyShapeOf = ({ rows }: FailingRows): string =>
  JSON.stringify(rows.key.map((column) => [column.name, column.sensitive]));
