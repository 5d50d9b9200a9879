import { COMBINATIONS } from '../definitions/options.js';
import type { Candidate } from '../rules/kind.js';
import type { Row } from '../sources/source.js';
import { Exact } from '../support/exact.js';

export interface Recipe {
  /** The origins that add records, the most trusted first. Undefined keeps every record, in the order given. */
  trust?: string[];
  by: 'record' | 'field';
  /** For each field: its own ranking of origins, or one way to combine its numbers. */
  fields: (string[] | undefined)[];
}

interface BestRecord {
  key: Row;
  values: Row;
  origins: Row;
}

type Combination = (typeof COMBINATIONS)[number];

const COMBINE: Record<Combination, (numbers: string[]) => Exact> = {
  sum: (numbers) => numbers.reduce((total, number) => total.plus(number), new Exact(0)),
  mean: (numbers) => COMBINE.sum(numbers).div(numbers.length).toSignificantDigits(30),
  min: (numbers) => numbers.map((number) => new Exact(number)).reduce((a, b) => (a.lt(b) ? a : b)),
  max: (numbers) => numbers.map((number) => new Exact(number)).reduce((a, b) => (a.gt(b) ? a : b)),
};

export const combinationOf = (own: string[] | undefined): Combination | undefined =>
  COMBINATIONS.find((name) => own?.length === 1 && own[0] === name);

/** Merges the records of one thing. A less trusted one fills gaps, and never overwrites. */
export function bestRecord(records: Candidate[], { trust, by, fields }: Recipe): BestRecord | undefined {
  const ranked = (ranking?: string[]): Candidate[] =>
    ranking?.flatMap((name) => records.filter(({ origin }) => origin === name)) ?? records;
  const trusted = ranked(trust);
  const [best] = trusted;
  if (!best) return undefined;

  const chosen = fields.map((own, index): [value: string | null, origin: string | null] => {
    const combination = combinationOf(own);
    if (combination) {
      const counted = trusted.filter(({ numbers }) => numbers[index] !== null);
      if (!counted.length) return [null, null];
      const combined = COMBINE[combination](counted.flatMap(({ numbers }) => numbers[index] ?? []));
      return [combined.toFixed(), `${combination} of ${counted.map(({ origin }) => origin).join(', ')}`];
    }
    const giver = (own ? ranked(own) : by === 'record' ? [best] : trusted).find(
      (record) => record.fields[index] !== null,
    );
    return [giver?.fields[index] ?? null, giver?.origin ?? null];
  });
  return { key: best.key, values: chosen.map(([value]) => value), origins: chosen.map(([, origin]) => origin) };
}
