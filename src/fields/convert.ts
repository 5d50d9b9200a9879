import type { Values } from '../sources/scan.js';
import type { Column, FieldType, PlainSpelling } from '../sql/column.js';
import { singleQuoted, type Dialect } from '../sql/dialect.js';
import { ALWAYS, and, bracketed, isIn, isNull, NEVER, not, or, when } from '../sql/predicate.js';
import { predicate, sql, type Predicate, type Sql } from '../sql/sql.js';
import { UserError } from '../support/errors.js';
import { FALSE_WORDS, isNumeric, isTemporal, literalOf, TRUE_WORDS, type FieldSql } from './field-sql.js';
import { countedFormat, plausibleCounts, timeOfCount } from './spelling/counted-times.js';
import { readDates, type DateReading } from './spelling/dates.js';
import { readNumbers, type NumberHints, type NumberReading } from './spelling/numbers.js';
import type { Reading, Survey } from './spelling/survey.js';
import { isMostlyWords } from './spelling/words.js';

interface Origin extends Pick<Survey, 'name' | 'dialect' | 'measure' | 'isSnapshot'>, NumberHints {
  /** The column, or the SQL that is bound in its place. */
  sql: Sql;
  column: Column;
  /** The column's `twin`. */
  twin?: Sql;
  missingSpellings: string[];
  format?: string;
  zone: string;
}

export type Converted = Pick<FieldSql, 'type' | 'sql' | 'present' | 'missing' | 'invalid' | 'advice'>;

interface Conversion {
  sql: Sql;
  present?: Sql;
  /** A cheaper test than `sql is null`, for a value that is not missing. */
  unfit?: Predicate;
  allFit: boolean;
  advice?: string;
}

/** Converts one column to whichever types the rules ask for, surveying its spelling at most once. */
export class Converter {
  private readonly dialect: Dialect;
  private readonly native: Sql;
  private readonly text: Sql;
  private readonly missing: Predicate;
  private readonly survey: Survey;
  private wordiness?: Promise<boolean>;
  private numberReading?: Promise<NumberReading>;
  private dateReading?: Promise<DateReading>;

  constructor(private readonly origin: Origin) {
    const { dialect, sql: value, column, missingSpellings, zone } = origin;
    const text = dialect.asText(value, column);
    const isText = column.type === 'text';
    const spellings = missingSpellings.flatMap((spelling) => literalOf(dialect, spelling, column.type, zone) ?? []);
    this.dialect = dialect;
    this.native = dialect.native?.(value, column) ?? value;
    this.missing = or(
      isNull(origin.twin ?? value),
      column.isStandIn?.(value),
      isText && !column.blankIsNull && !column.hasEquality ? dialect.isBlank(text) : undefined,
      isIn(isText ? sql`trim(${text})` : this.native, spellings),
    );
    this.text = text;
    const present = dialect.countIf(not(this.missing));
    // A spelling of missing, such as -1.000, may be all that has widened it.
    const spelling = missingSpellings.some((one) => /\d/.test(one)) ? undefined : column.spelling;
    const known = spelling && { ...spelling, value: origin.twin ?? value };
    this.survey = {
      ...origin,
      present,
      known,
      text: spellings.length || origin.isSnapshot ? this.unlessMissing(text) : text,
    };
  }

  /** `exact` asks for a number or time that is fit for arithmetic, and not only for comparing. */
  async to(type: FieldType, exact = false): Promise<Converted> {
    const { missing } = this;
    if (type === 'text')
      return { type, sql: this.unlessMissing(this.text), present: this.text, missing, invalid: NEVER };
    const { sql, present = sql, unfit = isNull(sql), allFit, advice } = await this.convert(type, exact);
    return { type, sql, present, missing, advice, invalid: allFit ? NEVER : bracketed(and(not(missing), unfit)) };
  }

  /** The column in the source's own type, but NULL where it is missing. `isComputed` spares it the test for blanks. */
  unconverted(isComputed = false): Converted {
    const { sql: raw, column, missingSpellings } = this.origin;
    // MySQL's enum stops being a number once it has been through a CASE.
    const guarded = isComputed && !missingSpellings.length ? raw : this.unlessMissing(raw);
    const value = guarded === raw ? raw : sql`(${guarded})`;
    return { type: column.type, sql: value, present: raw, missing: this.missing, invalid: NEVER };
  }

  /** The type that most values of a text column have. Numbers with leading zeros are codes, and stay text. */
  async likelyType(among: 'any' | 'temporal' = 'any'): Promise<FieldType> {
    const { column, dialect, format } = this.origin;
    if (column.ownType === 'money') return 'number';
    if (column.type !== 'text' && !(among === 'temporal' && isNumeric(column.type))) return column.type;
    if (countedFormat(format)) return 'timestamp';
    const mostlyFits = ({ fitting, present }: Reading): boolean => fitting > present / 2;
    if (among === 'any' && !format) {
      if (this.survey.known) return this.knownType(this.survey.known);
      if (await (this.wordiness ??= isMostlyWords(this.survey))) return 'text';
      const countCodes = (text: Sql): Promise<Values> =>
        this.survey.measure({ codes: dialect.countIf(dialect.matches(text, '^0\\d+$')) });
      const [numbers, asWritten] = await Promise.all([this.numbers(), countCodes(this.survey.text)]);
      const { codes } = numbers.text === this.survey.text ? asWritten : await countCodes(numbers.text);
      if (mostlyFits(numbers) || !numbers.present) return codes === '0' && !numbers.mayBeCodes ? 'number' : 'text';
    }
    const dates = await this.dates();
    return among === 'any' && !mostlyFits(dates) ? 'text' : dates.hasTimes ? 'timestamp' : 'date';
  }

  /** Numbers are still read, since their decimal mark may be in doubt. */
  private async knownType({ type }: PlainSpelling): Promise<FieldType> {
    if (type !== 'number') return type;
    const { fitting, present } = await this.numbers();
    return fitting > present / 2 ? type : 'text';
  }

  private unlessMissing(sql: Sql): Sql {
    return this.missing === isNull(this.origin.twin ?? this.origin.sql) ? sql : when(not(this.missing), sql);
  }

  private numbers(): Promise<NumberReading> {
    const hints = this.origin.column.type === 'text' ? this.origin : { decimal: '.' as const };
    return (this.numberReading ??= readNumbers(this.survey, hints));
  }

  private dates(): Promise<DateReading> {
    return (this.dateReading ??= readDates(this.survey, this.origin.format));
  }

  private async spelledNumber(exact: boolean): Promise<Conversion> {
    const { sql, allFit, mixesCurrencies } = await this.numbers();
    if (exact && mixesCurrencies)
      throw new UserError(
        `The amounts in "${this.origin.name}" are in several currencies, so they cannot be computed with. Bind the field to SQL that converts them.`,
      );
    return { sql, allFit };
  }

  /** Every finite float is printed as a number, so only a source whose decimals have a scale needs a survey. */
  private async printedFloat(): Promise<Sql> {
    return this.dialect.decimals ? (await this.numbers()).unguarded : this.dialect.toDecimal(this.text, 0);
  }

  private async toTime(type: FieldType): Promise<Conversion> {
    const { format } = this.origin;
    const count = countedFormat(format);
    if (count) {
      const time = timeOfCount(this.dialect, (await this.convert('number', true)).sql, count);
      return { sql: type === 'date' ? sql`cast(${time} as date)` : time, allFit: false };
    }
    const { date, sql: value, allFit, fitting, present } = await this.dates();
    const advice = fitting < present / 2 ? await this.adviceOnFormat(present) : undefined;
    return { sql: type === 'date' ? date : value, allFit, advice };
  }

  /** For a column of which most is no date as it is written. */
  private async adviceOnFormat(present: number): Promise<string> {
    const { dialect, survey } = this;
    const number = when(
      dialect.matches(survey.text, '^\\d{1,20}(\\.\\d+)?([eE]\\+?\\d\\d?)?$'),
      dialect.toDouble(survey.text),
    );
    const counts = await survey.measure(
      Object.fromEntries(plausibleCounts(number).map(([format, condition]) => [format, dialect.countIf(condition)])),
    );
    const fitting = Object.keys(counts).find((format) => Number(counts[format]) > present / 2);
    return fitting
      ? `the values fit "format: ${fitting}", with "type: timestamp" on the field`
      : 'if these are dates, give the field a "format"';
  }

  private async convert(type: FieldType, exact: boolean): Promise<Conversion> {
    const { column, sql: raw } = this.origin;
    const ordinary = column.hasInfinity && isTemporal(type) && !exact ? undefined : column.isOrdinary?.(raw);
    const native = (sql: Sql): Conversion => ({
      sql: this.unlessMissing(when(ordinary ?? ALWAYS, sql)),
      present: sql,
      unfit: ordinary && not(ordinary),
      allFit: !ordinary,
    });

    if (isNumeric(type)) {
      const isUsable =
        (isNumeric(column.type) || column.ownType === 'money') && column.float !== 'single' && !(exact && column.float);
      const widened =
        exact && type === 'number' && column.type === 'integer' ? this.dialect.toDecimal(this.native, 0) : this.native;
      const number = isUsable
        ? native(widened)
        : column.float
          ? native(await this.printedFloat())
          : await this.spelledNumber(exact);
      if (type === 'number' || column.type === 'integer') return number;
      return { sql: when(predicate`${number.sql} = floor(${number.sql})`, number.sql), allFit: false };
    }
    if (type === column.type) return native(this.native);
    if (isTemporal(type) && isTemporal(column.type)) {
      return native(
        type === 'date' ? sql`cast(${this.native} as date)` : this.dialect.toTimestamp(this.native, 'date'),
      );
    }
    if (isTemporal(type)) return this.toTime(type);
    const isAmong = (words: string[]): Predicate =>
      isIn(sql`lower(trim(${this.survey.text}))`, words.map(singleQuoted));
    return {
      sql: sql`case when ${isAmong(TRUE_WORDS)} then true when ${isAmong(FALSE_WORDS)} then false end`,
      allFit: false,
    };
  }
}
