import { isNumeric, joinKeys, type FieldSql } from '../../../fields/field-sql.js';
import { aliased, rawColumn, rowsIn, type TableRowSet } from '../../../metrics/row-set.js';
import { not, when } from '../../../sql/dialect.js';
import { runsOf } from '../../../support/collections.js';
import type { Candidate, Candidates, PlanContext } from '../../kind.js';
import { sidesOf, type ReconcileOptions } from './sides.js';

/** The records of every table, key by key. */
export async function candidatesByKey(
  options: ReconcileOptions,
  rowSet: TableRowSet,
  context: PlanContext,
): Promise<Candidates> {
  const { sides, fields, scratch } = await sidesOf(options, rowSet, context, true);
  const shown = (value?: FieldSql): string =>
    value ? `cast(${when(not(value.missing), value.raw)} as varchar)` : 'null';
  const number = (value?: FieldSql): string =>
    value && isNumeric(value.type) ? `cast(${value.sql} as varchar)` : 'null';
  const selects = sides.map(({ rows, key, fields: values }, position) => {
    // A record whose key is missing or unreadable matches no other.
    const loner = `case when ${key.map(({ sql }) => `${sql} is null`).join(' and ')} then row_number() over () * ${sides.length} + ${position} else 0 end`;
    const cells = [String(position), ...key.map(shown), ...values.map(shown), ...values.map(number)];
    return `select ${[...aliased([...key.flatMap((value) => joinKeys(scratch.dialect, value)), loner], 'k'), ...aliased(cells, 'c')].join(', ')} from ${rowsIn(rows)}`;
  });
  const { key } = sides[0];
  const width = key.flatMap((value) => joinKeys(scratch.dialect, value)).length + 1;

  async function* things(): AsyncGenerator<Candidate[]> {
    for await (const records of runsOf(
      scratch.query(`select * from (${selects.join('\nunion all ')}) _u order by all`),
      (row) => JSON.stringify(row.slice(0, width)),
    )) {
      yield records.map((row) => {
        const [position, ...cells] = row.slice(width);
        return {
          origin: sides[Number(position)]?.names[0] ?? '',
          key: cells.splice(0, key.length),
          fields: cells.splice(0, fields.length),
          numbers: cells,
        };
      });
    }
  }
  const cellOf = (values: (FieldSql | undefined)[]): ReturnType<typeof rawColumn> => {
    const known = values.filter((value) => value !== undefined);
    return { ...rawColumn(known[0] as FieldSql), sensitive: known.some(({ sensitive }) => sensitive) };
  };
  return {
    tables: sides.map(({ names }) => names),
    key: key.map((_, index) => cellOf(sides.map((side) => side.key[index]))),
    fields: fields.map((_, index) => cellOf(sides.map((side) => side.fields[index]))),
    things: things(),
  };
}
