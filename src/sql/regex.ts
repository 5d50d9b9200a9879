import { RegExpParser, type AST } from '@eslint-community/regexpp';
import { cached } from '../support/collections.js';
import { messageOf, UserError } from '../support/errors.js';

/** The little that differs between engines once classes and flags are spelled out. */
interface RegexFlavour {
  start?: string;
  end: string;
  wordBoundary: string;
  notWordBoundary: string;
}

const WORD = '[0-9A-Za-z_]';
/** For engines whose own `\b` also knows letters outside ASCII. */
export const LOOKAROUND_BOUNDARIES = {
  wordBoundary: `(?:(?<=${WORD})(?!${WORD})|(?<!${WORD})(?=${WORD}))`,
  notWordBoundary: `(?:(?<=${WORD})(?=${WORD})|(?<!${WORD})(?!${WORD}))`,
};

type Range = [from: number, to: number];
type Single = AST.Character | AST.CharacterClass | AST.CharacterSet;

const POSIX_CLASSES: Record<string, string> = {
  alpha: '\\p{L}',
  digit: '0-9',
  alnum: '\\p{L}0-9',
  upper: '\\p{Lu}',
  lower: '\\p{Ll}',
  space: '\\s',
  blank: ' \\t',
  punct: '!-\\/:-@\\[-`{-~',
  xdigit: '0-9A-Fa-f',
};
const LAST_CODE_POINT = 0x10ffff;
const spelledOut = new Map<string, string>();

/**
 * Rewrites a regular expression so that every source gives the same answer. Engines disagree on `\d`, `\w`, `.`,
 * `$` and letter case, so each of those becomes an explicit class.
 */
export function portableRegex(regex: string, flavour: RegexFlavour, keepGroups = false): string {
  const ignoreCase = regex.startsWith('(?i)');
  const choice = ({ alternatives }: { alternatives: AST.Alternative[] }): string =>
    alternatives.map(({ elements }) => elements.map(element).join('')).join('|');

  function element(node: AST.Element): string {
    switch (node.type) {
      case 'CapturingGroup':
        return `(${keepGroups ? '' : '?:'}${choice(node)})`;
      case 'Group':
        if (node.modifiers) throw new UserError('only (?i), at the very start, is supported as a flag');
        return `(?:${choice(node)})`;
      case 'Quantifier':
        return element(node.element) + node.raw.slice(node.element.raw.length, node.greedy ? undefined : -1);
      case 'Assertion':
        if (node.kind === 'start') return flavour.start ?? '^';
        if (node.kind === 'end') return flavour.end;
        if (node.kind === 'word') return node.negate ? flavour.notWordBoundary : flavour.wordBoundary;
        throw new UserError('lookahead and lookbehind are not supported; use a second rule, with notMatch if need be');
      case 'Backreference':
      case 'ExpressionCharacterClass':
        throw new UserError(`${node.raw} is not supported; use an expression rule`);
      default:
        return cached(spelledOut, `${ignoreCase}${node.raw}`, () => single(node, ignoreCase));
    }
  }
  return choice(parse(ignoreCase ? regex.slice(4) : regex));
}

/** What is wrong with a user's regular expression, if anything. */
export function regexFault(regex: string): string | undefined {
  try {
    portableRegex(regex, { end: '', wordBoundary: '', notWordBoundary: '' });
    return undefined;
  } catch (error) {
    return `is not a usable regular expression: ${messageOf(error).replace(/^Invalid regular expression: .*: /s, '')}.`;
  }
}

/** True only if every match has a character that is not white space. */
export function needsVisibleCharacter(regex: string): boolean {
  const isVisible = (code: number): boolean => code > 0x20 && code < 0x7f;
  const inEach = ({ alternatives }: { alternatives: AST.Alternative[] }): boolean =>
    alternatives.every(({ elements }) => elements.some(isNeeded));
  function isNeeded(node: AST.Node): boolean {
    switch (node.type) {
      case 'Character':
        return isVisible(node.value);
      case 'CharacterClassRange':
        return isVisible(node.min.value) && isVisible(node.max.value);
      case 'CharacterSet':
        return (node.kind === 'digit' || node.kind === 'word') && !node.negate;
      case 'CharacterClass':
        return !node.negate && node.elements.every(isNeeded);
      case 'Quantifier':
        return node.min > 0 && isNeeded(node.element);
      default:
        return (node.type === 'Group' || node.type === 'CapturingGroup') && inEach(node);
    }
  }
  return inEach(parse(regex.replace(/^\(\?i\)/, '')));
}

export function escapeRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

function parse(regex: string): AST.Pattern {
  const strict = regex
    .replace(/\[:(\w+):\]/g, (whole, name: string) => POSIX_CLASSES[name] ?? whole)
    // Other engines let any punctuation be escaped, as in `\-` or `\@`.
    .replace(/\\([^A-Za-z0-9])/gu, (_, character: string) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
  return new RegExpParser().parsePattern(strict, 0, strict.length, { unicode: true });
}

function single(node: Single, ignoreCase: boolean): string {
  if (node.type === 'Character' && !ignoreCase) return literal(node.value);
  if (node.type === 'CharacterSet' && node.kind === 'any') return '[^\n]';
  const negate = node.type !== 'Character' && node.negate;
  const positive = !negate
    ? node.raw
    : node.raw.replace(/^\[\^|^\\[A-Z]/, (start) => (start === '[^' ? '[' : start.toLowerCase()));
  const ranges = rangesOf(positive.replace(/^\[\^/, '[\\^'), ignoreCase);
  const body = ranges.map(([from, to]) => (from === to ? literal(from) : `${literal(from)}-${literal(to)}`)).join('');
  if (!body) throw new UserError(`${node.raw} is an empty class`);
  // Some engines read [: and [= as the start of a named class.
  return `[${negate ? '^' : ''}${body.replace(/^[:=]/, '\\$&')}]`;
}

/** Asks JavaScript's own engine which characters a class holds. */
function rangesOf(characterClass: string, ignoreCase: boolean): Range[] {
  const isAscii = !ignoreCase && /^(?:[ -[\]-~]|\\[dwtrn]|\\u\{[2-7][\da-f]\})*$/.test(characterClass);
  const mayBeAstral = /\\[pPSDW]|[\ud800-\udbff]|\\u\{\w{5}|\\ud[89ab]/.test(characterClass);
  const runs = characters(isAscii ? 0x7f : mayBeAstral ? LAST_CODE_POINT : 0xffff).matchAll(
    new RegExp(`${characterClass}+`, ignoreCase ? 'giu' : 'gu'),
  );
  return [...runs].map(([run]) => {
    const ends = [...run.slice(0, 2), ...run.slice(-2)];
    return [ends[0], ends.at(-1)].map((character) => character?.codePointAt(0)) as Range;
  });
}

const alphabets = new Map<number, string>();

/** Every character up to a code point, in order, less NUL and the surrogates, which no database holds. */
function characters(last: number): string {
  return cached(alphabets, last, () => {
    const units = new Uint16Array(2 * last);
    let length = 0;
    for (let code = 1; code <= last; code++) {
      if (code > 0xffff) {
        units[length++] = 0xd7c0 + (code >> 10);
        units[length++] = 0xdc00 + (code & 0x3ff);
      } else if (code < 0xd800 || code > 0xdfff) units[length++] = code;
    }
    return Buffer.from(units.buffer, 0, 2 * length).toString('utf16le');
  });
}

function literal(code: number): string {
  return String.fromCodePoint(code).replace(/[\\^$.*+?()[\]{}|&-]/, '\\$&');
}
