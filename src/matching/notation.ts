const AMOUNT = /^(?:\p{Sc} ?)?(-?(?:\d+|[1-9]\d{0,2}(?:,\d{3})+))(?:\.(\d+))?(?: ?\p{Sc})?$/u;
const YEAR_FIRST = /^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?$/;
const YEAR_LAST = /^(\d\d?|[a-z]{3,9})(?:st|nd|rd|th)?[-/. ]+(\d\d?|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+(\d{4})$/i;
const MONTHS = 'january february march april may june july august september october november december'.split(' ');

/** A number without what only dresses it, as `$1,200.50` is `1200.5`. */
export function plainNumber(text: string): string[] | undefined {
  const [, whole, decimals = ''] = AMOUNT.exec(text) ?? [];
  if (whole === undefined) return undefined;
  const kept = decimals.slice(0, [...decimals].findLastIndex((digit) => digit !== '0') + 1);
  return [whole.replaceAll(',', '') + (kept && `.${kept}`)];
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

/** Whether the digits of a date with the year first are those of one with the year last, by either custom. */
export function isSameDate(yearFirst: string, yearLast: string): boolean {
  if (yearFirst.length !== 8 || yearLast.length !== 8 || yearFirst[0] !== yearLast[4]) return false;
  const [, year, month, day] = /^(19\d\d|20\d\d)([01]\d)([0-3]\d)$/.exec(yearFirst) ?? [];
  return yearLast === `${day}${month}${year}` || yearLast === `${month}${day}${year}`;
}
