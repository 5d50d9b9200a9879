import { isAmong, isCode, sqlOf, type Token } from './lexer.js';
import { joinedBy, logicOf, operatorsIn, outermost, splitAt, written, type Logic, type Test } from './logic.js';
import type { Predicate, Sql } from './sql.js';

/** What fails on no value, and gives NULL for NULL. */
const PLAIN_WORDS =
  /^(_[to]|not|in|like|regexp(_like)?|(char_)?length|[lr]?trim|convert|using|collate|utf8mb4\w*|text|date|timestamp(tz)?|is_?finite|dayofyear|at_timezone)$/i;
const PLAIN_SYMBOLS = '( ) , . - = <> != < > <= >= ~ !'.split(' ');
const GUARD_WORDS = 'case when then end is null'.split(' ');
/** What follows an operand, with `?` for each literal. */
const WITH_LITERALS = /^(is not null|(=|<>|!=|[<>]=?|(! )?~|(not )?(like|regexp)) \?|(not )?in \( \?( , \?)* \))$/;

const SPACE: Token = { kind: 'space', text: ' ' };

const isPlain = (token: Token, index: number, code: Token[]): boolean =>
  token.kind === 'symbol'
    ? isAmong(token, ...PLAIN_SYMBOLS) || (token.text === '::' && isAmong(code[index + 1], 'text'))
    : token.kind !== 'word' || PLAIN_WORDS.test(token.text);

const shapeOf = (tokens: Token[]): string =>
  tokens
    .filter(isCode)
    .map(({ kind, text }) => (kind === 'string' || kind === 'number' ? '?' : text.toLowerCase()))
    .join(' ')
    .replace(/(date|timestamp|timestamptz|-) \?/g, '?');

interface Simplifying {
  /** The test for blank text, as tokens. */
  blankTest(text: Sql): Token[];
  /** Has the last word on each test. */
  rewrite(test: Test): Test;
}

/** A condition that keeps the same rows in a WHERE, with less to read. */
export function simplified(logic: Logic, how: Simplifying): Logic {
  if ('tokens' in logic) {
    const open = unguarded(logic);
    return open ? simplified(open, how) : how.rewrite(logic);
  }
  const whole = joinedBy(
    logic.joiner,
    logic.parts.map((part) => simplified(part, how)),
  );
  if ('tokens' in whole || whole.joiner === 'or') return whole;
  const implied = new Set(whole.parts.flatMap((part) => impliedBy(part, how)));
  const known = new Set(whole.parts.map((part) => written(part)));
  const needed = whole.parts.filter((part) => !implied.has(written(part)));
  return joinedBy(
    'and',
    needed.map((part) => given(part, known)),
  );
}

/** An OR without what the AND around it has said already. */
function given(logic: Logic, known: Set<string>): Logic {
  if ('tokens' in logic) return logic;
  const choices = logic.parts.map((choice) => {
    const rest = 'parts' in choice ? choice.parts.filter((part) => !known.has(written(part))) : [];
    return rest.length ? joinedBy('and', rest) : choice;
  });
  return joinedBy(logic.joiner, choices);
}

/** The first WHEN of each CASE can be shortened as a WHERE can: it too takes NULL for false. */
export function withShortGuards(tokens: Token[], shorten: (guard: Token[]) => Token[]): Token[] {
  const start = 3 + tokens.findIndex((token, at) => isAmong(token, 'case') && isAmong(tokens[at + 2], 'when'));
  const then = start > 2 && outermost(tokens.slice(start)).find((token) => isAmong(token, 'then'));
  if (!then) return tokens;
  const end = tokens.indexOf(then);
  const guard = shorten(withShortGuards(tokens.slice(start, end), shorten));
  return [...tokens.slice(0, start), SPACE, ...guard, SPACE, ...withShortGuards(tokens.slice(end), shorten)];
}

/** `case when G then V end = 1` as `G and V = 1`, unless V needs its guard so as not to fail. */
function unguarded({ tokens }: Test): Logic | undefined {
  const [first, next] = outermost(tokens);
  if (!isAmong(first, 'case') || !next) return undefined;
  const at = tokens.indexOf(next);
  const [guarded, rest] = [tokens.slice(0, at), tokens.slice(at)];
  const body = guarded.slice(1, guarded.findLastIndex(isCode));
  const marks = outermost(body).filter((token) => isAmong(token, 'when', 'then', 'else'));
  if (marks.length !== 2 || marks[0] !== body.find(isCode) || !WITH_LITERALS.test(shapeOf(rest))) return undefined;
  const [, guard, value] = splitAt(body, marks) as [Token[], Token[], Token[]];
  const isHarmless = value.filter(isCode).every((...one) => isPlain(...one) || isAmong(one[0], ...GUARD_WORDS));
  if (!isHarmless || operatorsIn(value).length) return undefined;
  return joinedBy('and', [logicOf(guard), { tokens: [...value, SPACE, ...rest] }]);
}

/** The tests for a missing value that need not be made beside this. */
function impliedBy(logic: Logic, how: Simplifying): string[] {
  if ('tokens' in logic) return [...notNullBy(logic), ...notBlankBy(logic, how)];
  const each = logic.parts.map((part) => impliedBy(part, how));
  return each.flat().filter((test) => logic.joiner === 'and' || each.every((tests) => tests.includes(test)));
}

function notNullBy({ tokens }: Test): string[] {
  const code = tokens.filter(isCode);
  if (!code.every(isPlain)) return [];
  // One NULL in a list, or in a row, does not make the whole NULL.
  const isList = (token: Token, index: number): boolean => token.text === '(' && code[index - 1]?.kind !== 'word';
  if (code.some(isList) && code.some(({ text }) => text === ',')) return [];
  const list = code.findIndex((token) => isAmong(token, 'in'));
  return (list < 0 ? code : code.slice(0, list)).flatMap((token, index) =>
    /^_[to]$/.test(token.text) && code[index + 3]?.text !== '.'
      ? `${sqlOf(code.slice(index, index + 3))} is not null`
      : [],
  );
}

function notBlankBy({ tokens }: Test, { blankTest }: Simplifying): Predicate[] {
  const [operator, ...others] = operatorsIn(tokens);
  if (!operator || others.length || !isAmong(operator, '=', 'in')) return [];
  const [value, literals] = splitAt(tokens, [operator]) as [Token[], Token[]];
  const isFilled = ({ kind, text }: Token): boolean =>
    kind === 'string' ? /^'[^\\]*[\p{L}\p{N}]/u.test(text) : kind === 'space' || /^[(),]$/.test(text);
  return literals.every(isFilled) ? [written(logicOf(blankTest(sqlOf(value) as Sql), true))] : [];
}
