import { DateTime } from 'luxon';
import { isIsoTime } from '../fields/field-sql.js';
import { Text } from '../options/decorators.js';
import { cached } from '../support/collections.js';
import { UserError } from '../support/errors.js';
import { DAY } from '../support/time.js';

/** The name of the holiday on a day, if it is one. */
export type HolidayOn = (day: DateTime) => string | undefined;

const COUNTRY = /^[a-z]{2}(-\w+)?$/i;
const isDate = (text: string): boolean => text.length === 10 && isIsoTime(text);

export const HolidayCountry = (help: string): PropertyDecorator =>
  Text(help, { check: (code) => (COUNTRY.test(code) ? undefined : 'must be a country code, such as CZ or US-CA.') });

export const HolidayList = (help: string): PropertyDecorator =>
  Text(help, {
    list: true,
    check: (text) =>
      COUNTRY.test(text) || isDate(text)
        ? undefined
        : `has "${text}", which is neither a country code, such as CZ or US-CA, nor a date, such as 2027-12-24.`,
  });

/** Takes country codes and dates, in any mixture. */
export async function holidaysOf(entries: string | string[] = []): Promise<HolidayOn> {
  const all = [entries].flat();
  const dates = new Set(all.filter(isDate));
  const countries = await Promise.all(all.filter((entry) => !dates.has(entry)).map(publicHolidays));
  return (day) =>
    countries.map((holidayOn) => holidayOn(day)).find(Boolean) ??
    (dates.has(String(day.toISODate())) ? 'a listed holiday' : undefined);
}

async function publicHolidays(code: string): Promise<HolidayOn> {
  const { default: Holidays } = await import('date-holidays');
  const [country = '', region] = code.toUpperCase().split('-');
  const calendar = new Holidays({ country, state: region }, { languages: ['en'], types: ['public'] });
  const isKnown =
    Object.hasOwn(calendar.getCountries(), country) &&
    (!region || Object.keys(calendar.getStates(country) ?? {}).some((state) => state.toUpperCase() === region));
  if (!isKnown) throw new UserError(`No holidays are known for "${code}". Use a country code, such as CZ or US-CA.`);
  // Some last for several days, and may reach into the next year.
  const daysOf = (year: number): [string, string][] =>
    calendar.getHolidays(year).flatMap(({ date, start, end, name }) => {
      const first = DateTime.fromISO(date.slice(0, 10), { zone: 'utc' });
      const length = Math.max(1, Math.round((+end - +start) / DAY));
      return Array.from({ length }, (_, days): [string, string] => [String(first.plus({ days }).toISODate()), name]);
    });
  const years = new Map<number, Map<string, string>>();
  return (day) =>
    cached(years, day.year, () => new Map([day.year - 1, day.year].flatMap(daysOf))).get(String(day.toISODate()));
}

/** Node has moved this from a property to a method. */
type ZonedLocale = Intl.Locale & { timeZones?: string[]; getTimeZones?(): string[] };

/** The country that a time zone lies in, if its holidays are known. */
export async function countryOf(zone: string): Promise<string | undefined> {
  const { default: Holidays } = await import('date-holidays');
  const canonical = (timeZone: string): string =>
    new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;
  const wanted = canonical(zone);
  return Object.keys(new Holidays().getCountries()).find((country) => {
    const locale: ZonedLocale = new Intl.Locale(`und-${country}`);
    return (locale.getTimeZones?.() ?? locale.timeZones)?.some((one) => canonical(one) === wanted);
  });
}
