import { isNumeric, joinKeys, type FieldSql } from '../../../fields/field-sql.js';
import { groupColumns, hasRepeats, selectFrom } from '../../../metrics/row-set.js';
import type { Scratch } from '../../../sources/duckdb/scratch.js';
import { singleQuoted } from '../../../sql/dialect.js';
import { and, bracketed, isNotNull, not, or, when } from '../../../sql/predicate.js';
import { numbered, numberedNames, subquery, type Named } from '../../../sql/select.js';
import {
  added,
  bare,
  joined,
  NULL,
  predicate,
  sql,
  type Predicate,
  type Relation,
  type Sql,
  type Statement,
} from '../../../sql/sql.js';
import type { Side } from './sides.js';

/**
 * Keeps the rows that are not identical everywhere, as a table with these columns: `difference`, `changed` (the names of
 * the fields),  `key<i>`, `g<i>`, `bad<field>`, `shown<side>_<field>`, and, where a majority exists,
 * `agrees<side>_<field>`.
 */
export async function keepDifferences(
  sides: [Side, ...Side[]],
  fields: string[],
  tolerance: string | undefined,
  scratch: Scratch,
): Promise<Relation> {
  const [own] = sides;
  const keyNames = joined([...numberedNames('k', keysOf(own)), sql`nth`]);
  const [from, ...joinedSides] = await Promise.all(
    sides.map(async (side, index) => subquery(await pairedOff(side), sql`s${index}`)),
  );
  const positions = [...sides.keys()];
  const others = positions.slice(1);
  const has = (side: number): Predicate => isNotNull(sql`s${side}.nth`);
  const holdersOf = (field: number): number[] => positions.filter((side) => sides[side]?.fields[field]);
  const same = (a: number, b: number, field: number): Predicate =>
    equal(a, b, field, sides[a]?.fields[field] as FieldSql, tolerance);
  /** Each table is held against the task's own or, for a field that this lacks, against every other. */
  const pairsOf = (field: number): [number, number][] =>
    (own.fields[field] ? [0] : holdersOf(field)).flatMap((a) =>
      holdersOf(field).flatMap((b): [number, number][] => (a < b ? [[a, b]] : [])),
    );
  const differs = (field: number): Predicate =>
    and(has(0), or(...pairsOf(field).map(([a, b]) => bracketed(and(has(a), has(b), not(same(a, b, field)))))));
  const lacking = others.map((side) =>
    when(and(has(0), not(has(side))), singleQuoted(`(not in ${sides[side]?.names[0]})`)),
  );
  const anywhere = (column: Sql): Sql => sql`coalesce(${joined(positions.map((side) => sql`s${side}.${column}`))})`;

  function agreement(side: number, field: number): Sql {
    const holders = holdersOf(field);
    const count = (holds: (holder: number) => Predicate): Sql =>
      added(holders.map((holder) => sql`(${holds(holder)})::int`));
    const isMajority = (one: number): Predicate =>
      predicate`2 * (${count((other) => and(has(one), has(other), same(one, other, field)))}) > ${count(has)}`;
    const isContested = and(predicate`${count(has)} > 1`, or(...holders.map(isMajority)));
    return when(and(has(side), isContested), sql`(${isMajority(side)})::int`);
  }

  const changed = fields.map((name, field) => when(differs(field), singleQuoted(name)));
  const groups = numberedNames('g', own.groups).map(
    (group) => sql`case when ${has(0)} then s0.${group} else ${anywhere(group)} end`,
  );
  const columns: Named = {
    difference: sql`case when ${not(has(0))} then 'deleted' when ${not(or(...others.map(has)))} then 'new' else 'changed' end`,
    changed: sql`concat_ws(', ', ${joined([...changed, ...(others.length > 1 ? lacking : []), NULL])})`,
    ...numbered('key', numberedNames('key', own.key).map(anywhere)),
    ...numbered('g', groups),
  };
  for (const field of fields.keys()) {
    const holders = holdersOf(field);
    columns[`bad${field}`] = sql`(${differs(field)})::int`;
    for (const side of holders) columns[`shown${side}_${field}`] = sql`s${side}.shown${field}`;
    if (holders.length > 2) for (const side of holders) columns[`agrees${side}_${field}`] = agreement(side, field);
  }
  const joins = joinedSides.map((side) => sql`full join ${side} using (${keyNames})`);
  const where = or(...positions.map((side) => not(has(side))), ...fields.map((_, field) => bracketed(differs(field))));
  return scratch.keep(scratch.dialect.select({ columns, from: from as Relation, joins, where }));
}

export const keysOf = ({ rows, key }: Side): Sql[] => key.flatMap((value) => joinKeys(rows.source.dialect, value));

/** Rows that share a key are paired off in the order of their values, so that a surplus one is new or deleted. */
async function pairedOff(side: Side): Promise<Statement> {
  const { rows, key, fields } = side;
  const keys = keysOf(side);
  const order = joined([...fields.flatMap((value) => value?.sql ?? []), NULL]);
  const nth = (await hasRepeats(rows, keys))
    ? sql`row_number() over (partition by ${joined(keys)} order by ${order})`
    : sql`1`;
  const text = ({ raw }: FieldSql): Sql => sql`cast(${raw} as varchar)`;
  const columns: Named = { ...numbered('k', keys), nth, ...numbered('key', key.map(text)), ...groupColumns(side) };
  for (const [field, value] of fields.entries()) {
    if (!value) continue;
    columns[`v${field}`] = value.sql;
    columns[`invalid${field}`] = value.invalid;
    columns[`shown${field}`] = text(value);
  }
  return selectFrom(rows, { columns });
}

/** Whether two sides have the same value in a field. Never NULL. A value that does not convert equals nothing. */
function equal(a: number, b: number, field: number, { type }: FieldSql, tolerance?: string): Predicate {
  const [x, y] = [sql`s${a}.v${field}`, sql`s${b}.v${field}`];
  const amount = tolerance && isNumeric(type) ? bare(tolerance.replace('%', '').trim()) : undefined;
  const slack = amount && tolerance?.endsWith('%') ? sql`${amount} * 0.01 * greatest(abs(${x}), abs(${y}))` : amount;
  const isClose = slack ? sql` or abs(${x} - ${y}) <= ${slack}` : sql``;
  return predicate`coalesce((${x} is not distinct from ${y}${isClose}) and not s${a}.invalid${field} and not s${b}.invalid${field}, false)`;
}
