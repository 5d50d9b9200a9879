import { DateTime } from 'luxon';
import type { BoundTable } from '../../fields/bound-table.js';
import { withMembers, type NestedColumn } from '../../fields/columns.js';
import { isTemporal } from '../../fields/field-sql.js';
import type { ClientSql } from '../../sql/client-sql.js';
import { isAmong, isCode, nameOf, tokensOf, type Token } from '../../sql/lexer.js';
import { predicate, type Predicate, type Sql } from '../../sql/sql.js';

const COMPARISON = /^(.+) (=|<>|[<>]=?) (timestamp(?:tz)? '([^']+)')$/s;
/** What reads the session's clock or zone, whatever it is given. */
const OF_SESSION =
  /^(now|age|cur(date|time)|sysdate|parse_datetime|current_(date|time\w*)|localtime\w*|\w+_timestamp\w*|\w+_unixtime\w*|\w+_iso8601\w*|\w*timestamptz|timetz|\w*zone|'(now|today|tomorrow|yesterday)')$/i;
/** A time with a zone is moved to the session's to meet one without. */
const ZONED_LITERAL = /^'\d{4}-.*:\d\d[\d.]* ?[-+A-Za-z]/;
/** What reads the zone if it is given a zoned value. */
const OF_TIME =
  /^(date\w*|time\w*|extract|interval|to_(char|date|days)|format_datetime|year\w*|quarter|month\w*|week\w*|day\w*|hour|minute|'\d{4}-\d\d.*)$/is;

/** Keeps the tests on one table's times from hanging on the session's zone, and knows whether anything else may. */
export class TimeTests {
  private readonly columns: NestedColumn[];
  /** Tests that are known to mean the same in any zone. */
  private readonly sure = new Set<string>();

  constructor(
    private readonly table: BoundTable,
    private readonly client: ClientSql,
  ) {
    this.columns = withMembers(table.table.columns).filter(({ type }) => isTemporal(type));
  }

  rewritten(test: Predicate): Predicate {
    const compared = this.withPlainInstant(test);
    if (!compared && this.isSure(test)) this.sure.add(test);
    return compared ?? test;
  }

  /** Errs toward yes. `spellings` gives the forms that a test may have taken in the statement. */
  needsZone(select: string, spellings: (test: string) => string[]): boolean {
    const rest = [...this.sure].flatMap(spellings).reduce((text, test) => text.replaceAll(test, ''), select);
    const code = tokensOf(rest, this.table.syntax).filter(isCode);
    const names = new Set(code.map((token) => nameOf(token)?.toLowerCase()));
    const named = this.columns.filter(({ name, path = [name] }) => names.has(path.at(-1)?.toLowerCase()));
    if (named.some(this.client.isZoned) || code.some(({ text }) => OF_SESSION.test(text) || ZONED_LITERAL.test(text)))
      return true;
    // A query within it may read columns whose types are not known here.
    const hasQuery = code.filter((token) => isAmong(token, 'select')).length > 1;
    return hasQuery && (named.length > 0 || code.some(({ text }) => OF_TIME.test(text)) || code.some(ordersNames));
  }

  private withPlainInstant(test: Predicate): Predicate | undefined {
    const { dialect, settings } = this.table.source;
    const [, left, operator, literal, text = ''] = COMPARISON.exec(test) ?? [];
    const column = this.columns.find((one) => {
      const value = this.table.columnSql(one);
      return one.type === 'timestamp' && left === (dialect.native?.(value, one) ?? value);
    });
    const iso = text.replace(' UTC', 'Z').replace(' ', 'T');
    const time = DateTime.fromISO(iso, { zone: settings.timezone, setZone: true });
    if (!column || !time.isValid || dialect.instant(time) !== literal) return undefined;
    const local = time.setZone(settings.timezone);
    const isZoned = this.client.isZoned(column);
    const isLocal = !isZoned || this.client.hasLocalInstants;
    if (isLocal && isNearClockChange(local)) return undefined;
    const plain = predicate`${this.table.columnSql(column)} ${operator as Sql} ${this.client.instantFor(column, local)}`;
    if (!isZoned || !isLocal) this.sure.add(plain);
    return plain;
  }

  /** Whether it only compares zoned columns with each other, or only other times and literals without a zone. */
  private isSure(test: Predicate): boolean {
    const named = this.columns.filter((column) => test.includes(this.table.columnSql(column)));
    const zoned = named.filter(this.client.isZoned);
    if (!named.length || (zoned.length && zoned.length < named.length)) return false;
    const rest = named.reduce<string>((text, column) => text.replaceAll(this.table.columnSql(column), ''), test);
    const others = zoned.length ? rest : rest.replace(/((date|timestamp) )?'[-\d :.]+'|dayofyear|\+ 0|\b0/g, '');
    return /^([\s()<>=,]|\b(is|not|null|in|isfinite)\b)*$/i.test(others);
  }
}

/** There, a time on the clock may stand for two instants, or for none. */
const isNearClockChange = (time: DateTime): boolean =>
  time.minus({ hours: 2 }).offset !== time.plus({ hours: 2 }).offset;

/** As in `shipped < ordered`, of which one may be zoned. */
const ordersNames = (token: Token, index: number, code: Token[]): boolean =>
  isAmong(token, '<', '>', '<=', '>=', 'between') &&
  [code[index - 1], code[index + 1]].every((side) => side && nameOf(side));
