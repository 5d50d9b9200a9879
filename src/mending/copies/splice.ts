import { textOf } from '../../sources/files/formats/text.js';
import { outOfStep, type Rewrite } from './rewriter.js';

/** A stretch of a file's text. Those that can be changed are numbered, from 1. */
export interface Piece {
  text: string;
  number?: number;
}

/** A change to some pieces that follow each other, both ends included. */
export interface Splice {
  first: number;
  last: number;
  change(text: string): string;
}

/** Each line with its end. */
export async function* linesIn({ file, options }: Rewrite): AsyncGenerator<Piece[]> {
  let [rest, number] = ['', 0];
  for await (const chunk of textOf(file, options.encoding)) {
    // The last may not be whole, or its carriage return may be half a line end.
    const lines = (rest + chunk).match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];
    rest = lines.pop() ?? '';
    yield lines.map((text) => ({ text, number: ++number }));
  }
  if (rest) yield [{ text: rest, number: number + 1 }];
}

/** All of the text, with the splices made. */
export async function* spliced(
  { file }: Rewrite,
  pieces: AsyncIterable<Piece[]>,
  splices: AsyncGenerator<Splice>,
): AsyncGenerator<string> {
  try {
    let next = await splices.next();
    let held = '';
    for await (const batch of pieces) {
      let written = '';
      for (const { text, number = 0 } of batch) {
        if (next.done || number < next.value.first) written += text;
        else if (number < next.value.last) held += text;
        else {
          written += next.value.change(held + text);
          [held, next] = ['', await splices.next()];
        }
      }
      yield written;
    }
    if (!next.done) throw outOfStep(file, 'its end');
  } finally {
    await splices.return(undefined);
  }
}
