import { distance } from 'fastest-levenshtein';
import { familyOf } from '../sources/files/formats/formats.js';
import type { Table } from '../sources/source.js';
import type { Column } from '../sql/column.js';
import { looseName } from './columns.js';

const lettersOf = (name: string): string => looseName(name).replace(/[^\p{L}\p{N}]/gu, '');
const sorted = (text: string): string => [...text].sort().join('');

/** As `e_mail`, `emial` and `customer_email` are to `email`. */
function resembles(name: string, expected: string): boolean {
  const [own, wanted] = [lettersOf(name), lettersOf(expected)];
  const isPart = (part: string, whole: string): boolean => part.length > 3 && whole.includes(part);
  const isSlip = wanted.length > 3 && (sorted(own) === sorted(wanted) || distance(own, wanted) === 1);
  return own === wanted || isSlip || isPart(own, wanted) || (isPart(wanted, own) && own.length < wanted.length + 12);
}

/** A first row with none of the expected names may be data, and is then not repeated anywhere. */
export function judgedByNames({ columns, files = [] }: Table, expected: string[]): Column[] {
  const hasHeaderRow = files.map(familyOf).some((family) => family !== 'parquet' && family !== 'json');
  const names = new Set(expected.map(looseName));
  if (!hasHeaderRow || !names.size || columns.some(({ name }) => names.has(looseName(name)))) return columns;
  return columns.map((column) => ({
    ...column,
    isNamedByCell: !/^column\d+$/.test(column.name) && !expected.some((name) => resembles(column.name, name)),
  }));
}
