import { didYouMean, listed } from '../../support/wording.js';
import { ADDRESS_PARTS, addressGrammar } from './address.js';
import { listGrammar, pairsGrammar } from './delimited.js';
import { EMAIL_PARTS, emailGrammar } from './email.js';
import type { Grammar, PartSpec } from './grammar.js';
import { jsonGrammar, stepsOf } from './json.js';
import { NAME_PARTS, nameGrammar } from './name.js';
import { PHONE_PARTS, phoneGrammar } from './phone.js';

const SETTINGS = ['country', 'separator', 'equals'] as const;

/** A kind of value that has parts. */
interface Whole {
  /** As in "cannot be read as a name". */
  noun: string;
  grammar: Grammar;
  takes?: (typeof SETTINGS)[number][];
  /** What is wrong with asking for this part, if anything. */
  partFault(spec: PartSpec): string | undefined;
}

// A pattern grows with each step and position.
const LAST_POSITION = 50;
const MOST_STEPS = 8;
const LONGEST_PART = 200;

const among =
  (parts: readonly string[]): Whole['partFault'] =>
  ({ part }) =>
    parts.includes(part) ? undefined : didYouMean(part, parts);

function pathFault({ part }: PartSpec): string | undefined {
  const steps = stepsOf(part);
  if (!steps)
    return 'Write a path such as colour, size.width or items[0].sku, with quotes around a key that holds a dot.';
  return steps.length > MOST_STEPS || steps.some((step) => typeof step === 'number' && step > LAST_POSITION)
    ? `A path has ${MOST_STEPS} steps at most, and positions up to ${LAST_POSITION}.`
    : undefined;
}

const positionFault = ({ part }: PartSpec): string | undefined =>
  /^-?[1-9]\d*$/.test(part) && Math.abs(Number(part)) <= LAST_POSITION
    ? undefined
    : `Give a position from 1 to ${LAST_POSITION}, or from -1 for the last.`;

function keyFault({ part, separator = ';', equals = '=' }: PartSpec): string | undefined {
  if (separator === equals) return 'Its "separator" and "equals" must differ.';
  return part.trim() !== part || part.includes(separator) || part.includes(equals)
    ? `A key has no ${separator} or ${equals} in it, and no space around it.`
    : undefined;
}

export const WHOLES = {
  name: { noun: 'a name', grammar: nameGrammar, partFault: among(NAME_PARTS) },
  address: { noun: 'an address', grammar: addressGrammar, partFault: among(ADDRESS_PARTS) },
  email: { noun: 'a mail address', grammar: emailGrammar, partFault: among(EMAIL_PARTS) },
  phone: { noun: 'a phone number', grammar: phoneGrammar, partFault: among(PHONE_PARTS), takes: ['country'] },
  json: { noun: 'JSON', grammar: jsonGrammar, partFault: pathFault },
  pairs: { noun: 'pairs', grammar: pairsGrammar, partFault: keyFault, takes: ['separator', 'equals'] },
  list: { noun: 'a list', grammar: listGrammar, partFault: positionFault, takes: ['separator'] },
} satisfies Record<string, Whole>;

/** A field that is a part of another. */
export interface PartBinding extends PartSpec {
  of: string;
  as: keyof typeof WHOLES;
}

/** What is wrong with those keys of a binding that are about parts, in words that follow its name. */
export function partFaults(binding: Partial<PartBinding>): string[] {
  const { part, of, as } = binding;
  if (part === undefined) {
    const stray = (['of', 'as', ...SETTINGS] as const).find((key) => binding[key] !== undefined);
    return stray ? [`has "${stray}", which goes with "part".`] : [];
  }
  if (!of) return ['needs "of". The field that it is a part of.'];
  if (!as) return [`needs "as". What that field holds: ${listed(Object.keys(WHOLES), Infinity)}.`];
  const { noun, takes = [], partFault }: Whole = WHOLES[as];
  const stray = SETTINGS.find((key) => binding[key] !== undefined && !takes.includes(key));
  if (stray) return [`has "${stray}", which does not apply to ${noun}.`];
  if (!part || part.length > LONGEST_PART || /\p{Cc}|\p{Cs}/u.test(part))
    return [`needs a "part" of 1 to ${LONGEST_PART} characters, on one line.`];
  const fault = partFault({ ...binding, part });
  return fault ? [`cannot be the part "${part}" of ${noun}. ${fault}`] : [];
}
