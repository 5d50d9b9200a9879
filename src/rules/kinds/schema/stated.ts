import { leavesOf, looseName, overlap, withMembers } from '../../../fields/columns.js';
import { typeOf, type Column, type FieldType, type OwnType } from '../../../sql/column.js';
import { type Differences } from './baseline.js';

const SPELLINGS: [RegExp, FieldType, OwnType?][] = [
  [/^(text|string|n?(var)?char(acter( varying)?)?)$/, 'text'],
  [/^(tiny|small|medium|big)?int(eger|[248])?$/, 'integer'],
  [/^(number|numeric|decimal|float[48]?|real|double( precision)?)$/, 'number'],
  [/^bool(ean)?$/, 'boolean'],
  [/^date$/, 'date'],
  [/^(timestamp.*|datetime)$/, 'timestamp'],
  [/^uuid$/, 'text', 'uuid'],
  [/^jsonb?$/, 'text', 'json'],
];

const spellingOf = (type: string): (typeof SPELLINGS)[number] | undefined =>
  SPELLINGS.find(([pattern]) => pattern.test(type.toLowerCase().replace(/ ?\(.*\)/, '')));

export const familyOf = (type: string): FieldType | undefined => spellingOf(type)?.[1];

export const columnNamed = (name: string, columns: Column[]): Column | undefined =>
  withMembers(columns).find((column) => looseName(column.name) === looseName(name));

/** `numeric(12)` is `numeric(12,0)`. */
const sizeOf = (type: string): string | undefined =>
  /\(([\d, ]+)\)/.exec(type)?.[1]?.replaceAll(' ', '').replace(/,0$/, '');

function fits(column: Column, stated: string): boolean {
  const [, family, ownType] = spellingOf(stated) ?? [];
  const { type, nativeType } = column;
  const isOfFamily =
    type === family ||
    (family === 'number' && type === 'integer') ||
    (family === 'boolean' && /^(tinyint|bit)$/.test(nativeType));
  const agree = <T>(a?: T, b?: T): boolean => a === undefined || b === undefined || a === b;
  return !family || (isOfFamily && agree(ownType, column.ownType) && agree(sizeOf(stated), sizeOf(typeOf(column))));
}

/** A text file has no types, so there `converts` says whether most of a column's values are of the stated one. */
export function differencesFromStated(
  stated: Record<string, string>,
  columns: Column[],
  converts: (name: string) => boolean,
): Differences {
  const differences: Differences = { missing: [], retyped: [], added: [] };
  for (const [name, type] of Object.entries(stated)) {
    const column = columnNamed(name, columns);
    if (!column || column.fault) differences.missing.push(name);
    else if (column.untyped ? !converts(name) : !fits(column, type))
      differences.retyped.push({ name, is: column.untyped ? 'text' : typeOf(column), was: type });
  }
  const names = Object.keys(stated).map(looseName);
  const isStated = ({ name }: Column): boolean => names.includes(looseName(name));
  const isInStatedStruct = ({ name }: Column): boolean =>
    withMembers(columns).some((outer) => outer.members && isStated(outer) && overlap(outer.name, name));
  differences.added = leavesOf(columns).filter((column) => !isStated(column) && !isInStatedStruct(column));
  return differences;
}
