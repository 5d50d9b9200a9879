import { FORMATS } from '../../fields/formats.js';
import { totalOf, type Frequencies } from './profile.js';

export const isPlaceholder = (value: string): boolean =>
  /^\s*(n\/?a|#n\/a|n\.a\.|null|nil|none|nan|unknown|undefined|missing|empty|\(blank\)|\\N|tbd|-+|\?+)\s*$/i.test(
    value,
  );

/** `+420-210000216` is `*999*999999999`. */
export const characterPattern = (value: string): string =>
  value
    .replace(/[^\p{Nd}\p{L} ]/gu, '*')
    .replace(/\p{Nd}/gu, '9')
    .replace(/\p{Lu}/gu, 'A')
    .replace(/[^\P{L}A]/gu, 'a');

/** The same with each run of a kind written once: `*9*9`. */
export const wordPattern = (value: string): string => characterPattern(value).replace(/(.)\1+/g, '$1');

const whole = (regex: string): RegExp => new RegExp(`^(?:${regex})$`);
const word = (words: string): RegExp => new RegExp(`(^| )(${words})( |$)`);

/** A meaning needs most values to fit it. Where many other things have that form too, the column's name must agree. */
const MEANINGS: { meaning: string; form: RegExp; name?: RegExp; isPersonal?: boolean }[] = [
  { meaning: 'email', form: whole(FORMATS.email), isPersonal: true },
  { meaning: 'url', form: whole(FORMATS.url) },
  { meaning: 'uuid', form: whole(FORMATS.uuid) },
  { meaning: 'ipv4', form: whole(FORMATS.ipv4), isPersonal: true },
  { meaning: 'phone', form: whole(FORMATS.phone), name: /phone|mobile|fax|(^| )(tel|cell|msisdn)/, isPersonal: true },
  { meaning: 'phone', form: /^\+\d[\d ()-]{8,18}$|^\(\d{3}\) ?\d{3}-\d{4}$|^\d{3}-\d{3}-\d{4}$/, isPersonal: true },
  { meaning: 'postcode', form: /^[A-Z\d][A-Z\d -]{2,9}$/i, name: /zip|post ?(al )?code|(^| )(plz|psc)( |$)/ },
  { meaning: 'bank account', form: /^[A-Z]{2}\d\d[A-Z\d ]{11,34}$/, isPersonal: true },
  { meaning: 'personal number', form: /^\d{3}-\d\d-\d{4}$|^(\d{4}[ -]){3}\d{4}$/, isPersonal: true },
  {
    meaning: 'name',
    form: /^\p{Lu}[\p{L}'.-]+( \p{Lu}[\p{L}'.-]*){1,2}$/u,
    name: /^(name|customer|contact|patient|employee|person|author)$/,
    isPersonal: true,
  },
];

const PERSONAL_NAME = word(
  '(first|last|full|given|family|middle|maiden|user|customer|contact|patient|employee|f|l) ?name|surname|e ?mail|phone|fax|address|street|ssn|passport|iban|card ?(number|no)|birth ?(date|day)?|dob|salary|password|secret|token',
);

/** `shipDate` and `ship_date` are both "ship date". */
export const spaced = (name: string): string =>
  name
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .replace(/[^\p{L}]+/gu, ' ')
    .trim()
    .toLowerCase();

/** As `address_id` and `email_verified`, which say something about a personal value and do not hold it. */
const ABOUT_ONE = /^(is|has) | (id|key|fk|sk|type|kind|count|verified|confirmed|opt in|flag|status|at)$/;
/** These are the value itself, though they end like one of those. */
const ITSELF = /(^| )((ssn|passport) id|(secret|api|access|private|license|licence) key)$/;

/** Whether a column of this name is personal in any table. */
export function isPersonalName(name: string): boolean {
  const words = spaced(name);
  return ITSELF.test(words) || (PERSONAL_NAME.test(words) && !ABOUT_ONE.test(words));
}

export function meaningOf(name: string, frequencies: Frequencies): { meaning?: string; isPersonal: boolean } {
  const real: Frequencies = new Map(
    [...frequencies].filter(([value]) => !isPlaceholder(value) && value.length < 500).slice(0, 2000),
  );
  const shareOf = (form: RegExp): number => totalOf(real, (value) => form.test(value)) / totalOf(real);
  const found = MEANINGS.find((one) => (!one.name || one.name.test(spaced(name))) && shareOf(one.form) >= 0.6);
  // Free text is personal as soon as some of it holds addresses.
  return {
    meaning: found?.meaning,
    isPersonal: !!found?.isPersonal || isPersonalName(name) || shareOf(/\w@\w[\w-]*\.\w/) > 0.02,
  };
}
