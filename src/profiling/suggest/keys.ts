import { isTemporal } from '../../fields/field-sql.js';
import { sum } from '../../support/collections.js';
import { spaced } from '../profile/meaning.js';
import { isIdentifier, isOwnKeyName } from './names.js';
import type { Column, Draft, Learning } from './suggestion.js';

/** In fewer rows, values differ by chance, unless the name says that they must. */
const FEWEST_ROWS = 100;
const SLIPS = 0.002;
/** A table's own id is still its key after a load has been doubled. */
const DOUBLED = 0.1;
const COUNTS_UP = /(^| )(line|seq|sequence|position|pos|item|version|revision|step|day|date|month|year)( |$)/;
/** A pair of columns is no key by chance if this many rows would otherwise have shared both. */
const FEWEST_COLLISIONS = 5;
const MOST_PAIRS = 2;

const presentIn = ({ coded }: Column): number[] => [...coded.codes].filter((code) => code >= 0);
const repeatedShare = (codes: (number | string)[]): number => 1 - new Set(codes).size / codes.length;

/** The likeliest key first. The source is yet to confirm each. */
export function uniqueDrafts(table: Learning): Draft[] {
  const singles = table.columns.flatMap((column, position) => singleDraft(column, position, table) ?? []);
  const own = singles.filter(({ mostFailing }) => mostFailing === DOUBLED);
  return [...own, ...singles.filter((one) => !own.includes(one)), ...(own.length ? [] : pairDrafts(table))];
}

/** Amounts and times are often all different by chance, so only what looks like an identifier is held to it. */
function singleDraft(column: Column, position: number, { table, rows }: Learning): Draft | undefined {
  const { name: field, meaning, type, missing, isPersonal } = column.profile;
  const isOwn = isOwnKeyName(field, table);
  const mayIdentify =
    isIdentifier(field) ||
    meaning === 'uuid' ||
    meaning === 'email' ||
    (!position && type !== 'number' && !isTemporal(type));
  const isFirstCode = !position && isIdentifier(field);
  const fewest = isOwn ? 1 : isFirstCode ? FEWEST_ROWS / 10 : FEWEST_ROWS;
  const mostFailing = isOwn ? DOUBLED : SLIPS;
  const repeated = repeatedShare(presentIn(column));
  if (!(isOwn || mayIdentify) || rows - missing < fewest || !(repeated <= mostFailing)) return undefined;
  return {
    label: 'unique',
    rule: { kind: 'unique', field },
    reason: `${repeated ? 'Hardly any' : 'No'} value repeats.`,
    mostFailing,
    isKey: missing <= SLIPS * rows && !isPersonal && (isOwn || isIdentifier(field) || meaning === 'uuid'),
  };
}

/** The chance that two rows have the same value. */
function likenessOf(column: Column): number {
  const codes = presentIn(column);
  const counts = new Int32Array(column.coded.values.length);
  for (const code of codes) counts[code] = (counts[code] as number) + 1;
  return sum(counts.map((count) => count * (count - 1))) / (codes.length * (codes.length - 1));
}

function pairDrafts({ columns, rows }: Learning): Draft[] {
  if (rows < FEWEST_ROWS) return [];
  const parts = columns
    .filter(({ profile: { name, type, missing, isPersonal } }) => {
      const isPart = isIdentifier(name) || isTemporal(type) || COUNTS_UP.test(spaced(name));
      return isPart && !missing && !isPersonal && type !== 'number';
    })
    .slice(0, 8)
    .map((column) => ({ name: column.profile.name, codes: column.coded.codes, likeness: likenessOf(column) }));
  const pairs = parts.flatMap((second, index) => parts.slice(0, index).map((first) => [first, second] as const));
  return pairs
    .filter(([a, b]) => (rows ** 2 / 2) * a.likeness * b.likeness >= FEWEST_COLLISIONS)
    .filter(([a, b]) => repeatedShare([...a.codes].map((code, row) => `${code} ${b.codes[row]}`)) <= SLIPS)
    .slice(0, MOST_PAIRS)
    .map(([a, b]) => ({
      label: `${a.name}_${b.name}_unique`,
      rule: { kind: 'unique', fields: [a.name, b.name] },
      reason: 'No two rows share both, which by chance many would.',
      mostFailing: SLIPS,
      isKey: true,
    }));
}

export const fieldsIn = ({ field, fields, from }: Draft['rule']): string[] =>
  [field, fields, from].flat().filter((name) => typeof name === 'string');

/** Whether the rule names the column, as a field or in its SQL. */
export const concerns = (rule: Draft['rule'], column: string): boolean =>
  fieldsIn(rule).includes(column) || String(rule.expect).includes(`{${column}}`);

/** A second pair says little more than the first, and any says nothing beside a key of one column. */
export function withOneKey<T extends Draft>(drafts: T[]): T[] {
  const key = drafts.find(({ isKey }) => isKey);
  return drafts.filter((draft) => draft === key || !(draft.isKey && draft.rule.fields));
}
