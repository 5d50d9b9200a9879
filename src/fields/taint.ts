import { type Syntax, tokensOf, nameOf } from '../sql/lexer.js';

interface Level {
  isQuery: boolean;
  words: string[];
  hasAlias?: boolean;
  hasBrackets?: boolean;
}

/** One entry of a select list: the names that it reads, and those that it may go by. */
interface Item {
  words: string[];
  names: string[];
}

// It is named by its last word or, without an alias, by its function.
const itemOf = ({ words, hasAlias, hasBrackets }: Level): Item => ({
  words,
  names: [...words.slice(-1), ...(hasBrackets && !hasAlias ? words.slice(0, 1) : [])],
});

/**
 * The sensitive names, and the names under which a query passes them on, as `e` in `lower(email) as e`.
 * It errs toward too many: masking a harmless column costs less than showing a personal one.
 */
export function taintedNames(query: string, sensitive: string[], syntax?: Syntax): string[] {
  const items: Item[] = [];
  const levels: Level[] = [{ isQuery: true, words: [] }];
  let isInList = false;
  for (const found of tokensOf(query, syntax)) {
    const level = levels.at(-1) as Level;
    const [token, word] = [found.text, nameOf(found)?.toLowerCase()];
    const keyword = found.kind === 'word' ? word : undefined;
    if (token === '(') levels.push({ isQuery: false, words: [] });
    else if (token === ')' && levels.length > 1) {
      const { isQuery, words } = levels.pop() as Level;
      const parent = levels.at(-1) as Level;
      parent.hasBrackets = true;
      // A subquery in a select list hands its value to the item around it.
      parent.words.push(...words, ...(isQuery ? (items.at(-1)?.words ?? []) : []));
      isInList = true;
    } else if (keyword === 'select') {
      levels[levels.length - 1] = { isQuery: true, words: [] };
      isInList = true;
    } else if (level.isQuery && (token === ',' || keyword === 'from')) {
      if (isInList) items.push(itemOf(level));
      isInList &&= token === ',';
      levels[levels.length - 1] = { isQuery: true, words: [] };
    } else if (keyword === 'as') level.hasAlias = true;
    else if (word) level.words.push(word);
  }

  const tainted = new Set(sensitive);
  for (const name of tainted)
    for (const item of items) if (item.words.includes(name)) item.names.forEach((one) => tainted.add(one));
  return [...tainted];
}
