// A chunk is its rows in any order. Each is a 32-bit hash for every field, its key in UTF-8, and a byte that ends it.
import type { Row } from '../../../sources/source.js';
import { MASK_MARK, type Mask } from '../../../support/mask.js';

export interface HashedRow {
  key: string;
  hashes: number[];
}

/** UTF-8 has no such byte. */
const END = 0xff;

export function keyText(parts: Row): string {
  const [first] = parts;
  return parts.length === 1 && first && first[0] !== '[' ? first : JSON.stringify(parts);
}

export const keyParts = (key: string): Row => (key[0] === '[' ? (JSON.parse(key) as Row) : [key]);

export const maskedKey = (key: string, isMasked: (part: number) => boolean, mask: Mask): string =>
  keyText(
    keyParts(key).map((part, index) =>
      part !== null && isMasked(index) && !part.startsWith(MASK_MARK) ? mask(part) : part,
    ),
  );

/** The most bytes that a row can take. */
export const roomFor = ({ key, hashes }: HashedRow): number => 4 * hashes.length + 3 * key.length + 1;

/** Returns where the row ends. */
export function writeRow({ key, hashes }: HashedRow, into: Buffer, at: number): number {
  for (const hash of hashes) at = into.writeInt32LE(hash, at);
  // For a short key, this is several times as quick as a call to the encoder.
  let ascii = 0;
  while (ascii < key.length && key.charCodeAt(ascii) < 128) into[at++] = key.charCodeAt(ascii++);
  if (ascii < key.length) at += into.write(key.slice(ascii), at);
  into[at] = END;
  return at + 1;
}

export function chunkOf(rows: HashedRow[]): Buffer {
  const bytes = Buffer.allocUnsafe(rows.reduce((room, row) => room + roomFor(row), 0));
  return bytes.subarray(
    0,
    rows.reduce((at, row) => writeRow(row, bytes, at), 0),
  );
}

function mixed(state: number, word: number, factor: number): number {
  const product = Math.imul(state ^ word, factor);
  return product ^ (product >>> 15);
}

const LOW = 0x85ebca6b | 0;
const HIGH = 0xc2b2ae35 | 0;
const PROBES = 8;

/** A chunk's rows, with a digest of 64 bits for each, so that most never have to be decoded. */
export class Chunk {
  private readonly starts = [0];
  private readonly lows: number[] = [];
  private readonly highs: number[] = [];

  constructor(
    readonly bytes: Buffer,
    private readonly width: number,
  ) {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    for (let at = 0; at < bytes.length;) {
      let low = 1;
      let high = 2;
      for (let word = 0, keyStart = at + 4 * width; at <= keyStart || word !== END;) {
        word = at < keyStart ? view.getInt32(at, true) : view.getUint8(at);
        at += at < keyStart ? 4 : 1;
        low = mixed(low, word, LOW);
        high = mixed(high, word, HIGH);
      }
      this.starts.push(at);
      this.lows.push(mixed(low, 0, HIGH));
      this.highs.push(mixed(high, 0, LOW));
    }
  }

  get size(): number {
    return this.lows.length;
  }

  /** The same for the same rows in any order. */
  get digest(): number[] {
    return [this.size, ...[this.lows, this.highs].map((lane) => lane.reduce((total, one) => (total + one) | 0, 0))];
  }

  rows(places = [...this.lows.keys()]): HashedRow[] {
    return places.map((place) => {
      const [start = 0, end = 0] = [this.starts[place], this.starts[place + 1]];
      const hashes: number[] = [];
      for (let field = 0; field < this.width; field++) hashes.push(this.bytes.readInt32LE(start + 4 * field));
      return { hashes, key: this.bytes.toString('utf8', start + 4 * this.width, end - 1) };
    });
  }

  /** The places of the rows that are left, here and there, once twins are paired off. A few twins may be among them. */
  unmatched(other: Chunk): [number[], number[]] {
    const slots = new Int32Array(2 << (32 - Math.clz32(this.size))).fill(-1);
    const last = slots.length - 1;
    for (let place = 0; place < this.size; place++) {
      const low = this.lows[place] as number;
      // Rows that are all alike would crowd one slot, so the search is kept short.
      let step = 0;
      while (step < PROBES && slots[(low + step) & last] !== -1) step++;
      slots[(low + step) & last] = place;
    }
    const isPaired = new Uint8Array(this.size);
    const pairsUp = (low: number, high?: number): boolean => {
      for (let step = 0; step <= PROBES; step++) {
        const place = slots[(low + step) & last] as number;
        if (place < 0 || isPaired[place] || this.lows[place] !== low || this.highs[place] !== high) continue;
        isPaired[place] = 1;
        return true;
      }
      return false;
    };
    const [ours, theirs]: [number[], number[]] = [[], []];
    for (let place = 0; place < other.size; place++)
      if (!pairsUp(other.lows[place] as number, other.highs[place])) theirs.push(place);
    for (let place = isPaired.indexOf(0); place >= 0; place = isPaired.indexOf(0, place + 1)) ours.push(place);
    return [ours, theirs];
  }

  /** The bytes of all rows but these, which are in ascending order. */
  without(places: number[]): Buffer[] {
    return [...places, this.size].map((place, index) =>
      this.bytes.subarray(this.starts[(places[index - 1] ?? -1) + 1], this.starts[place]),
    );
  }
}
