import type { Dialect } from '../../sql/dialect.js';
import { and, not, when } from '../../sql/predicate.js';
import { escapeRegex } from '../../sql/regex.js';
import { predicate, sql, type Predicate, type Sql } from '../../sql/sql.js';
import { BLANK, inAnyCase, isEmpty, MARK, orNothing, REST, rewritten, type Grammar, type Taken } from './grammar.js';

// The sources' own functions will not do: PostgreSQL before 16 stops at the first text that is not JSON, DuckDB respells
// numbers, and they differ on a key that comes twice.

/** A key, or a position from 0. One below 0 counts from the end. */
export type Step = string | number;

const DEEPEST = 12;
const S = '[ \\t\\r\\n]*';
const CONTENT = '[^"\\\\]*(?:\\\\.[^"\\\\]*)*';
const NUMBER = '-?(?:0|[1-9]\\d*)(?:\\.\\d+)?(?:[eE][-+]?\\d+)?';

/** Text in which every quote and bracket is closed, but which may hold commas. */
function balanced(depth: number, plain = '[^"\\[\\]{}]*'): string {
  const inner = depth ? `|[\\[{]${balanced(depth - 1)}[\\]}]` : '';
  return `${plain}(?:(?:"${CONTENT}"${inner})${plain})*`;
}

const MEMBERS = balanced(DEEPEST - 1);
const ITEM = balanced(DEEPEST - 1, '[^"\\[\\]{},]*');

const HEX = '[\\dA-Fa-f]';
/** What may follow `\u`. No database holds NUL, or half of a surrogate pair. */
const CODE = `000[1-9A-Fa-f]|00[1-9A-Fa-f]${HEX}|0[1-9A-Fa-f]${HEX}{2}|[1-9A-CEFa-cef]${HEX}{3}|[Dd][0-7]${HEX}{2}|[Dd][89ABab]${HEX}{2}\\\\u[Dd][C-Fc-f]${HEX}{2}`;

const STRING = '"[^"\\\\\\x01-\\x1f]*(?:\\\\.[^"\\\\\\x01-\\x1f]*)*"';
const KEY = `${STRING}${S}:${S}`;
const VALUE = `(?:\\[${S}|\\{${S}${KEY})*(?:${STRING}|${NUMBER}|true|false|null|\\[${S}\\]|\\{${S}\\})${S}(?:[\\]}]${S})*`;

/** It is no lone value, each token may follow the one before it, and each escape means something. */
const WELL_FORMED = [
  `^${S}(?:[\\[{]|null)`,
  `^${S}${VALUE}(?:,${S}(?:${KEY})?${VALUE})*$`,
  `^[^\\\\]*(?:\\\\(?:["\\\\/bfnrt]|u(?:${CODE}))[^\\\\]*)*$`,
];

const ALL_BUT_SIGNS = `(?:"${CONTENT}"|[^"\\[\\]{},:])+`;
const INNERMOST = '\\[,*\\]|\\{(?::(?:,:)*)?\\}';

/** MariaDB's time to replace every match grows with the square of the length. */
const LONGEST_PAIRED = 10_000;

/** Whether each bracket is closed by its own kind, with keys in objects alone. One pattern for that would double with each level. */
function isNested(dialect: Dialect, whole: Sql): Predicate {
  const patterns = [ALL_BUT_SIGNS, ...Array<string>(DEEPEST).fill(INNERMOST)];
  const isPaired = isEmpty(patterns.reduce<Sql>((text, regex) => dialect.replace(text, regex, ''), whole));
  const isClosed = dialect.matches(whole, `^${S}[\\[{]${MEMBERS}[\\]}]${S}$`);
  return predicate`case when ${dialect.length(whole)} > ${LONGEST_PAIRED} then ${isClosed} else ${isPaired} end`;
}

/** Many writers escape what is not ASCII, and some the signs of HTML. */
function spellingsOf(key: string): string {
  return key.replace(/[^\w ]/gu, (character) => {
    const units = character.split('').map((unit) => unit.charCodeAt(0).toString(16).padStart(4, '0'));
    const escaped = units.map((hex) => `\\\\u${inAnyCase(hex)}`).join('');
    const plain = character === '/' ? '\\\\?/' : escapeRegex(JSON.stringify(character).slice(1, -1));
    return `(?:${plain}|${escaped})`;
  });
}

/** From the start of an object or a list to one of its values. */
function leadingTo(step: Step): string {
  if (typeof step === 'string') return `\\{(?:${MEMBERS},)?${S}"${spellingsOf(step)}"${S}:${S}`;
  return `\\[${step < 0 ? `(?:${MEMBERS},)?` : step ? `(?:${ITEM},){${step}}` : ''}${S}`;
}

/** An object or a list comes as its JSON, and a number as it is written. Only a path of one step may count from the end. */
export function jsonAt(dialect: Dialect, whole: Sql, path: Step[]): Taken {
  const [first] = path;
  const dropped = typeof first === 'number' && first < -1 ? -first - 1 : 0;
  const text = dropped
    ? dialect.replace(whole, orNothing(`(${S}\\[${MEMBERS})(?:,${ITEM}){${dropped}}\\]${S}`), '$1]')
    : whole;
  const fromValue = dialect.replace(text, `^${S}${path.map(leadingTo).join('')}`, MARK);
  const scalar = dialect.replace(
    fromValue,
    orNothing(`${MARK}(?:"(${CONTENT})"|(${NUMBER}|true|false))${S}[,\\]}]${REST}`),
    '"$1$2"',
  );
  const nested = rewritten(
    dialect,
    fromValue,
    [orNothing(`${MARK}([\\[{]${REST})`), '$1'],
    [`^([\\[{]${MEMBERS}[\\]}])${REST}$`, '$1'],
  );
  const filled = dialect.replace(dialect.jsonText(scalar), `^${BLANK}+$`, '');
  const fits = and(...WELL_FORMED.map((regex) => dialect.matches(whole, regex)), isNested(dialect, whole));
  return { part: when(fits, sql`coalesce(nullif(${filled}, ''), ${nested})`), isUnfit: not(fits) };
}

const STEP = /(?:^|\.)(?:"([^"]+)"|([^.["\]]+))|\[(\d+)\]/gy;

/** As in `size.width`, `items[0].sku` or `"a.b"`. Undefined if it is no such path. */
export function stepsOf(path: string): Step[] | undefined {
  const text = path.replace(/^\$(?:\.|(?=\[))/, '');
  const steps = [...text.matchAll(STEP)];
  if (!text || steps.map(([step]) => step).join('') !== text) return undefined;
  return steps.map(([, quoted, key, position]) => quoted ?? key ?? Number(position));
}

export const jsonGrammar: Grammar = (dialect, whole, { part }) => jsonAt(dialect, whole, stepsOf(part) ?? []);
