import type { Row } from '../../sources/source.js';
import type { Column } from '../../sql/column.js';
import { or, when } from '../../sql/predicate.js';
import { sql } from '../../sql/sql.js';
import { cached, distinct } from '../../support/collections.js';
import type { Draft } from './draft.js';
import type { Mender } from './menders.js';

export interface Cell {
  column: Column;
  old: string | null;
}

/** All that is to be done to one row. */
export interface Change {
  /** For a file, the row's place in it, from 1. */
  number: number;
  key: Cell[];
  cells: (Cell & { value: string })[];
  /** The other cells that the new values rest on. */
  grounds: Cell[];
  rules: string[];
}

/** In the order of the key or, without one, of the file. */
export async function* changesIn(draft: Draft, menders: Mender[], key: Column[]): AsyncGenerator<Change[]> {
  const { copy, columns: targets } = draft;
  const read = distinct([...key, ...targets, ...menders.flatMap(({ grounds }) => grounds)]);
  const news = targets.flatMap((column) => [
    when(draft.isChanged(column), draft.newValue(column)),
    draft.rulesOf(column),
  ]);
  const order = key.flatMap((column) => [
    ...(column.type === 'integer' ? [sql`try_cast(${copy.cell(column)} as hugeint)`] : []),
    copy.cell(column),
  ]);
  const select = draft.select({
    columns: [...read.map((column) => copy.cell(column)), ...news, copy.number],
    where: or(...targets.map((column) => draft.isChanged(column))),
    orderBy: key.length ? order : [copy.number],
  });

  const known = new Map<string, Mender[]>();
  function changeOf(row: Row): Change {
    const cellOf = (column: Column): Cell => ({ column, old: row[read.indexOf(column)] ?? null });
    const cells: Change['cells'] = [];
    let places = '';
    targets.forEach((column, index) => {
      const [value, rules] = row.slice(read.length + 2 * index);
      if (typeof value !== 'string') return;
      cells.push({ ...cellOf(column), value });
      places += rules;
    });
    const by = cached(known, places, () =>
      distinct(places.match(/\d+/g) ?? []).map((place) => menders[Number(place)] as Mender),
    );
    const isNamed = (column: Column): boolean => key.includes(column) || cells.some((cell) => cell.column === column);
    const grounds = distinct(by.flatMap((mender) => mender.grounds)).filter((column) => !isNamed(column));
    const rules = by.map(({ check }) => check.name);
    return { number: Number(row.at(-1)), key: key.map(cellOf), cells, grounds: grounds.map(cellOf), rules };
  }
  for await (const batch of draft.scratch.query(select)) yield batch.map(changeOf);
}
