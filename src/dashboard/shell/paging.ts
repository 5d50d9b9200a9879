import type { PageQuery, Paged } from './dto.js';

const LARGEST_SIZE = 500;

/** Asks for one row more than the page holds, to learn whether another follows. */
export async function paged<T>(
  { page = 1, limit = 50 }: PageQuery,
  rows: T[] | ((limit: number, offset: number) => Promise<T[]>),
): Promise<Paged<T>> {
  const size = Math.min(LARGEST_SIZE, limit);
  const offset = (page - 1) * size;
  const items = Array.isArray(rows) ? rows.slice(offset) : await rows(size + 1, offset);
  return {
    items: items.slice(0, size),
    page,
    next: items.length > size ? page + 1 : null,
    previous: page > 1 ? page - 1 : null,
  };
}
