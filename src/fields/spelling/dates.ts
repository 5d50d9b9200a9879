import type { Dialect } from '../../sql/dialect.js';
import { ALWAYS, when } from '../../sql/predicate.js';
import { predicate, sql, type Sql } from '../../sql/sql.js';
import { calendarPattern } from '../../support/calendar-pattern.js';
import { UserError } from '../../support/errors.js';
import { MONTHS, monthShape, parseDateFormat, ZONE, type DateFormat } from './date-format.js';
import { countDecorated, undecorated } from './decoration.js';
import { ALL_FIT, bestFitting, type Reading, type Survey } from './survey.js';

const TIME = `(?:[01]?\\d|2[0-3]):[0-5]\\d(?::[0-5]\\d(?:\\.\\d{1,9})?)?(?: ?${ZONE})?`;
/** The calendar as a regular expression: no source has a cast that both refuses 30 February and does not throw. */
const VALID_ISO = `^ *${calendarPattern('0?')}(?:[ T]${TIME})? *$`;

const USUAL_FORMATS = [
  ...['yyyy-MM-dd', 'yyyy/MM/dd', 'yyyy.MM.dd', 'yyyy.MM.dd.', 'yyyyMMdd', 'yyyy年MM月dd日', 'yyyy년 MM월 dd일'],
  ...['yyyy', 'yy'].flatMap((year) =>
    ['dd.MM.', 'dd/MM/', 'MM/dd/', 'dd-MM-', 'MM-dd-', 'dd MMM ', 'dd-MMM-', 'MMM dd, ', 'MMM dd '].map(
      (start) => start + year,
    ),
  ),
].flatMap((format) => parseDateFormat(format) ?? []);

export interface DateReading extends Reading {
  /** The date as it is written, whatever time follows it. `sql` is the timestamp. */
  date: Sql;
  hasTimes: boolean;
}

/** Finds how a column spells its dates, unless `format` says. */
export async function readDates(survey: Survey, format?: string): Promise<DateReading> {
  const { dialect, text, known } = survey;
  if (known && known.type !== 'number' && !format) {
    const date = sql`cast(${known.isCanonical ? known.value : sql`left(${text}, 10)`} as date)`;
    return { ...ALL_FIT, sql: dialect.toTimestamp(known.value, 'date'), date, hasTimes: known.type === 'timestamp' };
  }

  const counts = await survey.measure({
    present: survey.present,
    iso: dialect.countIf(dialect.matches(text, VALID_ISO)),
    decorated: countDecorated(survey, predicate`${text} like '____-__-__%'`),
    times: dialect.countIf(predicate`${text} like '%:%'`),
    meridiems: dialect.countIf(predicate`${text} like '%m' or ${text} like '%M' or ${text} like '%M %'`),
  });
  if (counts.decorated !== '0' && !survey.isPlain) return readDates(undecorated(survey), format);
  const present = Number(counts.present);
  const hasMeridiems = counts.meridiems !== '0';
  const isoIn = (spelling: DateFormat): Sql =>
    isoText(dialect, text, spelling, hasMeridiems || /a/.test(spelling.format));
  const reading = (iso: Sql, fitting: number, allFit = false): DateReading => ({
    ...fromIso(dialect, iso, allFit),
    allFit,
    fitting,
    present,
    hasTimes: counts.times !== '0' || /[Hh]/.test(format ?? ''),
  });

  const stated = format && parseDateFormat(format);
  if (stated) return reading(isoIn(stated), present);
  if (Number(counts.iso) === present) return reading(text, present, survey.isSnapshot);
  if (Number(counts.iso) > present / 2 && !hasMeridiems) return reading(text, Number(counts.iso));

  const { best, fitting } = await bestFitting(survey, USUAL_FORMATS);
  const [spelling, rival] = best;
  if (!spelling || !fitting) return reading(text, 0);
  if (rival) {
    const dateIn = (candidate: DateFormat): Sql =>
      sql`coalesce(${fromIso(dialect, isoIn(candidate)).date}, date '1000-01-01')`;
    const { disagreeing } = await survey.measure({
      disagreeing: dialect.countIf(predicate`${dateIn(spelling)} <> ${dateIn(rival)}`),
    });
    if (disagreeing !== '0') {
      throw new UserError(
        `The dates in "${survey.name}" fit both ${spelling.format} and ${rival.format}. Declare the field with one of them as its "format".`,
      );
    }
  }
  return reading(isoIn(spelling), fitting);
}

function fromIso(dialect: Dialect, iso: Sql, allFit = false): { sql: Sql; date: Sql } {
  const isValid = allFit ? ALWAYS : dialect.matches(iso, VALID_ISO);
  return {
    sql: when(isValid, dialect.toTimestamp(sql`trim(${iso})`, 'text')),
    date: when(isValid, sql`cast(${dialect.replace(iso, '^ +|[ T]\\d\\d?:.*| +$', '')} as date)`),
  };
}

function isoText(dialect: Dialect, text: Sql, spelling: DateFormat, hasMeridiems: boolean): Sql {
  let iso = dialect.replace(text, spelling.shape, spelling.rewrite);
  if (spelling.hasMonthNames) {
    for (const [index, month] of MONTHS.entries())
      iso = dialect.replace(iso, `-${monthShape(month)}-`, `-${index + 1}-`);
  }
  // Two-digit years run from 1969 to 2068, as in POSIX.
  if (spelling.hasShortYear)
    iso = dialect.replace(dialect.replace(iso, '^(69|[7-9]\\d)-', '19$1-'), '^(\\d\\d)-', '20$1-');
  if (hasMeridiems) {
    const at = (hour: string, half: string): string => ` ${hour}(:[\\d:.]+) ?${half}[mM]`;
    iso = dialect.replace(iso, at('12', '[aA]'), ' 0$1');
    for (let hour = 1; hour < 12; hour++)
      iso = dialect.replace(iso, at(hour < 10 ? `0?${hour}` : `${hour}`, '[pP]'), ` ${hour + 12}$1`);
    iso = dialect.replace(iso, ' ?[aApP][mM]', '');
  }
  return when(dialect.matches(text, spelling.shape), iso);
}
