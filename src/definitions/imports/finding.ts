import { isRecord } from '../../support/collections.js';
import type { Section } from '../options.js';

/** What one test of another tool becomes. With neither a rule nor a key it is skipped, and `note` says why. */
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
  table: string;
  task?: Section;
  findings: Finding[];
}

export const skipped = (note: string): Translation => ({ note });
export const mapOf = (value: unknown): Section => (isRecord(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (value === undefined || value === null ? [] : [value].flat());
export const mapsOf = (value: unknown): Section[] => listOf(value).map(mapOf);
export const textOf = (value: unknown): string | undefined =>
  value === undefined || value === null ? undefined : String(value);

/** Adds keys to a translation's rule, and to its note. */
export function amended({ rule, note }: Translation, keys: Section, more?: string): Translation {
  const given = Object.entries(keys).filter(([, value]) => value !== undefined);
  return rule
    ? { rule: { ...rule, ...Object.fromEntries(given) }, note: [note, more].filter(Boolean).join(' ') || undefined }
    : { note };
}
