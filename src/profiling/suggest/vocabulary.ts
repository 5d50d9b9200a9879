import { distinct, groupBy, sum } from '../../support/collections.js';
import { plural } from '../../support/wording.js';
import { commonest, type Counted } from '../profile/profile.js';
import { mayBeQuoted } from './personal.js';
import { straysOf, withoutDigits } from './spellings.js';
import { brokenUnless, looksMistyped, type Column, type Draft } from './suggestion.js';

const MOST_ALLOWED = 30;
/** In fewer rows, or with rarer values, a list may be short by chance. */
const FEWEST_ROWS = 100;
const OFTEN = 5;

const MONTH =
  /(^|\P{L})(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)(\P{L}|$)/iu;
const YEAR = /(?<!\d)20\d\d(?!\d)/;

/** Twelve months without a year are all that there are. */
const isOfCalendar = (values: string[]): boolean =>
  values.every((value) => YEAR.test(value)) ||
  (values.every((value) => MONTH.test(value)) && (values.length < 12 || values.some((value) => /\d/.test(value))));

/** A closed list of values. In its place, the stray spellings in an open one, or a guard against new ones. */
export function vocabularyDrafts({ frequencies, profile }: Column, established: Set<string>): Draft[] {
  if (profile.isPersonal || profile.type !== 'text' || profile.isEstimated) return [];
  const values = commonest(frequencies);
  if (!values.every(({ value }) => mayBeQuoted(profile.name, value))) return [];
  const strays = straysOf(values, established);
  const proper = values.filter(({ value }) => !strays.has(value));
  const open = strays.size ? spellingDraft(profile.name, strays) : formsDraft(profile.name, proper);
  return [listDraft(profile.name, proper, strays.size), open && { ...open, standsInFor: 'known' }].filter(
    (one) => !!one,
  );
}

/** A list is closed when even its rarest member has been seen often, so that an unseen one is unlikely. */
function listDraft(field: string, proper: Counted[], strays: number): Draft | undefined {
  const total = sum(proper.map(({ count }) => count));
  const common = proper.filter(({ count }) => count >= Math.max(OFTEN, total / 1000));
  if (total < FEWEST_ROWS || common.length < 2 || common.length > MOST_ALLOWED) return undefined;
  const allowed = common.map(({ value }) => value).sort();
  const rest = proper.slice(common.length);
  const isSlip = ({ value }: Counted): boolean =>
    allowed.some((usual) => looksMistyped(value, usual, 0.5) && withoutDigits(value) !== withoutDigits(usual));
  const isClosed = sum(rest.map(({ count }) => count)) <= total / 50 && rest.every(isSlip);
  // Numbered values, such as versions and terms, go on, and so does the calendar.
  if (
    !isClosed ||
    isOfCalendar(allowed) ||
    allowed.some((value) => value.length > 60) ||
    distinct(allowed.map(withoutDigits)).length < allowed.length / 2
  )
    return undefined;
  const exceptions = strays + rest.length;
  return {
    label: 'known',
    rule: { kind: 'values', field, allowed },
    reason: `It has ${plural(allowed.length, 'value')}, each seen many times${exceptions ? `, and ${plural(exceptions, 'stray one')}` : ''}.`,
    breaks: brokenUnless(field, (text) => allowed.includes(text)),
  };
}

function spellingDraft(field: string, strays: Map<string, string>): Draft | undefined {
  if (strays.size > 200) return undefined;
  const scheme = Object.fromEntries(
    [...groupBy(strays, ([, usual]) => usual)].map(([usual, pairs]) => [usual, pairs.map(([stray]) => stray)]),
  );
  const reason = `${plural(strays.size, 'value looks', 'values look')} like another spelling of a commoner one.`;
  return { label: 'spelling', rule: { kind: 'standard', field, scheme }, reason };
}

/** For values that come again and again, where new ones may come too. */
function formsDraft(field: string, values: Counted[]): Draft | undefined {
  const repeated = values.filter(({ value, count }) => count > 1 && value.length <= 40 && /\p{L}/u.test(value));
  const usual = repeated.slice(0, MOST_ALLOWED);
  const [covered, total] = [usual, values].map((some) => sum(some.map(({ count }) => count))) as [number, number];
  if (covered < Math.max(OFTEN, total / 2)) return undefined;
  const rule = { kind: 'standard', field, forms: usual.map(({ value }) => value).sort() };
  return {
    label: 'spelling',
    rule,
    reason: 'New values may come, but not the usual ones in another spelling.',
    mostFailing: 0,
  };
}
