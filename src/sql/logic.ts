import { isAmong, isCode, sqlOf, tokensOf, type Token } from './lexer.js';
import type { Predicate } from './sql.js';

/** A condition as ANDs and ORs of tests. NOT is found only within a test, so NULL and false come to the same. */
export type Logic = Test | { joiner: Joiner; parts: Logic[] };
export type Test = { tokens: Token[] };
type Joiner = 'and' | 'or';

/** What makes brackets a list or a query, binds more loosely than AND in some source, or shows a CASE to be misread. */
const UNSPLITTABLE = 'select with table values , ; xor || & ! : when then else end'.split(' ');
const COMPARING_WORDS = 'is not in like ilike regexp rlike similar between any all some sounds member'.split(' ');
const OPERAND_SYMBOLS = '( [ . :: + - *'.split(' ');
const OPPOSITES: Record<string, string> = {
  '=': '<>',
  '<>': '=',
  '!=': '=',
  '~': '!~',
  in: 'not in',
  like: 'not like',
  regexp: 'not regexp',
};

/** The code that is outside all brackets and CASEs, with the token that opens each. */
export function outermost(tokens: Token[]): Token[] {
  const closers: string[] = [];
  return tokens.filter(isCode).filter((token, index, code) => {
    if (code[index - 1]?.text === '.') return false;
    const isOutside = !closers.length;
    if (isAmong(token, ...closers.slice(-1))) closers.pop();
    else if (isAmong(token, '(', '[', 'case')) closers.push({ '(': ')', '[': ']' }[token.text] ?? 'end');
    return isOutside;
  });
}

/** Those of the outermost tokens that make a test of operands. */
export const operatorsIn = (tokens: Token[]): Token[] =>
  outermost(tokens).filter((token) =>
    token.kind === 'symbol' ? !isAmong(token, ...OPERAND_SYMBOLS) : isAmong(token, ...COMPARING_WORDS),
  );

const trimmed = (tokens: Token[]): Token[] => tokens.slice(tokens.findIndex(isCode), tokens.findLastIndex(isCode) + 1);
const inBrackets = (tokens: Token[]): Token[] => [...tokensOf('('), ...tokens, ...tokensOf(')')];

export function splitAt(tokens: Token[], marks: Token[]): Token[][] {
  const ends = [...marks.map((mark) => tokens.indexOf(mark)), tokens.length];
  return ends.map((end, index) => trimmed(tokens.slice((ends[index - 1] ?? -1) + 1, end)));
}

function joinersIn(outer: Token[], joiner: Joiner): Token[] {
  const words = outer.filter((token) => isAmong(token, joiner, 'between'));
  const isOfBetween = (index: number): boolean => joiner === 'and' && isAmong(words[index - 1], 'between');
  return words.filter((token, index) => isAmong(token, joiner) && !isOfBetween(index));
}

export function logicOf(all: Token[], isNegated = false): Logic {
  const tokens = trimmed(all);
  const outer = outermost(tokens);
  const test = (whole: Token[]): Test => ({ tokens: isNegated ? negated(whole) : whole });
  const isOfNotMatch = (index: number): boolean => outer[index]?.text === '!' && outer[index + 1]?.text === '~';
  if (outer.some((token, index) => isAmong(token, ...UNSPLITTABLE) && !isOfNotMatch(index)))
    return test(inBrackets(tokens));
  for (const joiner of ['or', 'and'] as const) {
    const marks = joinersIn(outer, joiner);
    if (!marks.length) continue;
    const parts = splitAt(tokens, marks).map((part) => logicOf(part, isNegated));
    return joinedBy(isNegated ? (joiner === 'or' ? 'and' : 'or') : joiner, parts);
  }
  if (isAmong(tokens[0], 'not')) return logicOf(tokens.slice(1), !isNegated);
  return outer.length === 1 && isAmong(tokens[0], '(') ? logicOf(tokens.slice(1, -1), isNegated) : test(tokens);
}

/** `<` has no opposite, since some sources find NaN neither below nor above anything. */
function negated(tokens: Token[]): Token[] {
  const operators = operatorsIn(tokens);
  const [first] = operators;
  if (!first) return [...tokensOf('not '), ...tokens];
  const at = tokens.indexOf(first);
  const [before, after] = [tokens.slice(0, at), tokens.slice(at + 1)];
  const nullTest = isAmong(first, 'is') && /^\s+(not\s+)?null$/i.exec(sqlOf(after));
  // A row of which only some parts are null is neither null nor not null.
  if (nullTest && /^\s*(row\s*)?\(.*,/is.test(sqlOf(before))) return [...tokensOf('not '), ...inBrackets(tokens)];
  if (nullTest) return [...before, ...tokensOf(nullTest[1] ? 'is null' : 'is not null')];
  const opposite = at > 0 && operators.length === 1 && OPPOSITES[first.text.toLowerCase()];
  return opposite && isAmong(after[0], ' ')
    ? [...before, ...tokensOf(opposite), ...after]
    : [...tokensOf('not '), ...inBrackets(tokens)];
}

/** Without repeats, and without brackets around its own kind. */
export function joinedBy(joiner: Joiner, all: Logic[]): Logic {
  const flat = all.flatMap((part) => ('parts' in part && part.joiner === joiner ? part.parts : part));
  const parts = [...new Map(flat.map((part) => [written(part), part])).values()];
  return parts.length === 1 ? (parts[0] as Logic) : { joiner, parts };
}

/** `gap` comes before each of the outermost joiners. */
export function written(logic: Logic, gap = ' '): Predicate {
  if ('tokens' in logic) return sqlOf(logic.tokens) as Predicate;
  const parts = logic.parts.map((part) => ('parts' in part ? `(${written(part)})` : written(part)));
  return parts.join(`${gap}${logic.joiner} `) as Predicate;
}
