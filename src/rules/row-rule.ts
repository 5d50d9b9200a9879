import { createHash } from 'node:crypto';
import { adviceOn, type FieldSql } from '../fields/field-sql.js';
import {
  countIn,
  rawColumn,
  sharedQuery,
  type RowSet,
  type SelectedColumn,
  type TableRowSet,
} from '../metrics/row-set.js';
import type { Values } from '../sources/scan.js';
import type { Dialect } from '../sql/dialect.js';
import { ALWAYS, and, bracketed, isNotNull, isNull, NEVER, not, or, when } from '../sql/predicate.js';
import type { Named } from '../sql/select.js';
import { bare, predicate, sql, type Predicate, type Sql, type Statement } from '../sql/sql.js';
import { distinct } from '../support/collections.js';
import { Exact } from '../support/exact.js';
import { grouped, plural } from '../support/wording.js';
import type { FailingRows, JudgeContext, Plan, Proof, Verdict } from './kind.js';
import type { Listing } from './listing.js';
import type { FieldOptions, RowOptions } from './options.js';

export interface RowTest {
  /** The fields that the rule reads. */
  values: FieldSql[];
  /** The condition for a bad row, given that its values are present and convert. */
  fails: Predicate;
  /** True only where the row passes, given that its values are present and convert. For one that is quicker than `not fails`. */
  passes?: Predicate;
  /** Whether no blank text meets `passes`. */
  rejectsBlanks?: boolean;
  /** Whether the database lets no row fail. */
  isEnforced?: boolean;
  /** What the failing rows do, as in "2 of 5 rows" + "have no email". */
  wording: string;
  /** Which rows are judged. By default, and at least, those in which no value is missing. */
  checked?: Predicate;
  joins?: Sql[];
  proposed?: SelectedColumn;
  cluster?: Sql[];
  /** The same rows as a person would ask for them, where that is shorter. `usual` lists them by another `fails`. */
  list?(listing: Listing, usual: (fails: Predicate) => Statement): Statement | undefined;
}

/** The `prepare` of a kind that reads its one field as text. */
export const fieldAsText = ({ field }: FieldOptions, { table }: TableRowSet): Promise<FieldSql> =>
  table.value(field, 'text');

/** The plan of any rule that counts failing rows. */
export function rowPlan(options: RowOptions, rows: RowSet, test: RowTest): Plan & { failing: FailingRows } {
  const { values, joins = [], proposed, cluster } = test;
  const checked = test.checked ?? and(...values.map(({ missing }) => not(missing)));
  const invalid = or(...values.map((value) => value.invalid));
  // Few rows fail, so with that test first the other is seldom evaluated.
  const failingBy = (fails: Predicate): Predicate => and(or(invalid, bracketed(fails)), checked);
  const condition = failingBy(test.fails);
  const list = (listing: Listing): Statement =>
    test.list?.(listing, (fails) => listing.where(failingBy(fails))) ?? listing.where(condition, joins);
  const aggregates: Named = { checked: countIn(rows, checked), failed: countIn(rows, condition) };
  if (invalid !== NEVER) aggregates.invalid = countIn(rows, checked, invalid);
  const own = [...new Map(values.map((value) => [value.name, shownColumn(value)])).values()];
  const screening = { invalid, proof: proofOf(test, rows.source.dialect), isEnforced: test.isEnforced };
  return {
    query: sharedQuery(rows, aggregates, joins),
    columns: distinct(values.flatMap(({ columns }) => columns)),
    failing: { rows, joins, checked, condition, screening, own, proposed, cluster, list },
    judge: (measured, context) => judgeRows(options, measured, context, wordingOf(measured, test)),
  };
}

/** A value that cannot be taken apart is shown in place of its part, as one that does not convert is. */
function shownColumn(value: FieldSql): SelectedColumn {
  const { raw, unfit } = value;
  return {
    ...rawColumn(value),
    sql: unfit?.whole ? sql`coalesce(${raw}, ${when(unfit.condition, unfit.whole)})` : raw,
  };
}

function proofOf({ values, fails, passes = not(fails), checked, rejectsBlanks }: RowTest, dialect: Dialect): Proof {
  const isOnlyBlank = ({ raw, present, missing }: FieldSql): boolean =>
    missing === or(isNull(raw), dialect.isBlank(present));
  const isPresent = ({ missing }: FieldSql): Predicate => not(missing);
  // A part is slow to take, and one test of it says both.
  const [parts, others] = [values.filter(({ unfit }) => unfit), values.filter(({ unfit }) => !unfit)];
  const arePresent = [
    ...(checked === ALWAYS ? [] : others.map(isPresent)),
    ...parts.map((part) => isNotNull(part.sql)),
  ];
  return {
    tests: [...arePresent, ...others.map(({ invalid }) => not(invalid)), passes],
    implied: rejectsBlanks ? values.filter(isOnlyBlank).map(isPresent) : [],
  };
}

/** A row that fails because a value does not convert has not been shown to break the rule, so it is counted apart. */
function wordingOf(measured: Values, { values, wording }: RowTest): string {
  const [invalid, failed] = [Number(measured.invalid ?? 0), Number(measured.failed)];
  if (!invalid) return wording;
  const doubtful = values.filter((value) => value.invalid !== NEVER);
  const [names, types] = (['name', 'type'] as const).map((part) =>
    distinct(doubtful.map((value) => value[part])).join(' or '),
  );
  const unconverted =
    types === 'text'
      ? `have no ${names}, since ${distinct(doubtful.map(({ advice }) => advice)).join(', or ')}`
      : `have a value in ${names} that is not a valid ${types}${adviceOn(doubtful)}`;
  if (invalid === failed) return unconverted;
  const counted = (count: number, what: string): string => `${grouped(count)} ${count === 1 ? singular(what) : what}`;
  return `fail: ${counted(failed - invalid, wording)}, and ${counted(invalid, unconverted)}`;
}

/** The amount that a threshold allows, of a whole. It is exact, so that nothing is rounded before it is compared. */
export function allowance(threshold: string, whole: number | Exact): Exact {
  return threshold.endsWith('%')
    ? new Exact(threshold.slice(0, -1).trim()).times(whole).div(100)
    : new Exact(threshold.trim());
}

export function judgeRows(
  options: RowOptions,
  measured: Values,
  { accepted }: Pick<JudgeContext, 'accepted'>,
  wording: string,
): Verdict {
  const checked = Number(measured.checked ?? 0);
  const failed = Number(measured.failed ?? 0);
  if (!checked && !failed) {
    const message = Number(measured.rows) ? 'No row has a value to check' : 'No rows to check';
    return { status: 'skip', checked, failed, message };
  }
  const { warnAbove, failAbove = warnAbove === undefined ? '0' : undefined } = options;
  const [failLimit, warnLimit] = [failAbove, warnAbove].map((threshold) =>
    threshold === undefined ? undefined : allowance(threshold, checked),
  );
  const counted = failed - accepted;
  const status = failLimit?.lt(counted) ? 'fail' : warnLimit?.lt(counted) ? 'warn' : 'pass';
  const message = failed
    ? `${grouped(failed)} of ${plural(checked, 'row')} ${failed === 1 ? singular(wording) : wording}${accepted ? `; ${grouped(accepted)} accepted` : ''}`
    : checked === 1
      ? 'The one row passes'
      : `All ${grouped(checked)} rows pass`;
  return { status, checked, failed, message, bounds: { max: failLimit?.toNumber(), warn: warnLimit?.toNumber() } };
}

const IRREGULAR: Record<string, string> = { have: 'has', are: 'is', do: 'does' };

function singular(wording: string): string {
  return wording.replace(/^\w+/, (verb) => IRREGULAR[verb] ?? `${verb}s`);
}

/** Joins a query whose columns `assay_k0`, `assay_k1`... are unique together. The alias differs for each query. */
export function joinOn(query: Statement, keys: Sql[]): { joins: Sql[]; alias: Sql; isFound: Predicate } {
  const digest = createHash('sha256').update(query + keys.join());
  const alias = bare(`_j${digest.digest('hex').slice(0, 8)}`);
  const equal = keys.map((key, index) => predicate`${alias}.assay_k${index} = ${key}`);
  const join = sql`left join (${query}) ${alias} on ${and(...equal)}`;
  return { alias, joins: [join], isFound: isNotNull(sql`${alias}.assay_k0`) };
}
