import type { Tenure } from '../../../definitions/fence/claim.js';

type Joined = Tenure & { joins: number[]; isUndone?: boolean };

/** The join by which it was over, or which has been undone. */
const lapseOf = ({ until = Infinity, joins, isUndone }: Joined): number | undefined =>
  joins.find((join) => until <= join) ?? (isUndone ? joins.at(-1) : undefined);

/**
 * The tenures as they count at their present addresses. What happened before a join keeps its order, but comes just
 * before that join, and so after all that has happened here. What an open task once read there opens nothing here.
 */
export function afterJoins<T extends Joined>(tenures: T[]): (T & { lapsedBy?: number })[] {
  const counted = tenures.filter((one) => one.team || !lapseOf(one));
  // Each join that a moment precedes is put before it, and these lists then sort as the moments are to.
  const delayed = (moment: number, { joins }: T): number[] =>
    joins.reduce((list, join) => (Number(list[0]) < join ? [join - 0.5, ...list] : list), [moment]);
  const late = counted
    .flatMap((one) => [one.from, one.until ?? one.from].map((moment) => delayed(moment, one)))
    .filter(({ length }) => length > 1)
    .sort((a, b) => a.map((moment, index) => moment - (b[index] ?? 0)).find(Boolean) ?? 0);
  const fractions = new Map(late.map((list, rank) => [String(list), rank / late.length / 2]));
  const momentOf = (list: number[]): number => Number(list[0]) + (fractions.get(String(list)) ?? 0);
  return counted.map((one) => ({
    ...one,
    lapsedBy: lapseOf(one),
    from: momentOf(delayed(one.from, one)),
    until: one.until && momentOf(delayed(one.until, one)),
  }));
}
