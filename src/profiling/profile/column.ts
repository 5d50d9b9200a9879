import { canonical, isNumeric, isTemporal } from '../../fields/field-sql.js';
import { countIn, type TableRowSet } from '../../metrics/row-set.js';
import type { FieldType } from '../../sql/column.js';
import type { Named } from '../../sql/select.js';
import { predicate, sql } from '../../sql/sql.js';
import { sum } from '../../support/collections.js';
import { UserError } from '../../support/errors.js';
import { shortened } from '../../support/wording.js';
import { characterPattern, isPlaceholder, meaningOf, wordPattern } from './meaning.js';
import { commonest, tallied, totalOf, type ColumnProfile, type Frequencies } from './profile.js';
import { LISTED, type Sampled, type Subject, type ValueCounts } from './value-counts.js';

const BINS = 20;
const PERCENTILES = [1, 5, 25, 50, 75, 95, 99];

/** A column by its own name, or with `isField`, whatever that name is bound to. */
export async function subjectOf({ table }: TableRowSet, name: string, isField = false): Promise<Subject> {
  const unbound = isField ? table : table.unbound(name);
  const { type, fullType, needsCast, nativeType: sentAs } = await unbound.columnOf(name);
  const nativeType = fullType ?? sentAs;
  const own = await (needsCast && isTemporal(type)
    ? unbound.unconverted(name, false)
    : unbound.value(name, type === 'boolean' ? 'text' : type));
  try {
    const likely = unbound.declaredType(name) ?? (await unbound.likelyType(name));
    return { own, nativeType, typed: await unbound.value(name, likely) };
  } catch (error) {
    // Its numbers or dates are ambiguous.
    if (error?.constructor !== UserError) throw error;
    return { own, nativeType, typed: own };
  }
}

/** For the scan that all columns share. */
export function aggregatesOf(rows: TableRowSet, { own, typed }: Subject, isBrief?: boolean): Named {
  const number = rows.source.dialect.toDouble(typed.sql);
  return {
    missing: countIn(rows, own.missing),
    invalid: countIn(rows, typed.invalid),
    ...(typed.type !== 'boolean' && { min: sql`min(${typed.sql})`, max: sql`max(${typed.sql})` }),
    ...(isNumeric(typed.type) && { fractions: countIn(rows, predicate`${typed.sql} <> floor(${typed.sql})`) }),
    ...(isNumeric(typed.type) && !isBrief && { mean: sql`avg(${number})`, deviation: sql`stddev_samp(${number})` }),
  };
}

export interface ColumnFindings {
  profile: ColumnProfile;
  frequencies: Frequencies;
  /** The limits beyond which a number is an outlier, if they still have to be counted. */
  fences?: [number, number];
}

/** Without `counted`, the sample is the whole table. */
export function profileColumn(
  { own, typed, nativeType, measured, sample }: Sampled,
  counted: ValueCounts | undefined,
  zone: string,
): ColumnFindings {
  const isWhole = !counted;
  const [count = 0, missing = 0, invalid = 0] = ['rows', 'missing', 'invalid'].map((name) => Number(measured[name]));
  const weight = isWhole ? 1 : (count - missing) / (sample.filter(([value]) => value !== null).length || 1);
  const rows = counted?.all ?? sample.map(([value = null, converted = null]) => ({ value, converted, count: weight }));
  const shown = <T extends string | null>(value: T): string | T =>
    isNumeric(own.type) ? canonical(value, own.type, zone) : value;
  const frequencies = tallied(rows.map((row) => [shown(row.value), row.count]));
  const patterns = (values: Frequencies, patternOf: (value: string) => string): Frequencies =>
    tallied([...values].map(([value, times]) => [patternOf(value.slice(0, 200)), times]));
  const listed = (all: Frequencies): ColumnProfile['commonest'] => commonest(patterns(all, shortened), LISTED);
  const byCharacter = patterns(frequencies, characterPattern);

  const isEstimated = !isWhole && !counted?.all;
  const isWholeNumbers = measured.fractions === '0' && own.type !== 'number';
  const type: FieldType = !isNumeric(typed.type) ? typed.type : isWholeNumbers ? 'integer' : 'number';
  const weighted = rows.flatMap((row) => (row.converted === null ? [] : [[Number(row.converted), row.count] as const]));
  const { fences, ...spread } = spreadOf(isNumeric(type) ? weighted : []);
  const { meaning, isPersonal } = meaningOf(own.name, frequencies);
  const extreme = (value?: string | null): string | null | undefined =>
    isNumeric(type) || isTemporal(type) ? canonical(value ?? null, type, zone) : value && shortened(value);
  const figure = (value?: string | null): number | undefined =>
    value ? Number(Number(value).toPrecision(12)) : undefined;
  const profile: ColumnProfile = {
    ...{ name: own.name, nativeType, type, meaning, isPersonal: isPersonal || own.sensitive, count, missing, invalid },
    disguised: commonest(new Map([...frequencies].filter(([value]) => isPlaceholder(value)))),
    distinct: counted?.distinct ?? frequencies.size,
    min: extreme(measured.min),
    max: extreme(measured.max),
    mean: figure(measured.mean),
    deviation: figure(measured.deviation),
    ...spread,
    commonest: (isEstimated ? (counted?.top ?? []) : commonest(frequencies, LISTED)).map(({ value, count: times }) => ({
      value: shortened(shown(value)),
      count: times,
    })),
    patterns: { byCharacter: listed(byCharacter), byWord: listed(patterns(byCharacter, wordPattern)) },
    isEstimated,
  };
  return { profile, frequencies, fences: isEstimated && totalOf(frequencies) ? fences : undefined };
}

function spreadOf(
  weighted: (readonly [number, number])[],
): Pick<ColumnProfile, 'percentiles' | 'outliers' | 'histogram'> & Pick<ColumnFindings, 'fences'> {
  if (!weighted.length) return {};
  weighted.sort(([a], [b]) => a - b);
  const total = sum(weighted.map(([, count]) => count));
  const at = (percentile: number): number => {
    let reached = 0;
    return weighted.find(([, count]) => (reached += count) >= (total * percentile) / 100)?.[0] ?? NaN;
  };
  const [low, high, range] = [at(1), at(99), at(75) - at(25)];
  // Where the middle half is one value, everything else would be an outlier.
  const fences: [number, number] = range ? [at(25) - 3 * range, at(75) + 3 * range] : [low, high];
  const histogram = Array<number>(BINS).fill(0);
  for (const [number, count] of weighted) {
    const bin = Math.min(BINS - 1, Math.floor((BINS * (number - low)) / (high - low || 1)));
    if (number >= low && number <= high) histogram[bin] = (histogram[bin] ?? 0) + count;
  }
  return {
    percentiles: Object.fromEntries(PERCENTILES.map((percentile) => [`p${percentile}`, at(percentile)])),
    outliers: sum(weighted.map(([number, count]) => (number < fences[0] || number > fences[1] ? count : 0))),
    histogram: histogram.map(Math.round),
    fences,
  };
}
