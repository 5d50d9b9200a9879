/** Stands for a column that a row was never seen with. No value has this hash. */
export const UNKNOWN = 0;

/**
 * A keyed hash of 32 bits, with the rounds of HalfSipHash-1-3 on UTF-16 units. It is written out because a call to
 * `node:crypto` for each cell would take many times as long as reading the table.
 */
export function keyedHash(text: string | null, k0: number, k1: number): number {
  const length = text?.length ?? 0;
  const words = length >> 1;
  let v0 = k0;
  let v1 = k1;
  let v2 = k0 ^ 0x6c796765;
  let v3 = k1 ^ 0x74656462;
  for (let step = 0; step < words + 4; step++) {
    let word = 0;
    if (text === null) word = step ? 0 : -1;
    else if (step < words) word = text.charCodeAt(2 * step) | (text.charCodeAt(2 * step + 1) << 16);
    else if (step === words) word = (length << 17) | (length & 1 ? 0x10000 | text.charCodeAt(length - 1) : 0);
    if (step === words + 1) v2 ^= 0xff;
    v3 ^= word;
    v0 = (v0 + v1) | 0;
    v1 = ((v1 << 5) | (v1 >>> 27)) ^ v0;
    v0 = (v0 << 16) | (v0 >>> 16);
    v2 = (v2 + v3) | 0;
    v3 = ((v3 << 8) | (v3 >>> 24)) ^ v2;
    v0 = (v0 + v3) | 0;
    v3 = ((v3 << 7) | (v3 >>> 25)) ^ v0;
    v2 = (v2 + v1) | 0;
    v1 = ((v1 << 13) | (v1 >>> 19)) ^ v2;
    v2 = (v2 << 16) | (v2 >>> 16);
    v0 ^= word;
  }
  return v1 ^ v3 || 1;
}
