import { basename } from 'node:path';
import { parse } from 'lossless-json';
import { UserError } from '../../../../support/errors.js';
import type { ReadOptions } from '../../read-options.js';
import type { DataFile } from '../format.js';
import { extensionOf } from '../formats.js';
import { isComment, isFence } from '../grid/cells.js';
import type { LineTally } from '../lines.js';
import { linesOf, textOf } from '../text.js';
import { BrokenJson, walkJson, type JsonPath } from './walk.js';
import { chooseList, outlineOf, shownPath, WHOLE_OBJECT } from './wrapper.js';

/** A value of the file that should be a row. */
export interface Item {
  place: string;
  value?: unknown;
  fault?: string;
}

const REPEATED_KEY = 'has the same key twice';

/** Enters in the tally whatever is not an item. Outside JSON Lines, each item counts as one line. */
export async function itemsOf(file: DataFile, options: ReadOptions, tally: LineTally): Promise<AsyncIterable<Item>> {
  const home = await homeOf(file, options);
  return home ? streamed(file, options.encoding, home, tally) : byLine(file, options.encoding, tally);
}

/** The path of each item. Undefined if each is a line. */
export async function homeOf(file: DataFile, options: ReadOptions): Promise<JsonPath | undefined> {
  let head = '';
  for await (const text of textOf(file, options.encoding)) if ((head += text).trim()) break;
  // The extension says little: every form is saved as .json.
  if (/^\s*\[/.test(head)) return [null];
  const list = /^\s*\{/.test(head) ? await wrappedList(file, options) : undefined;
  if (list) return [...list, null];
  return /^\s*\{\s*[\r\n]/.test(head) ? [] : undefined;
}

/** Where the rows are, if the file is one object around a list of them. */
async function wrappedList(file: DataFile, options: ReadOptions): Promise<JsonPath | undefined> {
  const { records, encoding } = options;
  // JSON Lines may have a single line, and Spark names its parts .json.
  const isJsonLines = extensionOf(file.name) !== 'json' || /^part-\d/.test(basename(file.name));
  if (records === WHOLE_OBJECT || (records === undefined && isJsonLines)) return undefined;
  const outline = await outlineOf(file, options);
  const hasOtherRows = outline.hasMore || (outline.isBroken && (await hasSeveralLines(file, encoding)));
  return hasOtherRows && records === undefined ? undefined : chooseList(outline, file, records);
}

async function hasSeveralLines(file: DataFile, encoding?: string): Promise<boolean> {
  let filled = 0;
  for await (const line of linesOf(file, encoding)) if (line.trim() && ++filled > 1) return true;
  return false;
}

async function* byLine(file: DataFile, encoding: string | undefined, tally: LineTally): AsyncGenerator<Item> {
  for await (const text of linesOf(file, encoding)) {
    const line = ++tally.census.lines;
    const span = { line, lastLine: line };
    if (!text.trim()) tally.census.blank++;
    else if (isFence([text])) tally.passOver(span, 'code fence');
    else if (isComment([text]) && !text.includes('{')) tally.passOver(span, 'comment');
    else yield parsed(`line ${line}`, text);
  }
}

function parsed(place: string, line: string): Item {
  // Python writes these although JSON has no such numbers. As text, they fail a rule and not the whole row.
  const text = /NaN|Infinity/.test(line)
    ? line.replace(/"(?:[^"\\]|\\.)*"|(NaN|-?Infinity)/g, (token, bare?: string) => (bare ? `"${bare}"` : token))
    : line;
  const item: Item = { place };
  try {
    item.value = parse(text, null, { onDuplicateKey: () => void (item.fault = REPEATED_KEY) });
  } catch {
    item.fault = 'is not valid JSON';
  }
  return item;
}

/** The values at `home`, which ends in null for the members of a list. */
async function* streamed(
  file: DataFile,
  encoding: string | undefined,
  home: JsonPath,
  tally: LineTally,
): AsyncGenerator<Item> {
  const ready: Item[] = [];
  let count = 0;
  let fault: string | undefined;
  const sharedDepth = (path: JsonPath): number => {
    const fork = home.findIndex((step, depth) => step !== path[depth] || depth >= path.length);
    return fork < 0 ? home.length : fork;
  };

  /** Whether the outermost value that is being read has yet to show its list. */
  let lacksList = false;
  function endOutermost(): void {
    if (!lacksList) return;
    tally.census.lines++;
    tally.malformed.add(`a value after item ${count} does not hold the list of rows`, 1);
  }

  const listDepth = home.length - 1;
  const chunks = walkJson(file, encoding, {
    depth: home.length,
    onStart(path, kind) {
      if (path.length > listDepth) return;
      if (!path.length) {
        endOutermost();
        lacksList = true;
      }
      const shared = sharedDepth(path);
      if (shared === listDepth && kind === 'list') lacksList = false;
      if (shared === path.length - 1 && path[shared] !== null) {
        tally.census.lines++;
        tally.passedOver.add(`key ${shownPath(path)} (beside the rows in ${shownPath(home.slice(0, -1))})`, 1);
      }
    },
    onRepeatedKey(path) {
      if (sharedDepth(path) === home.length) fault = REPEATED_KEY;
    },
    onValue(path, value) {
      if (sharedDepth(path) < home.length) return;
      tally.census.lines++;
      ready.push({ place: `item ${++count}`, value, fault });
      fault = undefined;
    },
  });
  try {
    for await (const _ of chunks) yield* ready.splice(0);
    endOutermost();
  } catch (error) {
    if (!(error instanceof BrokenJson)) throw error;
    throw new UserError(`${file.name} is not valid JSON: it breaks off, or has a fault, in item ${count + 1}.`);
  }
}
