import { NotFound } from '../../support/errors.js';
import { textOf, type Fields } from '../../support/input.js';

const USUAL_SIZE = 50;
const LARGEST_SIZE = 500;

export interface Paged<T> {
  items: T[];
  page: number;
  /** The number of the next page; null on the last. */
  next: number | null;
  previous: number | null;
}

const wholeNumber = (value: unknown, fallback: number): number =>
  /^[1-9]\d{0,6}$/.test(textOf(value)) ? Number(value) : fallback;

/** Reads `?page=` and `?limit=`, and asks for one row more to learn whether another page follows. */
export async function paged<T>(
  query: Fields,
  find: (limit: number, offset: number) => Promise<T[]> | T[],
): Promise<Paged<T>> {
  const [page, size] = [wholeNumber(query.page, 1), Math.min(LARGEST_SIZE, wholeNumber(query.limit, USUAL_SIZE))];
  const items = await find(size + 1, (page - 1) * size);
  return {
    items: items.slice(0, size),
    page,
    next: items.length > size ? page + 1 : null,
    previous: page > 1 ? page - 1 : null,
  };
}

export function idOf(value: unknown): number {
  if (!/^\d{1,10}$/.test(textOf(value)) || Number(value) >= 2 ** 31)
    throw new NotFound('There is nothing with that id.');
  return Number(value);
}

export function uuidOf(value: unknown): string {
  if (!/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.test(textOf(value)))
    throw new NotFound('There is nothing with that id.');
  return textOf(value);
}

/** A filter that was left empty does not filter. */
export const filterOf = (value: unknown): string | undefined => textOf(value) || undefined;
