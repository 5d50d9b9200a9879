import { setImmediate } from 'node:timers/promises';
import type { SelectedColumn } from '../../../metrics/row-set.js';
import type { Row } from '../../../sources/source.js';
import { MASK_MARK } from '../../../support/mask.js';
import type { Baselines, RowSnapshot, RunSnapshots } from '../../baselines.js';
import { BUCKETS, type Buckets } from './buckets.js';
import { UNKNOWN } from './cell-hash.js';
import { Chunk, chunkOf, keyParts, maskedKey, type HashedRow } from './chunk.js';
import { differencesOf, type Difference } from './differences.js';
import { untypedId, type Watched } from './hashed-rows.js';

const NO_BYTES = Buffer.alloc(0);

const hasFailed = ({ kind }: Difference): boolean => kind === 'changed' || kind === 'deleted';

/** Holds a table's rows against a snapshot, one bucket at a time. Only chunks that differ are read from the store. */
export class Comparison {
  readonly counts = { identical: 0, changed: 0, new: 0, deleted: 0 };
  private readonly changedFields = new Set<number>();
  private readonly before: RowSnapshot;
  private readonly seen: RowSnapshot;
  /** It also has the fields that the table has lost. */
  private readonly kept: RowSnapshot;

  constructor(
    private readonly key: SelectedColumn[],
    private readonly watched: Watched[],
    private readonly baselines: Baselines,
    last?: RowSnapshot,
  ) {
    const fields = watched.map(({ id }) => id);
    this.before = last ?? { fields, chunks: {} };
    this.seen = { fields, chunks: {} };
    const present = new Set(fields.map(untypedId));
    this.kept = { fields: [...fields, ...this.before.fields.filter((id) => !present.has(untypedId(id)))], chunks: {} };
  }

  /** Each is its key, `changed` or `deleted`, and the fields that differ. The rest is known once they have all been read. */
  async *failingRows(buckets: Buckets): AsyncGenerator<Row[]> {
    const { before, seen } = this;
    const read = (bucket: number): Chunk => new Chunk(buckets.read(bucket), seen.fields.length);
    const differing: number[] = [];
    for (let bucket = 0; bucket < BUCKETS; bucket++) {
      const chunk = read(bucket);
      if (chunk.size) await setImmediate();
      await this.add(seen, bucket, chunk);
      const stored = before.chunks[bucket];
      if (stored && stored !== seen.chunks[bucket]) differing.push(bucket);
      else if (!this.hasSameFields) await this.compare(bucket, new Chunk(NO_BYTES, before.fields.length), chunk);
      else {
        this.counts[stored ? 'identical' : 'new'] += chunk.size;
        this.keepAsSeen(bucket);
      }
    }
    for await (const bytes of this.baselines.read(differing.map((bucket) => before.chunks[bucket] as string))) {
      const bucket = differing.shift() as number;
      yield await this.compare(bucket, new Chunk(bytes, before.fields.length), read(bucket));
      await setImmediate();
    }
  }

  get snapshots(): RunSnapshots {
    const { seen, kept, counts } = this;
    return { seen, kept: counts.changed + counts.deleted ? kept : seen };
  }

  get atFault(): Pick<Watched, 'shown' | 'columns'>[] {
    return [...this.changedFields].sort((a, b) => a - b).map((field) => this.fieldAt(field));
  }

  private get hasSameFields(): boolean {
    return JSON.stringify(this.before.fields) === JSON.stringify(this.seen.fields);
  }

  private fieldAt(place: number): Pick<Watched, 'shown' | 'columns'> {
    const name = untypedId(this.kept.fields[place] as string);
    return this.watched[place] ?? { shown: `the lost column ${name}`, columns: [name] };
  }

  private keepAsSeen(bucket: number): void {
    const id = this.seen.chunks[bucket];
    if (id) this.kept.chunks[bucket] = id;
  }

  private async compare(bucket: number, old: Chunk, chunk: Chunk): Promise<Row[]> {
    const { before, seen, kept, counts, key } = this;
    const { mask } = this.baselines;
    const [oldPlaces, places] = this.hasSameFields ? old.unmatched(chunk) : [];
    // A key may have been sensitive in one run and not in the other.
    const hasMasks = [old, chunk].some(({ bytes }) => bytes.includes(MASK_MARK));
    const hide = (text: string): string => (hasMasks ? maskedKey(text, () => true, mask) : text);
    const differences = differencesOf(
      this.widened(old.rows(oldPlaces), before),
      this.widened(chunk.rows(places), seen),
      hide,
    );
    const failing = differences.filter(hasFailed);
    counts.identical += places ? chunk.size - places.length : 0;
    for (const { kind } of differences) counts[kind]++;
    for (const { fields, expected } of failing) {
      for (const field of fields) this.changedFields.add(field);
      expected.key = maskedKey(expected.key, (part) => !!key[part]?.sensitive, mask);
    }
    if (places && !failing.length) this.keepAsSeen(bucket);
    else {
      const bytes = Buffer.concat([
        ...(places ? chunk.without(places) : []),
        chunkOf(differences.map(({ expected }) => expected)),
      ]);
      await this.add(kept, bucket, new Chunk(bytes, kept.fields.length));
    }
    return failing.map(({ kind, expected, fields }) => [
      ...keyParts(expected.key),
      kind,
      fields.map((field) => this.fieldAt(field).shown).join(', ') || null,
    ]);
  }

  /** The rows with a hash for each field that either side has. */
  private widened(rows: HashedRow[], { fields }: RowSnapshot): HashedRow[] {
    const places = this.kept.fields.map((field) => fields.indexOf(field));
    return rows.map(({ key, hashes }) => ({
      key,
      hashes: places.map((place) => (place < 0 ? UNKNOWN : (hashes[place] as number))),
    }));
  }

  private async add({ fields, chunks }: RowSnapshot, bucket: number, chunk: Chunk): Promise<void> {
    if (!chunk.size) return;
    const { mask, writer } = this.baselines;
    const id = mask(JSON.stringify([fields, bucket, chunk.digest])).slice(MASK_MARK.length);
    chunks[bucket] = id;
    await writer?.put(id, chunk.bytes);
  }
}
