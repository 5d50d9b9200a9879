import { type Syntax, type Token, isAmong, nameOf, readingsOf, textOf } from '../sql/lexer.js';

/** One pair of brackets, or the whole query. */
interface Level {
  isQuery: boolean;
  isInList: boolean;
  /** The names in the entry of the select list that is being read. */
  words: string[];
  /** Those of them that may name it, though they are not the last. */
  aliases?: string[];
  /** Of a struct, whose keys become columns when it is unpacked: how many items came before it. */
  itemsBefore?: number;
  hasAlias?: boolean;
  hasBrackets?: boolean;
  lastCall?: string;
}

/** One entry of a select list: the names that it reads, and those that it may go by. */
interface Item {
  words: string[];
  names: string[];
}

/** Stands for `table.*` among the names that an entry reads. */
export const WHOLE_ROW = '.*';

/** Words that may end a select list, though some also have other uses in it. */
const AFTER_LIST = ['union', 'except', 'intersect', 'where', 'group', 'having', 'order', 'limit', 'offset', 'fetch'];

/** MySQL, SQLite and SQL Server take a literal for an alias, with `as` or without, and SQLite for a column after a dot. */
function literalNameAt(tokens: Token[], index: number): string | undefined {
  const [before, token, next] = [tokens[index - 1], tokens[index], tokens[index + 1]];
  if (token?.kind !== 'string') return undefined;
  const followsValue =
    before && (before.kind !== 'symbol' || isAmong(before, ')', ']', '}')) && !isAmong(before, 'select');
  const isLast = !next || isAmong(next, ',', 'from', ...AFTER_LIST);
  const isPrefix = isAmong(before, 'select', 'distinct', ',', '{') && isAmong(next, ':');
  return isAmong(before, 'as', '.') || isPrefix || (followsValue && isLast) ? textOf(token) : undefined;
}

/** DuckDB takes an alias before a colon. To some servers behind ODBC, that is a path into a column. */
function itemsOf(tokens: Token[], hasPrefixAliases: boolean): Item[] {
  const items: Item[] = [];
  const levels: Level[] = [{ isQuery: true, isInList: false, words: [] }];
  function endItem(level: Level, isInList: boolean): void {
    const { words, aliases = [], hasAlias, hasBrackets, lastCall, itemsBefore } = level;
    // It is named by its last word or, without an alias, by its function. An entry of a struct has only its key.
    const calls = hasAlias ? [] : [hasBrackets ? words[0] : undefined, lastCall].flatMap((name) => name ?? []);
    const names = itemsBefore === undefined ? [...aliases, ...words.slice(-1), ...calls] : aliases;
    if (level.isInList) items.push({ words, names });
    Object.assign(level, {
      isQuery: true,
      isInList,
      words: [],
      aliases: [],
      hasAlias: false,
      hasBrackets: false,
      lastCall: undefined,
    });
  }

  for (const [index, token] of tokens.entries()) {
    const level = levels.at(-1) as Level;
    const [{ text }, word] = [token, (nameOf(token) ?? literalNameAt(tokens, index))?.toLowerCase()];
    const keyword = token.kind === 'word' ? word : undefined;
    const followsAlias = hasPrefixAliases && text === ':' && level.words.length === 1;
    if (followsAlias || isAmong(token, ...AFTER_LIST)) (level.aliases ??= []).push(...level.words.slice(-1));
    if (isAmong(token, '(', '[', '{')) {
      const before = tokens[index - 1];
      const isStruct = text === '{' ? hasPrefixAliases && !isAmong(before, 'map') : isAmong(before, 'struct_pack');
      if (before?.kind === 'word' && (text === '(' || isAmong(before, 'array'))) level.lastCall = level.words.at(-1);
      levels.push({
        isQuery: isStruct,
        isInList: isStruct,
        words: [],
        itemsBefore: isStruct ? items.length : undefined,
      });
    } else if (isAmong(token, ')', ']', '}') && levels.length > 1) {
      const parent = levels.at(-2) as Level;
      const { words, isQuery, itemsBefore = -1 } = levels.pop() as Level;
      if (isQuery) endItem(level, false);
      // A subquery in a select list hands its value to the item around it. A count gives no value away.
      if (text !== ')' || parent.words.at(-1) !== 'count')
        parent.words.push(...words, ...(isQuery ? items.slice(itemsBefore).flatMap((item) => item.words) : []));
      parent.hasBrackets ||= text === ')';
    } else if (keyword === 'select') endItem(level, true);
    else if (keyword === 'from' && tokens[index - 1]?.text.toLowerCase() === 'distinct') continue;
    else if (level.isQuery && (text === ',' || keyword === 'from')) endItem(level, level.isInList && text === ',');
    else if (keyword === 'as') level.hasAlias = true;
    else if (word) level.words.push(word);
    else if (text.endsWith('*') && `${tokens[index - 1]?.text}${text}`.endsWith(WHOLE_ROW)) level.words.push(WHOLE_ROW);
  }
  endItem(levels[0] as Level, false);
  return items;
}

/**
 * The sensitive names, and the names under which a query passes them on, as `e` in `lower(email) as e`.
 * It errs toward too many: masking a harmless column costs less than showing a personal one.
 */
export function taintedNames(query: string, sensitive: string[], syntax?: Syntax): string[] {
  const items = readingsOf(query, syntax).flatMap(({ code }) => itemsOf(code, !syntax?.isUnknown));
  const tainted = new Set(sensitive);
  for (const name of tainted)
    for (const item of items) if (item.words.includes(name)) item.names.forEach((one) => tainted.add(one));
  return [...tainted];
}
