import { escapeRegex } from '../../sql/regex.js';
import { groupBy, sum } from '../../support/collections.js';
import { percent } from '../../support/wording.js';
import { isPlaceholder } from '../profile/meaning.js';
import { commonest, tallied, totalOf, type Frequencies } from '../profile/profile.js';
import { brokenUnless, type Column, type Draft } from './suggestion.js';

const USUAL_SHARE = 0.04;
const MOST_SHAPES = 4;
/** More values of other shapes than this are a kind of their own, and no slips. */
const MOST_ODD = 0.007;
const FEWEST_VALUES = 100;

const tokensOf = (value: string): string[] => value.match(/\d+|\p{L}+|./gsu) ?? [];
const kindOf = (token: string): string => (/^\d/.test(token) ? '9' : /^\p{L}/u.test(token) ? 'a' : token);

/** For codes and the like: a regular expression for the few shapes that nearly all values have. */
export function patternDraft({ frequencies, profile }: Column, mayFlag: boolean): Draft | undefined {
  const total = totalOf(frequencies);
  const isCode = (value: string): boolean =>
    /\d/.test(value) &&
    !/^[[{].*[\]}]$/.test(value) &&
    value.length <= 40 &&
    !/\p{Ll}{3} | \p{L}\p{Ll}{2}/u.test(value);
  if (total < FEWEST_VALUES || totalOf(frequencies, isCode) < total / 2) return undefined;
  const shapes = [
    ...groupBy(frequencies, ([value]) =>
      isPlaceholder(value) && !profile.isPersonal ? value : tokensOf(value).map(kindOf).join(''),
    ).values(),
  ].map((members) => new Map(members));
  const usual = shapes.filter((shape) => totalOf(shape) >= USUAL_SHARE * total);
  const match = `^(?:${usual.map((shape) => regexOf(shape, profile.isPersonal)).join('|')})$`;
  const regex = new RegExp(match, 'u');
  const odd = totalOf(frequencies, (value) => !regex.test(value)) / total;
  if (!usual.length || usual.length > MOST_SHAPES || odd > (mayFlag ? MOST_ODD : 0)) return undefined;
  const reason = `${odd ? `${percent(100 * (1 - odd))}% of values have` : 'Every value has'} ${usual.length > 1 ? `one of ${usual.length} shapes` : 'the same shape'}.`;
  return {
    label: 'shape',
    rule: { kind: 'pattern', field: profile.name, match: usual.length > 1 ? match : `^${match.slice(4, -2)}$` },
    reason,
    breaks: brokenUnless(profile.name, (text) => regex.test(text)),
  };
}

function regexOf(shape: Frequencies, isPersonal: boolean): string {
  const values = [...shape].map(([value, count]) => ({ tokens: tokensOf(value), count }));
  const total = sum(values.map(({ count }) => count));
  const dominant = (of: (tokens: string[]) => string, share: number): string | undefined => {
    const [top] = commonest(tallied(values.map(({ tokens, count }) => [of(tokens), count])), 1);
    return top && top.count >= share * total - 0.5 ? top.value : undefined;
  };
  const parts = (values[0]?.tokens ?? []).map((token, index) => {
    // Values of one shape have the same number of tokens.
    const at = (tokens: string[]): string => tokens[index] as string;
    if (kindOf(token) === '9') {
      // A width is fixed only where padding shows it, or it is too long for a counter to outgrow.
      const width = Number(dominant((tokens) => String(at(tokens).length), 0.98));
      return width >= 9 || (width > 1 && values.some(({ tokens }) => at(tokens).startsWith('0')))
        ? `\\d{${width}}`
        : '\\d+';
    }
    if (kindOf(token) !== 'a') return escapeRegex(token);
    // A word is fixed if its few other spellings are each too rare to be words of their own.
    const [, second] = commonest(tallied(values.map(({ tokens, count }) => [at(tokens), count])), 2);
    const word = dominant(at, 0.9);
    if (word && !isPersonal && (!second || second.count < total / 100 + 1)) return word;
    return values.every(({ tokens }) => /^[A-Z]+$/.test(at(tokens))) ? '[A-Z]+' : '\\p{L}+';
  });
  return parts.join('');
}

/** Numbers with a unit typed beside them, now one way and now another, cannot be compared or summed. */
export function unitDraft({ frequencies, profile }: Column): Draft | undefined {
  const unitOf = (value: string): string | null =>
    /^[-+]?\d+(?:[.,]\d+)?\s*([\p{L}%°]{1,8}\.?)?$/u.exec(value.trim())?.[0].replace(/^[-+\d.,\s]+/, '') ?? null;
  const units = tallied([...frequencies].map(([value, count]) => [unitOf(value), count]));
  const common = commonest(units).filter(({ count }) => count >= 0.1 * totalOf(frequencies));
  const isOneUnit = new Set(common.filter(({ value }) => value).map(({ value }) => value[0]?.toLowerCase())).size === 1;
  if (totalOf(units) < 0.8 * totalOf(frequencies) || common.length < 2 || !isOneUnit) return undefined;
  return {
    label: 'is_number',
    rule: { kind: 'type', field: profile.name, type: 'number' },
    reason: 'It holds numbers, with a unit that is written in several ways.',
  };
}
