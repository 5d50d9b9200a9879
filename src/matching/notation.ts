const AMOUNT = /^([-−–+]?)(?:\p{Sc} ?)?([-−–]?)(\d+|[1-9]\d{0,2}(?:,\d{3})+|(?=\.))(?:\.(\d+))?(?: ?\p{Sc})?$/u;
/** As books of account write it. Without a currency or decimals, `(312)` may be an area code and `60614-` a postcode. */
const DEBIT = /^(?=.*(?:\p{Sc}|\d[.,]\d))(?:\((.+)\)|(.+)-)$/u;
/** Not a hyphen, as in `B-52` or `555 -1234`. */
const MINUS = /(?<=^|[^\d) ] |[(=:\p{Sc}])[-−–](?=\p{Sc}?\d)/gu;
/** Not a sign that stands for a letter, as in `Ke$ha`. */
const CURRENCY = /\p{Sc}(?= ?[-−–(]?\.?\d)|(?<=\d ?)\p{Sc}/u;
const YEAR_FIRST = /^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?$/;
const YEAR_LAST = /^(\d\d?|[a-z]{3,9})(?:st|nd|rd|th)?[-/. ]+(\d\d?|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+(\d{4})$/i;
/** A phone number starts with a zero, and four pairs may be one too, which cannot be split in another way. */
const IP_ADDRESS = /(?<![\d.+])(?!0|(?:\d\d\.){3}\d\d(?!\d))[12]?\d?\d(?:\.[0-2]?\d?\d){3}(?!\.?\d)/g;
const MONTHS = 'january february march april may june july august september october november december'.split(' ');

/** A number without what only dresses it, as `$1,200.50` is `1200.5`. */
export function plainNumber(text: string): string[] | undefined {
  const [, before, after, whole, decimals = ''] = AMOUNT.exec(text.replace(DEBIT, '-$1$2')) ?? [];
  if (whole === undefined) return undefined;
  const kept = decimals.slice(0, [...decimals].findLastIndex((digit) => digit !== '0') + 1);
  const digits = whole.replaceAll(',', '') || '0';
  const isNegative = /[^+]/.test(`${before}${after}`) && /[1-9]/.test(digits + kept);
  // Plain digits may be a code, whose zeros count when it has a slip.
  if (!isNegative && !kept) return [digits];
  return [(isNegative ? '-' : '') + digits.replace(/^0+(?=\d)/, '') + (kept && `.${kept}`)];
}

/** The sign of the first amount of money in a text. */
export const currencyIn = (text: string): string | undefined => CURRENCY.exec(text)?.[0].normalize('NFKC');

/** The words of a text, in which a number keeps its minus: `-18 °C` is not `18 °C`. */
export function signedWords(text: string, wordsIn: (text: string) => string[]): string[] {
  const marked = text.replace(MINUS, ' minus ');
  if (marked === text) return wordsIn(text);
  return wordsIn(marked)
    .join(' ')
    .replace(/\bminus (?=\d)/g, '-')
    .split(' ');
}

const padded = (parts: string[]): string[] => parts.map((part) => part.padStart(2, '0'));

/** The numbers of a date. The year comes first, unless it is unclear which of the others is the month. */
export function plainDate(text: string): string[] | undefined {
  const parts = (YEAR_FIRST.exec(text) ?? YEAR_LAST.exec(text))?.slice(1);
  if (!parts) return undefined;
  const [name] = parts.filter((part) => /\D/.test(part));
  if (!name) return padded(parts);
  const [day, year] = parts.filter((part) => /\d/.test(part));
  const month = 1 + MONTHS.findIndex((full) => full.startsWith(name.toLowerCase()));
  return month && day && year ? padded([year, `${month}`, day]) : undefined;
}

/** Each as one word, with its groups at full width, since dots and order are passed over: `192.168.1.11` is not `192.168.11.1`. */
export const withFullIpAddresses = (text: string): string =>
  text.replace(IP_ADDRESS, (address) => address.replace(/(\d+)\.?/g, (_, group: string) => group.padStart(3, '0')));

/** Whether the digits of a date are those of one with the year last, by either custom. */
export function isSameDate(date: string, yearLast: string): boolean {
  if (date.length !== 8 || yearLast.length !== 8) return false;
  const year = yearLast.slice(4);
  if (!date.includes(year) || !/^(?:1[5-9]|20)/.test(year)) return false;
  const [first, second] = [yearLast.slice(0, 2), yearLast.slice(2, 4)];
  const isDay = (month: string, day: string): boolean => month <= '12' && day <= '31';
  if (isDay(first, second) && date === year + first + second) return true;
  // With the year last in both, only a day that cannot be a month shows that their customs differ.
  return isDay(second, first) && (date === year + second + first || (first > '12' && date === second + first + year));
}
