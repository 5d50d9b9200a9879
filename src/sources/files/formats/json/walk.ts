import { Tokenizer, TokenParser, TokenType } from '@streamparser/json';
import { LosslessNumber } from 'lossless-json';
import { UserError } from '../../../../support/errors.js';
import { LONGEST_LINE, type DataFile } from '../format.js';
import { lineTooLong, textOf } from '../text.js';

export const DEEPEST = 100;

/** The way down to a value: a key for each object, and null for each list. */
export type JsonPath = readonly (string | null)[];

interface JsonVisitor {
  /** The depth of the values that `onValue` gets whole. No other is kept in memory. */
  depth?: number;
  onStart?(path: JsonPath, kind: 'object' | 'list' | 'scalar'): void;
  onRepeatedKey?(path: JsonPath): void;
  onValue?(path: JsonPath, value: unknown): void;
}

/** The parser's own messages quote the data. */
export class BrokenJson extends Error {}

class ExactTokenizer extends Tokenizer {
  protected override parseNumber(text: string): number {
    return new LosslessNumber(text) as unknown as number;
  }
}

/** Follows the tokens, to know where each value stands. */
class Cursor {
  readonly path: (string | null)[] = [];
  /** The keys so far of each open object. */
  private readonly keys: (Set<string> | undefined)[] = [];
  private expectsKey = false;

  constructor(private readonly visitor: JsonVisitor) {}

  step(token: TokenType, value: unknown): void {
    if (token === TokenType.LEFT_BRACE) this.open('object');
    else if (token === TokenType.LEFT_BRACKET) this.open('list');
    else if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) this.close();
    else if (token === TokenType.COMMA) this.expectsKey = !!this.keys.at(-1);
    else if (token === TokenType.COLON) this.expectsKey = false;
    else if (this.expectsKey) this.enter(String(value));
    else this.visitor.onStart?.(this.path, 'scalar');
  }

  private open(kind: 'object' | 'list'): void {
    this.visitor.onStart?.(this.path, kind);
    this.expectsKey = kind === 'object';
    this.path.push(null);
    this.keys.push(this.expectsKey ? new Set() : undefined);
  }

  private close(): void {
    this.expectsKey = false;
    this.path.pop();
    this.keys.pop();
  }

  private enter(key: string): void {
    this.path[this.path.length - 1] = key;
    if (this.keys.at(-1)?.has(key)) this.visitor.onRepeatedKey?.(this.path);
    this.keys.at(-1)?.add(key);
  }
}

/** Parses a file of any size, and yields after each chunk so that the caller can take what its visitor has gathered. */
export async function* walkJson(
  file: DataFile,
  encoding: string | undefined,
  visitor: JsonVisitor,
): AsyncGenerator<void> {
  const { depth } = visitor;
  const cursor = new Cursor(visitor);
  const tokenizer = new ExactTokenizer();
  const paths = depth === undefined ? [] : [`$${'.*'.repeat(depth)}`];
  const parser = new TokenParser({ paths, keepStack: false, separator: '' });
  let held = 0;
  tokenizer.onToken = (token) => {
    cursor.step(token.token, token.value);
    if (cursor.path.length > DEEPEST)
      throw new UserError(`${file.name} is nested more than ${DEEPEST} levels deep, which is the limit.`);
    if (cursor.path.length <= (depth ?? DEEPEST)) held = 0;
    parser.write(token);
  };
  parser.onValue = ({ value }) => visitor.onValue?.(cursor.path, value);

  function write(text: string): void {
    try {
      tokenizer.write(text);
    } catch (error) {
      throw error instanceof UserError ? error : new BrokenJson();
    }
  }
  for await (const text of textOf(file, encoding)) {
    if ((held += text.length) > LONGEST_LINE) throw lineTooLong(file);
    write(text);
    yield;
  }
  // A last bare number is not a token until something ends it.
  write('\n');
  if (cursor.path.length) throw new BrokenJson();
  yield;
}
