import { setImmediate } from 'node:timers/promises';
import { leavesOf, namesOf } from '../../fields/columns.js';
import { comparable, isNumeric, isTemporal } from '../../fields/field-sql.js';
import { countIn, hasRepeats, readFrom, sharedQuery, type TableRowSet } from '../../metrics/row-set.js';
import { measure, valuesOf } from '../../sources/scan.js';
import type { FieldType } from '../../sql/column.js';
import { ALWAYS, or } from '../../sql/predicate.js';
import { NULL, predicate } from '../../sql/sql.js';
import { collect, distinctBy } from '../../support/collections.js';
import { aggregatesOf, profileColumn, subjectOf, type ColumnFindings } from './column.js';
import { onClock, type Dependency, type Profile } from './profile.js';
import { agreementsAmong, coded, dissent, type Agreement, type Coded } from './relations.js';
import { countValues, type Subject } from './value-counts.js';

// The rows that are fetched to find dependencies, and the patterns of columns with very many values.
const SAMPLE_ROWS = 20_000;
const SAMPLE_CELLS = 600_000;
const BRIEF_SAMPLE_ROWS = 5000;
const KEY_PAIRS_TRIED = 3;

/** The profile, and beside it the data that suggestions are drawn from. */
export interface Findings {
  profile: Pick<Profile, 'rows' | 'columns' | 'keys' | 'dependencies'>;
  /** `numbers` has the sample's values as numbers, or as milliseconds on the clock, and NaN where they are neither. */
  columns: (ColumnFindings & Subject & { coded: Coded; numbers: number[] })[];
  agreements: Agreement[];
}

export interface Examining {
  /** Whether to find only what suggestions need. Figures that take a scan of their own then come from the sample. */
  isBrief?: boolean;
  onProgress?(step: string): void;
}

/** Looks at the table's columns, or else at the given fields. */
export async function examine(
  rowSet: TableRowSet,
  { isBrief, onProgress }: Examining,
  fields?: string[],
): Promise<Findings> {
  const names = fields ?? namesOf(leavesOf(rowSet.table.table.columns).filter(({ fault }) => !fault));
  const subjects = await Promise.all(names.map((name) => subjectOf(rowSet, name, !!fields)));
  const size = sharedQuery(rowSet, {});
  const queries = subjects.map((subject) => sharedQuery(rowSet, aggregatesOf(rowSet, subject, isBrief)));
  const answerTo = await measure([size, ...queries]);
  const rows = Number(valuesOf(answerTo(size)).rows);
  const measured = queries.map(answerTo).map(valuesOf);
  const share = Math.min(isBrief ? BRIEF_SAMPLE_ROWS : SAMPLE_ROWS, SAMPLE_CELLS / subjects.length) / rows;
  const selected = subjects.flatMap(({ own, typed }) => [
    own.sql,
    isNumeric(typed.type) || isTemporal(typed.type) ? typed.sql : NULL,
  ]);
  const isDrawn = share < 1 ? predicate`${rowSet.source.dialect.random} < ${share}` : ALWAYS;
  const sample = selected.length ? await collect(readFrom(rowSet, { columns: selected, where: isDrawn })) : [];

  const sampled = subjects.map((subject, index) => ({
    ...subject,
    measured: measured[index] ?? {},
    sample: sample.map((row) => row.slice(2 * index, 2 * index + 2)),
  }));
  const counts = share < 1 ? await countValues(rowSet, sampled, { isBrief, onProgress }) : undefined;
  const columns: Findings['columns'] = [];
  for (const column of sampled) {
    const { own, typed, nativeType } = column;
    const findings = profileColumn(column, counts?.get(column), rowSet.source.settings.timezone);
    const numbers = column.sample.map(([, cell]) => (cell ? numberOf(cell, typed.type) : NaN));
    const values = column.sample.map(([value = null]) => value);
    columns.push({ ...findings, own, typed, nativeType, coded: coded(own.name, values), numbers });
    await setImmediate();
  }
  if (!isBrief) await countOutliers(rowSet, columns);

  onProgress?.('keys and dependencies');
  const agreements = agreementsAmong(columns.map((column) => column.coded));
  const profile = {
    rows,
    columns: columns.map((column) => column.profile),
    keys: isBrief ? [] : await keysOf(rowSet, columns, agreements, rows),
    dependencies: dependenciesOf(agreements),
  };
  return { profile, columns, agreements };
}

const numberOf = (cell: string, type: FieldType): number => (isTemporal(type) ? onClock(cell) : Number(cell));

async function countOutliers(rows: TableRowSet, columns: Findings['columns']): Promise<void> {
  const wanted = columns.flatMap(({ profile, typed, fences }) => {
    const number = rows.source.dialect.toDouble(typed.sql);
    const isOutlier = fences && or(predicate`${number} < ${fences[0]}`, predicate`${number} > ${fences[1]}`);
    return isOutlier ? { profile, query: sharedQuery(rows, { outliers: countIn(rows, isOutlier) }) } : [];
  });
  const answerTo = await measure(wanted.map(({ query }) => query));
  for (const { profile, query } of wanted) profile.outliers = Number(valuesOf(answerTo(query)).outliers);
}

/** Single columns, or failing that, pairs that the sample suggests and the source confirms. */
async function keysOf(
  rowSet: TableRowSet,
  columns: Findings['columns'],
  agreements: Agreement[],
  rows: number,
): Promise<string[][]> {
  if (rows < 2) return [];
  const keys = columns.filter(({ profile }) => profile.distinct === rows).map(({ own }) => [own.name]);
  const isFilled = ({ name }: Coded): boolean =>
    columns.some(
      ({ profile }) =>
        profile.name === name && !profile.missing && profile.distinct < rows && profile.type !== 'number',
    );
  const pairs = agreements
    .filter(({ from, to, pairs: count }) => count === from.codes.length && isFilled(from) && isFilled(to))
    .sort((a, b) => a.from.values.length * a.to.values.length - b.from.values.length * b.to.values.length)
    .map(({ from, to }) => columns.filter(({ coded: one }) => one === from || one === to));
  const isWhole = columns[0]?.coded.codes.length === rows;
  const different = distinctBy(pairs, (both) => both.map(({ own }) => own.name).join('\0'));
  for (const pair of different.slice(0, keys.length && !isWhole ? 0 : KEY_PAIRS_TRIED)) {
    const parts = pair.map(({ own }) => comparable(rowSet.source.dialect, own));
    if (!(await hasRepeats(rowSet, parts))) keys.push(pair.map(({ own }) => own.name));
  }
  return keys;
}

function dependenciesOf(agreements: Agreement[]): Dependency[] {
  return agreements
    .filter((one) => dissent(one) <= 0.1 && one.dissenting <= one.dissentingAnyway / 2)
    .map(({ from, to, dissenting, rows }) => ({ from: from.name, to: to.name, holds: 1 - dissenting / rows }))
    .sort((a, b) => b.holds - a.holds)
    .slice(0, 200);
}
