import { readFile, stat } from 'node:fs/promises';
import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
  type Document,
  type Node,
  type YAMLError,
} from 'yaml';
import type { Path } from '../../options/read.js';
import { codeOf, messageOf } from '../../support/errors.js';

const LARGEST_FILE = 4 * 1024 * 1024;
const MOST_VALUES = 1_000_000;
const DEEPEST = 50;

export interface YamlFile {
  path: string;
  data: unknown;
  faults: { line: number; message: string }[];
  /** The line of the deepest part of the path that is in the file. */
  lineOf(path: Path): number;
}

const MENDS: Partial<Record<YAMLError['code'], string>> = {
  BAD_DQ_ESCAPE: "In double quotes a backslash starts an escape. Use single quotes: '^\\d+$'.",
  DUPLICATE_KEY: 'A key may stand only once in a map.',
  TAB_AS_INDENT: 'Indent with spaces.',
};

export async function readYamlFile(path: string): Promise<YamlFile> {
  const failed = (message: string): YamlFile => ({ path, data: {}, faults: [{ line: 1, message }], lineOf: () => 1 });
  try {
    if ((await stat(path)).size > LARGEST_FILE)
      return failed(`The file is larger than ${LARGEST_FILE >> 20} MB. Split it with "include".`);
    return parseYaml(path, new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path)));
  } catch (error) {
    if (codeOf(error) === 'ENOENT')
      return failed('There is no such file. Write one with "assay init", or name yours with --config.');
    return failed(
      codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA'
        ? 'The file is not UTF-8. Save it as UTF-8.'
        : messageOf(error),
    );
  }
}

function parseYaml(path: string, text: string): YamlFile {
  const lineCounter = new LineCounter();
  // The library's own test for repeated keys takes quadratic time.
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true, uniqueKeys: false });
  const lineAt = (offset = 0): number => Math.max(1, lineCounter.linePos(offset).line);
  const faults = document.errors.map(({ code, message, pos }) => ({
    line: lineAt(pos[0]),
    message: `${messageOf(message.replace(/: ".*/s, ''))}. ${MENDS[code] ?? 'Check the indentation, and quote values that hold { } [ ] : or #.'}`,
  }));
  const file: YamlFile = { path, data: {}, faults, lineOf: (target) => lineAt(offsetOf(document, target)) };
  if (faults.length) return file;

  const fault = (message: string, offset?: number): number => faults.push({ line: lineAt(offset), message });
  visit(document, {
    // A number keeps its spelling where JavaScript's would differ: 007, 1.10, 9007199254740993.
    Scalar(_, node) {
      if (typeof node.value === 'number' && node.source && String(node.value) !== node.source) node.value = node.source;
    },
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const { key } of items) {
        if (!isScalar(key)) continue;
        if (seen.has(key.value)) fault(`"${String(key.value)}" stands twice. ${MENDS.DUPLICATE_KEY}`, key.range?.[0]);
        seen.add(key.value);
      }
    },
  });
  if (expandedSize(document) > MOST_VALUES) {
    fault(`With its aliases expanded, the file has over a million values or ${DEEPEST} levels, which is the limit.`);
    return file;
  }
  return { ...file, data: document.toJS({ maxAliasCount: -1 }) ?? {} };
}

/** Counts what the aliases would unfold to, without unfolding them. */
function expandedSize(document: Document): number {
  const anchors = new Map<string, number>();
  function sizeOf(node: unknown, depth: number): number {
    if (depth > DEEPEST) return Infinity;
    if (isAlias(node)) return anchors.get(node.source) ?? 1;
    const { anchor } = (node ?? {}) as { anchor?: string };
    // An alias inside its own anchor would never end.
    if (anchor) anchors.set(anchor, Infinity);
    const children = isMap(node) ? node.items.flatMap(({ key, value }) => [key, value]) : isSeq(node) ? node.items : [];
    const size = children.reduce<number>((total, child) => total + sizeOf(child, depth + 1), 1);
    if (anchor) anchors.set(anchor, size);
    return size;
  }
  return sizeOf(document.contents, 0);
}

function offsetOf(document: Document, path: Path): number | undefined {
  let node: unknown = document.contents;
  let offset: number | undefined;
  for (const step of path) {
    const pair = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && String(key.value) === String(step))
      : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const place = (pair?.key ?? node) as Node | undefined;
    if (!place) break;
    offset = place.range?.[0];
  }
  return offset;
}
