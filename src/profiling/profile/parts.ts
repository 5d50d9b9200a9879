import { overlap } from '../../fields/columns.js';
import type { TableRowSet } from '../../metrics/row-set.js';
import { inTurn } from '../../support/collections.js';
import type { ColumnProfile } from './profile.js';
import { examine } from './table.js';

/** The fields that the task binds to parts. One that has a column's name gives way to the column. */
export async function profilesOfParts(rows: TableRowSet, columns: ColumnProfile[]): Promise<ColumnProfile[]> {
  const { table } = rows;
  const parts = Object.entries(table.naming.bind).filter(
    ([name, { of }]) => of && table.has(of) && !table.hasColumn(name),
  );
  // Each apart, since their patterns together are more than a server keeps compiled.
  const found = await inTurn(parts, async ([name, { part, of }]) =>
    (await examine(rows, {}, [name])).columns.map(({ profile, own }) => {
      const isFromPersonal = columns.some(
        (column) => column.isPersonal && own.columns.some((source) => overlap(source, column.name)),
      );
      const isPersonal = profile.isPersonal || isFromPersonal;
      return { ...profile, meaning: `${part} of ${of}`, partOf: own.columns, isPersonal };
    }),
  );
  return found.flat();
}
