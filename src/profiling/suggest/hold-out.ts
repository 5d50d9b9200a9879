import { logFisher } from '../../metrics/statistics.js';
import { sum } from '../../support/collections.js';
import { isPlaceholder } from '../profile/meaning.js';
import { commonest, tallied } from '../profile/profile.js';
import { nameOf, type Column, type Draft, type Learning, type SampleRow } from './suggestion.js';

/** The share of the rows that rules are learned on, before the rest test them. */
export const OLDER_SHARE = 0.8;
/** How unlikely it must be by chance that the newer rows break a rule as often as they do. */
const SIGNIFICANCE = 0.01;

export const sampleSizeOf = ({ columns }: Pick<Learning, 'columns'>): number => columns[0]?.numbers.length ?? 0;

/** The same columns with these rows of the sample, in this order. */
export const withRows = (columns: Column[], rows: number[]): Column[] =>
  columns.map((column) => ({
    ...column,
    numbers: rows.map((row) => column.numbers[row] as number),
    coded: { ...column.coded, codes: Int32Array.from(rows, (row) => column.coded.codes[row] as number) },
  }));

/** The column as if its sample were the whole table. */
function bySample(column: Column): Column {
  const { profile, coded, numbers } = column;
  const frequencies = tallied([...coded.codes].map((code) => [coded.values[code] ?? null, 1]));
  const present = sum(frequencies.values());
  const figures = {
    count: numbers.length,
    missing: numbers.length - present,
    distinct: frequencies.size,
    invalid: profile.invalid && present - numbers.filter(Number.isFinite).length,
    disguised: commonest(new Map([...frequencies].filter(([value]) => isPlaceholder(value)))),
    min: undefined,
    max: undefined,
  };
  return { ...column, frequencies, profile: { ...profile, ...figures } };
}

export const isWorseInNewer = (older: [broken: number, rows: number], newer: [broken: number, rows: number]): boolean =>
  logFisher([newer[0], newer[1] - newer[0]], [older[0], older[1] - older[0]]) < Math.log(SIGNIFICANCE);

/** Of the drafts that `learn` gives for the whole table, those that it also gives for the older rows, and the newer bear out. */
export function borneOut(learn: (table: Learning) => Draft[], table: Learning): Draft[] {
  const size = sampleSizeOf(table);
  const cut = Math.ceil(OLDER_SHARE * size);
  const older = { ...table, rows: cut, columns: withRows(table.columns, [...Array(cut).keys()]).map(bySample) };
  const earlier = new Map(learn(older).map((draft) => [nameOf(draft), draft]));
  const byName = new Map(table.columns.map((column) => [column.profile.name, column]));
  const rows = Array.from({ length: size }, (_, row) => rowOf(byName, row));
  return learn(table).flatMap(({ breaks, ...draft }) => {
    if (!breaks) return draft;
    const test = earlier.get(nameOf(draft))?.breaks;
    const tally = (some: SampleRow[]): [number, number] => [some.filter((row) => test?.(row)).length, some.length];
    if (!test || isWorseInNewer(tally(rows.slice(0, cut)), tally(rows.slice(cut)))) return [];
    return { mostFailing: (2 * rows.filter(breaks).length) / size + 0.005, ...draft };
  });
}

function rowOf(columns: Map<string, Column>, row: number): SampleRow {
  return {
    text(name) {
      const { values, codes } = (columns.get(name) as Column).coded;
      return values[codes[row] as number];
    },
    number: (name) => columns.get(name)?.numbers[row] ?? NaN,
  };
}
