import { percent } from '../../support/wording.js';
import { isAmount } from './amounts.js';
import { fitsInSql } from './names.js';
import type { Column, Draft, Learning } from './suggestion.js';

const MOST_COLUMNS = 14;
/** Different rows in which no term is zero or one. With fewer, a sum may balance by chance. */
const FEWEST_PROOFS = 20;
const MOST_BROKEN = 0.02;
/** A sum that is rounded to cents may be out by one. */
const CENT = 0.01;
const NOISE = 1e-6;
const GLANCE = 40;

interface Formula {
  terms: Column[];
  write(...terms: string[]): string;
  compute(a: number, b: number, c: number): number;
}

function* formulasOver(columns: Column[]): Generator<Formula> {
  const pairs = columns.flatMap((a, index) => columns.slice(index + 1).map((b) => [a, b] as [Column, Column]));
  for (const terms of pairs) yield { terms, write: (a, b) => `${a} + ${b}`, compute: (a, b) => a + b };
  for (const terms of pairs) yield { terms, write: (a, b) => `${a} * ${b}`, compute: (a, b) => a * b };
  for (const pair of pairs)
    for (const third of columns.filter((one) => !pair.includes(one))) {
      const terms = [...pair, third];
      if (columns.indexOf(third) > columns.indexOf(pair[1]))
        yield { terms, write: (a, b, c) => `${a} + ${b} + ${c}`, compute: (a, b, c) => a + b + c };
      yield { terms, write: (a, b, c) => `${a} + ${b} - ${c}`, compute: (a, b, c) => a + b - c };
      yield { terms, write: (a, b, c) => `${a} * ${b} - ${c}`, compute: (a, b, c) => a * b - c };
    }
}

/** Sums and products that hold in nearly every row, each said once. A total tends to come after its terms. */
export function balanceDrafts({ columns }: Learning): Draft[] {
  const amounts = columns
    .filter((column) => isAmount(column) && !column.profile.invalid && fitsInSql(column.profile.name))
    .slice(0, MOST_COLUMNS);
  const said: Column[][] = [];
  return amounts.toReversed().flatMap((total) => {
    for (const formula of formulasOver(amounts.filter((one) => one !== total))) {
      if (said.some((others) => [total, ...formula.terms].filter((one) => others.includes(one)).length > 2)) continue;
      const draft = balanceDraft(total, formula);
      if (!draft) continue;
      said.push([total, ...formula.terms]);
      return draft;
    }
    return [];
  });
}

function balanceDraft(total: Column, { terms, write, compute }: Formula): Draft | undefined {
  const gapOf = ([sum = NaN, a = NaN, b = NaN, c = NaN]: number[]): number => Math.abs(sum - compute(a, b, c));
  const rowAt = (row: number): number[] => [total, ...terms].map(({ numbers }) => numbers[row] ?? NaN);
  const isOut = (values: number[]): boolean => gapOf(values) > CENT + NOISE;
  for (let [row, out] = [0, 0]; row < GLANCE; row++) if (isOut(rowAt(row)) && ++out > 3) return undefined;

  const rows = total.numbers.map((_, row) => rowAt(row)).filter((values) => values.every(Number.isFinite));
  const held = rows.filter((values) => !isOut(values));
  const proofs = new Set(
    held.filter((values) => values.every((one) => Math.abs(one) > 5 * CENT && one !== 1)).map(String),
  );
  if (proofs.size < FEWEST_PROOFS || held.length < (1 - MOST_BROKEN) * rows.length) return undefined;

  const names = [total, ...terms].map(({ profile }) => profile.name);
  const [left, ...right] = names.map((name) => `{${name}}`);
  const isExact =
    held.every((values) => gapOf(values) < NOISE) &&
    ![total, ...terms].some(({ nativeType }) => /float|double|real/.test(nativeType));
  return {
    label: `${total.profile.name}_adds_up`,
    rule: {
      kind: 'expression',
      expect: isExact ? `${left} = ${write(...right)}` : `abs(${left} - (${write(...right)})) < 0.015`,
    },
    reason:
      held.length === rows.length
        ? 'It holds in every row.'
        : `It holds in ${percent((100 * held.length) / rows.length)}% of rows.`,
    breaks: (row) => isOut(names.map((name) => row.number(name))),
  };
}
