import { isLater, type Partition } from '../../definitions/partition.js';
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

/** A key that the ledger has as failing, or as fixed in the partition `scope`. */
export interface Entry extends Place {
  digest: number;
  isAccepted: boolean;
  isFixed?: boolean;
}

interface Violation extends Place {
  key: string;
  /** The rule's own fields and any proposal, as JSON. */
  fields: string;
  digest: number;
}

interface RowTally {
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
export interface ViolationChanges extends Pick<ViolationDiff, 'written' | 'fixed' | 'outlived' | 'isVoid' | 'note'> {
  rule: string;
  keyShape: string;
  keyNames: string[];
  fieldNames: string[];
  /** The labels of the partitions in which rows were looked at. */
  seenScopes: string[];
  /** Where rows still fail and are not accepted, if the run has looked at all those of earlier runs again. */
  carried?: Place[];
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
  readonly fixed: string[] = [];
  /** Those of the fixed rows that passed in a later partition than the one in which they failed. */
  readonly outlived: { key: string; scope: string }[] = [];
  /** False if the failing rows could not all be read. Its changes then count for nothing. */
  isClosed = false;
  /** Whether the stored rows were known by another key, and must go. */
  readonly isVoid: boolean;
  private readonly entries: Map<string, Entry>;
  private readonly changed = new Map<string, Violation>();
  /** For each key, the newest partition in which this run has seen it fail. */
  private readonly seen = new Map<string, string>();
  private readonly seenEarlier = new Map<string, Violation>();
  /** For keys of the ledger, the newest partition in which they have turned up at all. */
  private readonly passed = new Map<string, string>();
  private readonly tallies = new Map<string, Map<string, RowTally>>();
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
    this.size = this.unseen().length;
  }

  /** Rows to add or update. One that is unchanged is not among them. */
  get written(): Violation[] {
    return [...this.changed.values()];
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
    const stored = this.entries.get(key);
    const entry = stored?.isFixed ? undefined : stored;
    const seenIn = this.seen.get(key);
    if (entry?.isAccepted) tally.accepted++;
    if (seenIn === place.scope) return void this.faults.repeated++;
    // What a later partition says of a row stands, whenever an earlier one is read.
    const violation = { key, ...place, fields, digest: digestOf(fields) };
    if ([seenIn, stored?.scope].some((scope) => scope && isLater(scope, place.scope))) {
      this.seenEarlier.set(key, violation);
      return void tally.open++;
    }
    const isNew = !entry && seenIn === undefined;
    if (isNew && this.faults.isCapped && this.size >= this.limit) return;
    this.seen.set(key, place.scope);
    if (isNew) {
      this.size++;
      if (tally.new++ < NEW_KEYS_KEPT) tally.newKeys.push(key);
    } else tally.open++;
    if (entry?.digest !== violation.digest || entry.scope !== place.scope || entry.label !== place.label)
      this.changed.set(key, violation);
  }

  /** The keys of open rows from earlier data that this run did not read. */
  keysOutside(partitions: Partition[]): string[] {
    const [read, newest] = [labelsOf(partitions), partitions.at(-1)?.label ?? ''];
    const outside = this.unseen().filter(([, { scope }]) => !read.has(scope) && !isLater(scope, newest));
    return this.faults.isCapped ? [] : outside.map(([key]) => key);
  }

  /** For any row of this run's data. One that failed in earlier data may have been sent again, mended. */
  seePassing(key: string | null, { label }: Partition): void {
    const entry = key === null ? undefined : this.entries.get(key);
    if (key !== null && entry && !isLater(entry.scope, label) && !isLater(this.passed.get(key) ?? '', label))
      this.passed.set(key, label);
  }

  /**
   * Marks as fixed what no longer fails, but only within the partitions that the run has covered in full. With
   * `stillFailing`, it has looked at every open row.
   */
  close(covered: Partition[], stillFailing?: Set<string>): void {
    const labels = labelsOf(covered);
    const isGone = ([key, { scope }]: [string, Entry]): boolean =>
      labels.has(this.passed.get(key) ?? scope) || labels.has(scope) || (!!stillFailing && !stillFailing.has(key));
    const gone = this.unseen().filter(isGone);
    // The rows that were counted and not listed may be the accepted ones, so neither verdict can be trusted.
    if (this.hasChanged && this.unlisted > 0 && gone.some(([, { isAccepted }]) => isAccepted)) throw new TableChanged();
    this.isClosed = true;
    if (this.faults.isCapped || this.hasChanged) return;
    for (const [key, entry] of gone) {
      const moved = this.seenEarlier.get(key);
      // Its date may have been put back.
      if (moved) {
        this.changed.set(key, moved);
        continue;
      }
      const scope = this.passed.get(key) ?? entry.scope;
      this.fixed.push(key);
      if (scope !== entry.scope) this.outlived.push({ key, scope });
      this.tallyOf({ ...entry, scope }).fixed++;
    }
  }

  /** Counts what has become of the rows of earlier runs with this run's own, and returns those that still fail. */
  carry({ label: scope }: Partition): Place[] {
    const fixed = new Set(this.fixed);
    const earlier = this.unseen().filter(([, entry]) => entry.scope !== scope);
    for (const [key, { label }] of earlier) this.tallyOf({ scope, label })[fixed.has(key) ? 'fixed' : 'open']++;
    return earlier.filter(([key, { isAccepted }]) => !fixed.has(key) && !isAccepted).map(([, entry]) => entry);
  }

  /** Those in which the ledger has or had any row. */
  scopesInUse(scopes: string[]): string[] {
    const inUse = new Set(this.seen.values());
    for (const { scope } of this.entries.values()) inUse.add(scope);
    return scopes.filter((scope) => inUse.has(scope));
  }

  private unseen(): [string, Entry][] {
    return [...this.entries].filter(([key, { isFixed }]) => !isFixed && !this.seen.has(key));
  }

  /** Where a source has no snapshots, the count and the keys come from two states, and a load can fall between them. */
  private get hasChanged(): boolean {
    return !this.faults.isCapped && this.unlisted !== 0;
  }

  /** The entries once these changes are made. */
  remaining(): Map<string, Entry> {
    const entries = new Map(this.entries);
    for (const key of this.fixed) {
      const entry = entries.get(key) as Entry;
      entries.set(key, { ...entry, scope: this.passed.get(key) ?? entry.scope, isAccepted: false, isFixed: true });
    }
    for (const { key, scope, label, digest } of this.written)
      entries.set(key, { scope, label, digest, isAccepted: !!entries.get(key)?.isAccepted });
    return entries;
  }

  tallyOf({ scope, label }: Place): RowTally {
    const ofPartition = cached(this.tallies, scope, () => new Map<string, RowTally>());
    return cached(ofPartition, label, () => ({ new: 0, open: 0, fixed: 0, accepted: 0, newKeys: [] }));
  }

  /** What keeps the ledger from being complete, in words. */
  get note(): string | undefined {
    const { keyless, repeated, isCapped } = this.faults;
    const notes = [
      keyless && `the key is NULL in ${grouped(keyless)} of them`,
      repeated && `${grouped(repeated)} of them ${repeated === 1 ? 'has' : 'have'} the same key as another`,
      isCapped && `the ledger follows only ${grouped(this.limit)} keys, and marks none as fixed until fewer fail`,
      this.hasChanged && 'the table changed during the run, so no row was marked as fixed',
    ];
    return notes.filter(Boolean).join('; ') || undefined;
  }
}

/** When this changes, the keys that a ledger has stored mean something else. */
export const keyShapeOf = ({ rows }: { rows: Pick<FailingRows['rows'], 'key'> }): string =>
  JSON.stringify(rows.key.map((column) => [column.name, column.sensitive]));
