import { isNumeric, type FieldSql } from '../../../fields/field-sql.js';
import {
  expressionsOf,
  rawColumn,
  selectFrom,
  type SelectedColumn,
  type TableRowSet,
} from '../../../metrics/row-set.js';
import { and, isNull, not, when } from '../../../sql/predicate.js';
import { subquery, unionAll } from '../../../sql/select.js';
import { NULL, sql, type Sql } from '../../../sql/sql.js';
import { runsOf } from '../../../support/collections.js';
import type { Candidate, Candidates, PrepareContext } from '../../kind.js';
import { keysOf } from './differences.js';
import { sidesOf, type ReconcileOptions, type Side } from './sides.js';

/** The records of every table, key by key. */
export async function candidatesByKey(
  options: ReconcileOptions,
  rowSet: TableRowSet,
  context: PrepareContext,
): Promise<Candidates> {
  const { sides, fields, scratch } = await sidesOf(options, rowSet, context, true);
  const shown = (value?: FieldSql): Sql =>
    value ? sql`cast(${when(not(value.missing), value.raw)} as varchar)` : NULL;
  const number = (value?: FieldSql): Sql =>
    value && isNumeric(value.type) ? sql`cast(${value.sql} as varchar)` : NULL;
  const selects = sides.map((side, position) => {
    const { rows, key, fields: values } = side;
    // A record whose key is missing or unreadable matches no other.
    const loner = sql`case when ${and(...expressionsOf(key).map(isNull))} then row_number() over () * ${sides.length} + ${position} else 0 end`;
    const selected = [...key.map(shown), ...values.map(shown), ...values.map(number)];
    return selectFrom(rows, { columns: [...keysOf(side), loner, sql`${position}`, ...selected] });
  });
  const { key } = sides[0];
  const width = keysOf(sides[0]).length + 1;

  async function* things(): AsyncGenerator<Candidate[]> {
    const sorted = scratch.dialect.select({ from: subquery(unionAll(selects), sql`_u`), orderBy: [sql`all`] });
    for await (const records of runsOf(scratch.query(sorted), (row) => JSON.stringify(row.slice(0, width)))) {
      yield records.map((row) => {
        const [position, ...cells] = row.slice(width);
        const [origin] = (sides[Number(position)] as Side).names;
        return { origin, key: cells.splice(0, key.length), fields: cells.splice(0, fields.length), numbers: cells };
      });
    }
  }
  const columnOf = (values: (FieldSql | undefined)[]): SelectedColumn => {
    const known = values.filter((value) => value !== undefined);
    return { ...rawColumn(known[0] as FieldSql), sensitive: known.some(({ sensitive }) => sensitive) };
  };
  return {
    tables: sides.map(({ names }) => names),
    key: key.map((_, index) => columnOf(sides.map((side) => side.key[index]))),
    fields: fields.map((_, index) => columnOf(sides.map((side) => side.fields[index]))),
    things: things(),
  };
}
