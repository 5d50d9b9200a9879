import { nameOfKey } from '../../sources/files/formats/json/json.js';
import type { JsonPath } from '../../sources/files/formats/json/walk.js';
import type { Piece } from './splice.js';

/** Parsers give values, and forget how they were written. The text here has been through one, and is sound. */
const TOKEN = /\s*("[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],:]|[^\s{}[\],:"]+)/y;

/** A value of the text, from its first character to after its last. */
interface Value {
  path: JsonPath;
  start: number;
  end: number;
}

/** Finds each value as it ends, in text that may come bit by bit. */
class Scanner {
  text = '';
  private position = 0;
  private readonly open: { start: number; key: string | null; isObject: boolean }[] = [];
  private expectsKey = false;

  /** `depth` is the greatest at which values are wanted. */
  *values(isWhole: boolean, depth = Infinity): Generator<Value> {
    for (;;) {
      TOKEN.lastIndex = this.position;
      const token = TOKEN.exec(this.text)?.[1];
      const end = TOKEN.lastIndex;
      if (token === undefined || (end === this.text.length && !isWhole)) return;
      this.position = end;
      const start = this.step(token, end - token.length);
      if (start !== undefined && this.open.length <= depth) yield { path: this.open.map(({ key }) => key), start, end };
    }
  }

  /** Gives up the text before a position. */
  take(length: number): string {
    const taken = this.text.slice(0, length);
    this.text = this.text.slice(length);
    this.position -= length;
    for (const parent of this.open) parent.start -= length;
    return taken;
  }

  /** How much of the text has been read, and is no part of an unfinished value at that depth. */
  settled(depth: number): number {
    return Math.max(0, this.open[depth]?.start ?? this.position);
  }

  /** Where the value started, if the token ends one. */
  private step(token: string, start: number): number | undefined {
    const parent = this.open.at(-1);
    const isKey = this.expectsKey;
    this.expectsKey = token === '{' || (token === ',' && !!parent?.isObject);
    if (token === '{' || token === '[') this.open.push({ start, key: null, isObject: token === '{' });
    else if (token === '}' || token === ']') return this.open.pop()?.start;
    else if (isKey && parent) parent.key = JSON.parse(token) as string;
    else if (token !== ',' && token !== ':') return start;
    return undefined;
  }
}

/** Cuts the text into the values at `home`, which are numbered, and what is between them. */
export async function* itemsIn(texts: AsyncIterable<string>, home: JsonPath): AsyncGenerator<Piece[]> {
  const scanner = new Scanner();
  let number = 0;
  function cut(isWhole: boolean): Piece[] {
    const pieces: Piece[] = [];
    let done = 0;
    for (const { path, start, end } of scanner.values(isWhole, home.length)) {
      if (path.length !== home.length || path.some((step, depth) => step !== home[depth])) continue;
      pieces.push(
        { text: scanner.text.slice(done, start) },
        { text: scanner.text.slice(start, end), number: ++number },
      );
      done = end;
    }
    return [
      ...pieces,
      { text: scanner.take(isWhole ? scanner.text.length : scanner.settled(home.length)).slice(done) },
    ];
  }
  for await (const text of texts) {
    scanner.text += text;
    yield cut(false);
  }
  yield cut(true);
}

const nameOf = (path: JsonPath): string => path.map((key) => nameOfKey(key ?? '')).join('.');

/**
 * An object's text with one member set, which is added under `keys` if it is not there. `write` gets its text so far.
 * Undefined if that would replace an object, or a value on the way to it.
 */
export function withMember(text: string, keys: string[], write: (old?: string) => string): string | undefined {
  const scanner = new Scanner();
  scanner.text = text;
  const members = [...scanner.values(true)].filter(({ path }) => !path.includes(null));
  const replaced = ({ start, end }: Omit<Value, 'path'>, by: string): string =>
    text.slice(0, start) + by + text.slice(end);
  const named = (some: string[]): Value | undefined =>
    members.find(({ path }) => path.length > 0 === some.length > 0 && nameOf(path) === nameOf(some));
  const own = named(keys);
  if (own) return text[own.start] === '{' ? undefined : replaced(own, write(text.slice(own.start, own.end)));

  const depth = keys.findLastIndex((_, length) => named(keys.slice(0, length)));
  const parent = named(keys.slice(0, depth)) as Value;
  const written = text.slice(parent.start, parent.end);
  const colon = /"\s*(:\s?)/.exec(text)?.[1] ?? ':';
  const member = ([key, ...deeper]: string[]): string =>
    JSON.stringify(key) + colon + (deeper.length ? `{${member(deeper)}}` : write());
  const added = member(keys.slice(depth));
  if (/^(null|\{\s*\})$/.test(written)) return replaced(parent, `{${added}}`);
  if (!written.startsWith('{')) return undefined;
  const end = parent.start + written.slice(0, -1).trimEnd().length;
  const gap = /^\{(\s+)/.exec(written)?.[1] ?? colon.slice(1);
  return replaced({ start: end, end }, `,${gap}${added}`);
}
