import { clauseAround, isCode, nameOf, sqlOf, readingsOf, tokensOf, type Syntax, type Token } from './lexer.js';

/** A `{name}` in a user's SQL. */
export interface Placeholder {
  name: string;
  /** Whether the SQL around it treats it as text, only tests it for equality with another field, or computes with it. */
  use: 'text' | 'equality' | 'computing';
  /** The rest of the condition that it stands in. */
  neighbours: Token[];
}

const TEXT_FUNCTIONS =
  'length|char_length|len|upper|lower|trim|ltrim|rtrim|substr|substring|left|right|replace|concat|concat_ws|lpad|rpad|split_part|starts_with|ends_with|contains|strpos|position|md5|regexp_\\w+|cast|try_cast';
const TEXT_BEFORE = new RegExp(`(\\|\\||\\blike|\\b(${TEXT_FUNCTIONS}) \\(([^()]*,)?|' (=|<>|!=))$`, 'i');
const TEXT_AFTER =
  /^(\|\||::|(! )?~|(not )?(i?like|similar|regexp|rlike|glob)\b|is (not )?null|(=|<>|!=|,|(not )?in \() '(?!\d{4}-\d\d-\d\d))/i;
const EQUALITY = /^[ (]*\{[^{}]+\} (=|<>|!=|is (not )?distinct from) \{[^{}]+\}[ )]*$/i;

const spaced = (tokens: Token[]): string => tokens.map(({ text }) => text).join(' ');

export function placeholdersIn(sql: string, syntax?: Syntax): Placeholder[] {
  const code = tokensOf(sql, syntax).filter(isCode);
  return code.flatMap((token, index): Placeholder[] => {
    if (token.kind !== 'field') return [];
    const { before, after } = clauseAround(code, index);
    const isText = TEXT_BEFORE.test(spaced(before)) || TEXT_AFTER.test(spaced(after));
    const use = isText ? 'text' : EQUALITY.test(spaced([...before, token, ...after])) ? 'equality' : 'computing';
    return [{ name: token.text.slice(1, -1), use, neighbours: [...before, ...after] }];
  });
}

/** Replaces each `{name}`. `position` counts the placeholders from 0. */
export function fillPlaceholders(
  sql: string,
  sqlFor: (name: string, position: number) => string,
  syntax?: Syntax,
): string {
  let position = 0;
  const filled = (token: Token): Token => ({ ...token, text: sqlFor(token.text.slice(1, -1), position++) });
  return sqlOf(tokensOf(sql, syntax).map((token) => (token.kind === 'field' ? filled(token) : token)));
}

/** The names that SQL mentions outside literals, comments and placeholders, in lower case. */
export function wordsIn(sql: string, syntax?: Syntax): Set<string> {
  const names = readingsOf(sql, syntax)
    .flatMap(({ code }) => code)
    .flatMap((token) => (token.kind === 'field' ? [] : (nameOf(token) ?? [])));
  return new Set(names.map((name) => name.toLowerCase()));
}
