import { BLANKS, type Dialect } from '../../sql/dialect.js';
import { not } from '../../sql/predicate.js';
import { escapeRegex } from '../../sql/regex.js';
import { sql, type Sql } from '../../sql/sql.js';
import { BLANK, orNothing, type Grammar, type Taken } from './grammar.js';

/** Without a `separator`, a list has the first of these that it holds. */
const USUAL_SEPARATORS = [';', '|', ','];
const QUOTED = '[^"]*(?:""[^"]*)*';
/** As arrays are printed. */
const IN_BRACKETS = `^${BLANK}*[\\[{]([^\\[\\]{}]*)[\\]}]${BLANK}*$`;

const asCodes = (characters: string): string =>
  [...characters].map((character) => `\\u{${character.codePointAt(0)?.toString(16)}}`).join('');

interface Items {
  blanks: string;
  any: string;
  /** With two groups, for a value in quotes and one without. */
  wanted: string;
}

/** Outside quotes, an item has none of the characters in `ends`. */
function itemsUpTo(ends: string): Items {
  const blanks = `[${asCodes([...BLANKS].filter((blank) => !ends.includes(blank)).join(''))}]*`;
  const plain = `[^"${asCodes(ends + BLANKS)}][^${asCodes(ends)}]*`;
  return {
    blanks,
    any: `${blanks}(?:"${QUOTED}"${blanks}|${plain})?`,
    wanted: `${blanks}(?:"(${QUOTED})"${blanks}|(${plain}))?`,
  };
}

/** Each layout has a pattern for all that is written in it, and one that finds the item. */
function taken(dialect: Dialect, whole: Sql, layouts: { all: string; found: string }[]): Taken {
  const fits = dialect.matches(whole, `^(?:${layouts.map(({ all }) => all).join('|')})$`);
  const groups = layouts.map((_, index) => `$${2 * index + 1}$${2 * index + 2}`).join('');
  const item = dialect.replace(whole, orNothing(layouts.map(({ found }) => found).join('|')), groups);
  return { part: sql`replace(${dialect.replace(item, `${BLANK}+$`, '')}, '""', '"')`, isUnfit: not(fits) };
}

/** Items by their position from 1, or from -1 at the end. */
export const listGrammar: Grammar = (dialect, whole, { part, separator }) => {
  const position = Number(part);
  const separators = separator ? [separator] : USUAL_SEPARATORS;
  const layouts = separators.map((own, rank) => {
    const { any, wanted } = itemsUpTo(separators.slice(0, rank + 1).join(''));
    const [before, after] = [`(?:${any}${asCodes(own)})`, `(?:${asCodes(own)}${any})`];
    const exactly = (items: string): string => (Math.abs(position) > 1 ? `${items}{${Math.abs(position) - 1}}` : '');
    // A list of one is read in the last layout alone, or the others would take any text for one.
    const some = rank < separators.length - 1 ? '+' : '*';
    const others = Math.abs(position) > 1 ? '*' : some;
    const found = position > 0 ? exactly(before) + wanted + after + others : before + others + wanted + exactly(after);
    return { all: before + some + any, found };
  });
  return taken(dialect, dialect.replace(whole, IN_BRACKETS, '$1'), layouts.reverse());
};

/** As in `colour=red;size=L`. */
export const pairsGrammar: Grammar = (dialect, whole, { part, separator = ';', equals = '=' }) => {
  const { blanks, any, wanted } = itemsUpTo(separator);
  const [between, sign] = [asCodes(separator), asCodes(equals)];
  const pair = `${blanks}(?:[^${asCodes(BLANKS)}${between}${sign}][^${between}${sign}]*${sign}${any})?`;
  const others = `(?:${pair}${between})*`;
  const found = `${others}${blanks}${escapeRegex(part)}${blanks}${sign}${wanted}(?:${between}${pair})*`;
  return taken(dialect, whole, [{ all: others + pair, found }]);
};
