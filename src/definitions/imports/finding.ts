import { distinct, isRecord, listOf } from '../../support/collections.js';
import type { Section } from '../options.js';

/** What one test of another tool becomes. Without a rule it is skipped, and `note` says why. */
export interface Translation {
  rule?: Section;
  /** Beside a rule: how the rule differs from the test. */
  note?: string;
}

export interface Finding extends Translation {
  /** The test, as the report names it. The rule is named after it. */
  test: string;
}

export interface ImportedTable {
  name: string;
  /** Absent if none of its findings is a rule. */
  table?: string;
  task?: Section;
  findings: Finding[];
  /** The tables that it is built from, whether or not they have tests. */
  madeFrom?: ImportedTable[];
}

/** A file that gave no findings, and why. */
export interface PassedOver {
  path: string;
  reason: string;
}

export interface Import {
  tables: ImportedTable[];
  passedOver: PassedOver[];
}

export const skipped = (note: string): Translation => ({ note });
export const mapOf = (value: unknown): Section => (isRecord(value) ? value : {});

export const mapsOf = (value: unknown): Section[] => listOf(value).map(mapOf);
export const textOf = (value: unknown): string | undefined =>
  value === undefined || value === null ? undefined : String(value);

/** The notes that apply, as one. */
export const joined = (...notes: (string | false | undefined)[]): string | undefined =>
  distinct(notes.filter(Boolean)).join(' ') || undefined;

/** Adds keys to a translation's rule, and to its note. */
export function amended({ rule, note }: Translation, keys: Section, more?: string): Translation {
  const given = Object.entries(keys).filter(([, value]) => value !== undefined);
  return rule ? { rule: { ...rule, ...Object.fromEntries(given) }, note: joined(note, more) } : { note };
}

/** A rule's `{field}` is NULL where it is blank, so SQL that looks for blank text needs the bare column. */
export const looksForBlanks = (sql: string): boolean => /'\s*'|\b(trim|length|len|char_length)\s*\(/i.test(sql);
