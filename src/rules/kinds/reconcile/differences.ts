import { isNumeric, joinKeys, type FieldSql } from '../../../fields/field-sql.js';
import { aliased, ordinals, rowsIn } from '../../../metrics/row-set.js';
import type { Scratch } from '../../../sources/duckdb/scratch.js';
import { and, not, or, singleQuoted, when } from '../../../sql/dialect.js';
import { collect } from '../../../support/collections.js';
import type { Side } from './sides.js';

const numbered = (prefix: string, count: number): string[] =>
  Array.from({ length: count }, (_, index) => prefix + index);

/**
 * Keeps the rows that are not identical everywhere, as a table with these columns: `difference`, `changed` (the names of
 * the fields), `proposed`, `key<i>`, `g<i>`, `bad<field>`, `shown<side>_<field>`, and, where a majority exists,
 * `agrees<side>_<field>`.
 */
export async function keepDifferences(
  sides: [Side, ...Side[]],
  fields: string[],
  tolerance: string | undefined,
  scratch: Scratch,
): Promise<string> {
  const [own] = sides;
  const keyNames = [...numbered('k', own.key.flatMap((value) => joinKeys(scratch.dialect, value)).length), 'nth'];
  const relations = await Promise.all(sides.map((side) => relationOf(side, scratch)));
  const joined = relations.map(
    (relation, index) =>
      `${index ? 'full join ' : ''}(${relation}) s${index}${index ? ` using (${keyNames.join(', ')})` : ''}`,
  );

  const positions = sides.map((_, index) => index);
  const others = positions.slice(1);
  const has = (side: number): string => `s${side}.nth is not null`;
  const holdersOf = (field: number): number[] => positions.filter((side) => sides[side]?.fields[field]);
  const same = (a: number, b: number, field: number): string =>
    equal(`s${a}`, `s${b}`, field, sides[a]?.fields[field] as FieldSql, tolerance);
  /** Each table is held against the task's own or, for a field that this lacks, against every other. */
  const pairsOf = (field: number): [number, number][] =>
    (own.fields[field] ? [0] : holdersOf(field)).flatMap((a) =>
      holdersOf(field).flatMap((b): [number, number][] => (a < b ? [[a, b]] : [])),
    );
  const differs = (field: number): string =>
    and(has(0), or(...pairsOf(field).map(([a, b]) => `(${and(has(a), has(b), not(same(a, b, field)))})`)));
  const lacking = others.map((side) =>
    when(and(has(0), not(has(side))), singleQuoted(`(not in ${sides[side]?.names[0]})`)),
  );
  const anywhere = (column: string): string => `coalesce(${positions.map((side) => `s${side}.${column}`).join(', ')})`;

  function agreements(field: number): string[] {
    const holders = holdersOf(field);
    const count = (holds: (side: number) => string): string =>
      holders.map((side) => `(${holds(side)})::int`).join(' + ');
    const isMajority = (side: number): string =>
      `2 * (${count((other) => and(has(side), has(other), same(side, other, field)))}) > ${count(has)}`;
    const isContested = and(`${count(has)} > 1`, or(...holders.map(isMajority)));
    return holders.map(
      (side) => `${when(and(has(side), isContested), `(${isMajority(side)})::int`)} as agrees${side}_${field}`,
    );
  }

  const cells = [
    `case when ${not(has(0))} then 'deleted' when ${not(or(...others.map(has)))} then 'new' else 'changed' end as difference`,
    `concat_ws(', ', ${[...fields.map((name, field) => when(differs(field), singleQuoted(name))), ...(others.length > 1 ? lacking : []), 'null'].join(', ')}) as changed`,
    ...numbered('key', own.key.length).map((column) => `${anywhere(column)} as ${column}`),
    ...numbered('g', own.groups.length).map(
      (column) => `case when ${has(0)} then s0.${column} else ${anywhere(column)} end as ${column}`,
    ),
    ...fields.flatMap((_, field) => [
      `(${differs(field)})::int as bad${field}`,
      ...holdersOf(field).map((side) => `s${side}.shown${field} as shown${side}_${field}`),
      ...(holdersOf(field).length > 2 ? agreements(field) : []),
    ]),
  ];
  const isDifferent = or(
    ...positions.map((side) => not(has(side))),
    ...fields.map((_, field) => `(${differs(field)})`),
  );
  return scratch.keep(`select ${cells.join(',\n')} from ${joined.join('\n')} where ${isDifferent}`);
}

/** Rows that share a key are paired off in the order of their values, so that a surplus one is new or deleted. */
async function relationOf({ rows, key, groups, fields }: Side, scratch: Scratch): Promise<string> {
  const keys = key.flatMap((value) => joinKeys(scratch.dialect, value));
  const values = fields.filter((value) => value !== undefined);
  const repeats = await collect(
    scratch.query(
      `select ${keys.join(', ')} from ${rowsIn(rows)} group by ${ordinals(keys.length)} having count(*) > 1 limit 1`,
    ),
  );
  const nth = repeats.length
    ? `row_number() over (partition by ${keys.join(', ')} order by ${[...values.map(({ sql }) => sql), 'null'].join(', ')})`
    : '1';
  const text = ({ raw }: FieldSql): string => `cast(${raw} as varchar)`;
  const cells = [
    ...aliased(keys, 'k'),
    `${nth} as nth`,
    ...aliased(key.map(text), 'key'),
    ...aliased(
      groups.map(({ sql }) => sql),
      'g',
    ),
    ...fields.flatMap((value, field) =>
      value
        ? [`${value.sql} as v${field}`, `${value.invalid} as invalid${field}`, `${text(value)} as shown${field}`]
        : [],
    ),
  ];
  return `select ${cells.join(', ')} from ${rowsIn(rows)}`;
}

/** Never NULL. A value that does not convert equals nothing. */
function equal(a: string, b: string, field: number, { type }: FieldSql, tolerance?: string): string {
  const [x, y] = [`${a}.v${field}`, `${b}.v${field}`];
  const slack = tolerance?.endsWith('%')
    ? `${tolerance.slice(0, -1)} * 0.01 * greatest(abs(${x}), abs(${y}))`
    : tolerance;
  const isClose = slack && isNumeric(type) ? ` or abs(${x} - ${y}) <= ${slack}` : '';
  return `coalesce((${x} is not distinct from ${y}${isClose}) and not ${a}.invalid${field} and not ${b}.invalid${field}, false)`;
}
