import { distance } from 'fastest-levenshtein';
import type { Findings } from '../profile/table.js';

export type Column = Findings['columns'][number];

/** A table as rules are learned from it. The rows of its sample are oldest first. */
export interface Learning {
  /** What the source calls it. */
  table: string;
  rows: number;
  columns: Column[];
}

/** One row of the sample, by the names of its columns. */
export interface SampleRow {
  text(column: string): string | undefined;
  /** NaN where there is none. */
  number(column: string): number;
}

/** A rule as a config would hold it, before it has been tried on the source. */
export interface Draft {
  /** The end of its name, which starts with its `field` if it has one. */
  label: string;
  rule: Record<string, unknown>;
  reason: string;
  /** Present if it is a generalisation, which the newer rows must then bear out. */
  breaks?(row: SampleRow): boolean;
  /** With a larger share of the table failing, it is the rule that is wrong. */
  mostFailing?: number;
  /** The label of a stronger rule on the same field, beside which it is not needed. */
  standsInFor?: string;
  /** Whether its fields would do as the task's key. */
  isKey?: boolean;
}

export const nameOf = ({ label, rule: { field } }: Draft): string =>
  typeof field === 'string' ? `${field}_${label}` : label;

/** For a test of one column's text, which a missing value never breaks. */
export const brokenUnless =
  (column: string, passes: (text: string) => boolean): Draft['breaks'] =>
  (row) => {
    const text = row.text(column);
    return text !== undefined && !passes(text);
  };

export const withoutStandIns = <T extends Draft>(drafts: T[]): T[] =>
  drafts.filter(
    ({ standsInFor, rule }) => !drafts.some((other) => other.label === standsInFor && other.rule.field === rule.field),
  );

const squeezed = (text: string): string =>
  text
    .normalize('NFKD')
    .replace(/[\s\p{M}.]/gu, '')
    .toLowerCase();

/** Whether one value could be the other, mistyped. `share` is how much of it may be wrong. */
export function looksMistyped(value: string, usual: string, share = 0.34): boolean {
  const [a, b] = [squeezed(value), squeezed(usual)];
  const allowed = Math.floor(share * b.length);
  return Math.abs(a.length - b.length) <= allowed && distance(a.slice(0, 300), b.slice(0, 300)) <= allowed;
}

const PRINTED_TYPE =
  /^_|\[\d*\]$|^(array|jsonb?|xml|hstore|struct|map|set|interval|time|timetz|bytea|\w*blob|(var)?binary|(int[48]|num|ts|tstz|date)(multi)?range|tsvector|geometry|point)\b/i;

/** Its text is only how the server prints it, so neither its shape nor its digits say anything. */
export const isPrinted = ({ nativeType }: Column): boolean => PRINTED_TYPE.test(nativeType);
