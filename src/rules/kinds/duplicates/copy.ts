import { ROW } from '../../../fields/bound-table.js';
import type { FieldSql } from '../../../fields/field-sql.js';
import type { Sides } from '../../../matching/clusters.js';
import { standardiser } from '../../../matching/standardise.js';
import { expressionsOf, movedTo, readFrom, type RowSet, type TableRowSet } from '../../../metrics/row-set.js';
import type { Scratch } from '../../../sources/duckdb/scratch.js';
import { isNull } from '../../../sql/predicate.js';
import { relation, sql, type Relation, type Sql } from '../../../sql/sql.js';
import { collect, distinct, inTurn } from '../../../support/collections.js';
import type { PrepareContext } from '../../kind.js';
import { inScratch } from '../../other-table.js';
import type { Match } from './options.js';

export interface Reading {
  /** That of its field among the copy's `values`. */
  place: number;
  standardise: (text: string) => string;
}

/** The rows to match, in a table of their own, where `rowid` is a number that holds still. */
export interface Copy {
  scratch: Scratch;
  table: Relation;
  rows: RowSet;
  /** Each field that is matched, as text. */
  values: FieldSql[];
  readings: Map<Match, Reading>;
  /** By `rowid`: what stewards have said is not the same. */
  verdicts: Map<number, Sides>;
}

export async function copyOf(matches: Match[], all: TableRowSet, context: PrepareContext): Promise<Copy> {
  const fields = distinct(matches.map(({ field }) => field));
  const scratch = await context.scratch([all]);
  const texts = await Promise.all(fields.map((field) => all.table.value(field, 'text')));
  const staged = await inScratch(all, texts, scratch, context);
  const { groups, key, columns } = staged.rows;
  const kept = distinct([
    ...expressionsOf([...groups, ...key, ...columns, ...staged.values]),
    ...staged.values.map(({ raw }) => raw),
  ]);
  const table = await scratch.keep(context.selectToCopy(staged.rows, kept));
  const here = (value: Sql): Sql => sql`${ROW}.c${kept.indexOf(value)}`;
  const rows = movedTo(staged.rows, scratch, relation`${table} ${ROW}`, here);
  const values = staged.values.map((value) => {
    const text = here(value.sql);
    return { ...value, sql: text, present: text, raw: here(value.raw), twin: undefined, missing: isNull(text) };
  });
  const readings = await inTurn(matches, async (match) => {
    const reading = { place: fields.indexOf(match.field), standardise: standardiser(await schemeOf(match, context)) };
    return [match, reading] as const;
  });
  return { scratch, table, rows, values, readings: new Map(readings), verdicts: await verdictsOn(rows, context) };
}

async function schemeOf({ scheme = {}, in: other }: Match, context: PrepareContext): Promise<[string, string][]> {
  if (!other) return Object.entries(scheme).flatMap(([form, all]) => all.map((one): [string, string] => [one, form]));
  const list = await context.open(other);
  const pair = await Promise.all([other.variant, other.standard].map((name) => list.table.value(name, 'text')));
  const rows = await collect(list.source.query(context.selectToCopy(list, expressionsOf(pair))));
  // Of two forms for one variant, the same must win in every run.
  return (rows.filter((row) => row.every(Boolean)) as [string, string][]).sort().reverse();
}

async function verdictsOn(rows: RowSet, context: PrepareContext): Promise<Map<number, Sides>> {
  const verdicts = new Map<number, Sides>();
  const sidesOf = await context.distinctions(rows.key);
  if (!sidesOf) return verdicts;
  for await (const batch of readFrom(rows, { columns: [sql`rowid`, ...expressionsOf(rows.key)] }))
    for (const [id, ...key] of batch) {
      const sides = sidesOf(key);
      if (sides) verdicts.set(Number(id), sides);
    }
  return verdicts;
}
