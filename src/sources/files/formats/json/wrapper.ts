import { cached } from '../../../../support/collections.js';
import { UserError } from '../../../../support/errors.js';
import { listed } from '../../../../support/wording.js';
import type { ReadOptions } from '../../read-options.js';
import { MOST_COLUMNS, type DataFile } from '../format.js';
import { BrokenJson, walkJson, type JsonPath } from './walk.js';

/** The value of `records` that makes each outermost object a row. */
export const WHOLE_OBJECT = '.';

const USUAL_KEYS = /^(data|items|records|results|rows|value)$/i;

interface JsonList {
  path: JsonPath;
  holds: 'nothing' | 'objects' | 'others';
}

/** The lists in a file's outermost object, however deep in other objects they lie. */
interface Outline {
  lists: JsonList[];
  /** Whether other values follow that object, as in JSON Lines. */
  hasMore: boolean;
  isBroken: boolean;
}

export async function outlineOf(file: DataFile, { encoding }: ReadOptions): Promise<Outline> {
  const lists = new Map<string, JsonList>();
  let current: JsonList | undefined;
  let outermost = 0;
  const chunks = walkJson(file, encoding, {
    onStart(path, kind) {
      if (!path.length) outermost++;
      if (outermost > 1) return;
      const listDepth = path.indexOf(null);
      if (listDepth < 0) {
        const isKept = kind === 'list' && lists.size < MOST_COLUMNS;
        current = isKept
          ? cached(lists, JSON.stringify(path), () => ({ path: [...path], holds: 'nothing' }))
          : undefined;
      } else if (current && listDepth === path.length - 1 && current.holds !== 'objects')
        current.holds = kind === 'object' ? 'objects' : 'others';
    },
  });
  let isBroken = false;
  try {
    for await (const _ of chunks) if (outermost > 1) break;
  } catch (error) {
    if (!(error instanceof BrokenJson)) throw error;
    isBroken = true;
  }
  return { lists: [...lists.values()], hasMore: outermost > 1, isBroken };
}

/** The path of the list that holds the rows; undefined if the object is itself a row. */
export function chooseList({ lists }: Outline, file: DataFile, wanted?: string): JsonPath | undefined {
  const choices = (among: JsonList[]): string => listed(among.map(({ path }) => shownPath(path)));
  if (wanted !== undefined) {
    const list = lists.find(({ path }) => path.join('.') === wanted);
    if (list) return list.path;
    const mend = lists.length ? `Set "records" to one of: ${choices(lists)}.` : 'Check "records".';
    throw new UserError(`${file.name} has no list named "${wanted}". ${mend}`);
  }
  const filled = lists.filter(({ holds }) => holds === 'objects');
  const empty = lists.filter(({ holds }) => holds === 'nothing');
  const isUsual = ({ path }: JsonList): boolean => USUAL_KEYS.test(path.at(-1) ?? '');
  // A list of errors must not stand in for data that came empty.
  const candidates = filled.some(isUsual) ? filled : [...filled, ...empty.filter(isUsual)];
  if (candidates.length < 2) return (candidates[0] ?? empty[0])?.path;
  throw new UserError(
    `${file.name} holds several lists that could be the table: ${choices(candidates)}. ` +
      `Set "records" to the key of one, or to "${WHOLE_OBJECT}" to read the whole object as one row.`,
  );
}

/** Some files use values, such as addresses, as keys. */
export function shownPath(path: JsonPath): string {
  const isName = (key: string): boolean => /^[\p{L}_$@][\p{L}\d_ .:-]{0,40}$/u.test(key) && !/\d{4}/.test(key);
  return `"${path.map((key) => (key && isName(key) ? key : '…')).join('.')}"`;
}
