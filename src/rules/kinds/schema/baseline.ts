import { hasHiddenName, HIDDEN_NAME, looseName, mayBeCell } from '../../../fields/columns.js';
import { typeOf, type Column } from '../../../sql/column.js';
import type { Mask } from '../../../support/mask.js';

/** A column as a run remembers it. What a baseline does not record is not compared. */
export interface KnownColumn {
  name: string;
  /** Stands in for a name that may be a cell. */
  masked?: string;
  type: string;
  fullType?: string;
  notNull?: boolean;
}

export interface Differences {
  missing: string[];
  retyped: { name: string; is: string; was: string }[];
  added: Column[];
}

export function remembered(column: Column, mask: Mask): KnownColumn {
  const { name, nativeType: type, fullType, notNull } = column;
  const identity = hasHiddenName(column) ? { name: HIDDEN_NAME, masked: mask(looseName(name)) } : { name };
  return { ...identity, type, fullType, notNull };
}

function isSameColumn({ name, masked }: KnownColumn, column: Column, mask: Mask): boolean {
  if (masked) return masked === mask(looseName(column.name));
  return name === HIDDEN_NAME ? mayBeCell(column.name) : looseName(name) === looseName(column.name);
}

function changeOf(known: KnownColumn, column: Column): { is: string; was: string } | undefined {
  const [is, was] = [typeOf(column), known.fullType ?? known.type];
  if (known.type !== column.nativeType || (known.fullType && was !== is)) return { is, was };
  return known.notNull && !column.notNull ? { is: `${is} with NULLs allowed`, was: `${was} NOT NULL` } : undefined;
}

export function differencesFromBaseline(baseline: KnownColumn[], columns: Column[], mask: Mask): Differences {
  const differences: Differences = { missing: [], retyped: [], added: [] };
  const byName = new Map(columns.map((column) => [column.name, column]));
  const matched = new Set<Column>();
  for (const known of baseline) {
    const exact = byName.get(known.name);
    const found = exact ? [exact] : columns.filter((one) => isSameColumn(known, one, mask));
    // Of two names that differ only in case, one does not stand in for the other.
    const own = found.filter((one) => one === exact || !baseline.some(({ name }) => name === one.name));
    for (const column of own) matched.add(column);
    const changes = own.map((column) => changeOf(known, column));
    if (!own.length || own.some(({ fault }) => fault)) differences.missing.push(known.name);
    else if (changes[0] && changes.every(Boolean)) differences.retyped.push({ name: known.name, ...changes[0] });
  }
  differences.added = columns.filter((column) => !matched.has(column));
  return differences;
}
