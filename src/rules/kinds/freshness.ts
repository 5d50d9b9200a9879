import { DateTime } from 'luxon';
import { Enforced } from '../../fields/enforced.js';
import { adviceOn, instantFor, isTemporal, parseTime, type FieldSql } from '../../fields/field-sql.js';
import { aggregateIn, countIn, ownQuery, selectFrom, sharedQuery, type RowSet } from '../../metrics/row-set.js';
import { Duration, Field, Flag } from '../../options/decorators.js';
import type { AggregateQuery } from '../../sources/scan.js';
import { dateLiteral } from '../../sql/dialect.js';
import { and, isNull, NEVER, not, when } from '../../sql/predicate.js';
import { predicate, ROW_COUNT, sql, type Predicate, type Sql } from '../../sql/sql.js';
import { UserError } from '../../support/errors.js';
import { DAY, HOUR, milliseconds, spanInWords } from '../../support/time.js';
import { plural } from '../../support/wording.js';
import { timeOffUntil } from '../business-time.js';
import { HolidayList, holidaysOf, type HolidayOn } from '../holidays.js';
import type { RuleKind } from '../kind.js';
import { GroupedOptions } from '../options.js';

class FreshnessOptions extends GroupedOptions {
  @Field('The date or timestamp of each row.', { required: true }) field!: string;
  @Duration('How old the newest value may be.', { required: true }) maxAge!: string;
  @Flag('Whether Saturdays, Sundays and holidays are left out of the age.') businessDays?: boolean;
  @HolidayList('With businessDays: country codes, such as CZ or US-CA, and dates.') holidays?: string[];

  conflicts(): string[] {
    return this.holidays?.length && !this.businessDays ? ['takes "holidays" only with "businessDays: true".'] : [];
  }
}

export const freshness: RuleKind<
  FreshnessOptions,
  { value: FieldSql; isIndexed: boolean; now: DateTime; holidayOn: HolidayOn }
> = {
  name: 'freshness',
  summary: 'Fails when the newest value that is not in the future is too old. A date counts calendar days.',
  family: 'set',
  dimension: 'timeliness',
  Options: FreshnessOptions,
  unit: 'age in hours',
  ignoresWindow: true,
  judgesPresent: true,
  async prepare({ field, holidays }, { table }, { now }) {
    const value = await table.value(field, await table.likelyType(field, 'temporal'), true);
    if (!isTemporal(value.type))
      throw new UserError(`Freshness needs a date or a timestamp, and "${field}" is of type ${value.type}.`);
    return {
      value: onItsClock(value),
      isIndexed: new Enforced(table).isIndexed(value),
      now,
      holidayOn: await holidaysOf(holidays),
    };
  },
  plan({ field, maxAge, businessDays }, { value, isIndexed, now, holidayOn }, rows) {
    const { settings } = rows.source;
    const isDate = value.type === 'date';
    const there = now.setZone(settings.timezone);
    const present = isDate ? dateLiteral(there) : instantFor(rows.source, value, there);
    // Dates are counted from the end of one day to the end of another, on a clock that never changes.
    const endOf = (date: string): number => Date.parse(date) + DAY;
    const end = isDate ? DateTime.fromMillis(endOf(there.toFormat('yyyy-MM-dd')), { zone: 'utc' }) : now;
    const timeOffSince = businessDays ? timeOffUntil(end, holidayOn) : () => 0;
    function ageOf(newest: string): number {
      const since = isDate ? endOf(newest) : parseTime(newest, settings.timezone).toMillis();
      return end.toMillis() - since - timeOffSince(since);
    }

    return {
      query: isIndexed && !rows.groups.length ? lookedUp(rows, value, present) : scanned(rows, value, present),
      columns: value.columns,
      sensitive: value.sensitive,
      judgeValue: (hours) => ({ status: Number(hours) * HOUR > milliseconds(maxAge) ? 'fail' : 'pass' }),
      judge({ newest, future, invalid }) {
        const notes =
          (Number(future) ? `; left out ${plural(Number(future), 'value')} in the future` : '') +
          (Number(invalid)
            ? `; left out ${plural(Number(invalid), 'value')} that did not convert to a ${value.type}${adviceOn([value])}`
            : '');
        const bounds = { max: milliseconds(maxAge) / HOUR };
        if (!newest) return { status: 'fail', value: null, bounds, message: `There is no ${field} to go by${notes}` };
        const age = ageOf(newest);
        const isStale = age > milliseconds(maxAge);
        const span = isDate ? plural(age / DAY, businessDays ? 'business day' : 'day') : spanInWords(age);
        const counting = businessDays && !isDate ? ', counting business days only' : '';
        const words = !value.sensitive ? `${span} old${counting}` : isStale ? 'too old' : 'recent';
        return {
          status: isStale ? 'fail' : 'pass',
          value: String(Number((age / HOUR).toFixed(3))),
          bounds,
          message: `The newest ${field} is ${words}${isStale ? `, and the limit is ${maxAge}` : ''}${notes}`,
        };
      },
    };
  },
};

/** Placing each row's time in its zone would take longer than all the rest. */
function onItsClock(value: FieldSql): FieldSql {
  const { twin, type, invalid, missing } = value;
  const isPlain = twin && type === 'timestamp' && invalid === NEVER && missing === isNull(twin);
  return isPlain ? { ...value, sql: twin, present: twin, raw: twin, isOnClock: true } : value;
}

/** The cheaper `present` is compared, and `sql` then leaves out what is missing or invalid. */
const scanned = (rows: RowSet, value: FieldSql, now: Sql): AggregateQuery =>
  sharedQuery(rows, {
    newest: aggregateIn(rows, 'max', when(predicate`${value.present} <= ${now}`, value.sql)),
    future: aggregateIn(rows, 'count', when(predicate`${value.present} > ${now}`, value.sql)),
    invalid: countIn(rows, value.invalid),
  });

/** The same by ranges of the column itself, so that its index serves. Only the infinities are not valid there. */
function lookedUp(rows: RowSet, { raw, missing }: FieldSql, now: Sql): AggregateQuery {
  const one = (value: Sql, range: Predicate): Sql =>
    sql`(${selectFrom(rows, { columns: [value], where: and(range, not(missing)) })})`;
  return ownQuery(
    rows,
    { from: rows.from, where: NEVER },
    {
      newest: one(sql`max(${raw})`, predicate`${raw} > '-infinity' and ${raw} <= ${now}`),
      future: one(ROW_COUNT, predicate`${raw} > ${now} and ${raw} < 'infinity'`),
      invalid: one(ROW_COUNT, predicate`${raw} in ('-infinity', 'infinity')`),
    },
  );
}
