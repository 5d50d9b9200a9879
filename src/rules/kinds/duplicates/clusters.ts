import { ROW } from '../../../fields/bound-table.js';
import type { FieldSql } from '../../../fields/field-sql.js';
import { expressionsOf, movedTo, readFrom, type RowSet, type TableRowSet } from '../../../metrics/row-set.js';
import { Choice, Field, Nested, oneOf } from '../../../options/decorators.js';
import type { Scratch } from '../../../sources/duckdb/scratch.js';
import type { Row } from '../../../sources/source.js';
import { isNull } from '../../../sql/predicate.js';
import { subquery } from '../../../sql/select.js';
import { predicate, relation, sql, type Relation, type Sql } from '../../../sql/sql.js';
import { chunks, distinct } from '../../../support/collections.js';
import type { PrepareContext } from '../../kind.js';
import { RowOptions } from '../../options.js';
import { inScratch } from '../../other-table.js';
import { MATCH_TYPES, matchCodes, SENSITIVITIES, type MatchType, type Sensitivity } from '../../../matching/match-code.js';

class Match {
  @Field('The field to compare.', { required: true }) field!: string;
  @Choice('What it holds.', MATCH_TYPES) as: MatchType = 'text';
}

class MatchList {
  @Nested('Fields that must all match.', Match, { required: true, list: true, shorthand: 'field' }) match!: Match[];
}

export class DuplicatesOptions extends RowOptions {
  @Nested('Fields that must all match.', Match, { list: true, shorthand: 'field' }) match?: Match[];
  @Nested('Several such lists, of which one must match.', MatchList, { list: true, shorthand: 'match' })
  any?: MatchList[];
  @Choice('How unlike two values may be. Higher finds more.', SENSITIVITIES) sensitivity: Sensitivity = 'medium';

  conflicts(): string[] {
    return (this.match ?? this.any)?.length === 0 ? ['has nothing to match.'] : oneOf(this, 'match', 'any');
  }
}

export interface Clustered {
  /** A copy of the rows, in which `assay_cluster` is set for those that have a duplicate. */
  rows: RowSet;
  values: FieldSql[];
  /** The fields of each list. */
  lists: FieldSql[][];
}

export const CLUSTER = sql`${ROW}.assay_cluster`;

export async function clustered(
  options: DuplicatesOptions,
  rows: TableRowSet,
  context: PrepareContext,
): Promise<Clustered> {
  const lists = options.any?.map(({ match }) => match) ?? [options.match ?? []];
  const fields = distinct(lists.flat().map(({ field }) => field));
  const scratch = await context.scratch([rows]);
  const texts = await Promise.all(fields.map((field) => rows.table.value(field, 'text')));
  const staged = await inScratch(rows, texts, scratch, context);

  // A table of their own gives the rows numbers that hold still.
  const { groups, key, columns } = staged.rows;
  const kept = distinct([
    ...expressionsOf([...groups, ...key, ...columns, ...staged.values]),
    ...staged.values.map(({ raw }) => raw),
  ]);
  const copy = await scratch.keep(context.selectToCopy(staged.rows, kept));
  const here = (value: Sql): Sql => sql`${ROW}.c${kept.indexOf(value)}`;
  const copied = movedTo(staged.rows, scratch, relation`${copy} ${ROW}`, here);
  const values = staged.values.map((value) => {
    const text = here(value.sql);
    return { ...value, sql: text, present: text, raw: here(value.raw), twin: undefined, missing: isNull(text) };
  });

  async function* codes(): AsyncGenerator<Row[]> {
    const read = [sql`rowid`, ...expressionsOf([...values, ...copied.groups])];
    for await (const batch of readFrom(copied, { columns: read })) {
      yield batch.flatMap(([id = null, ...row]) =>
        lists.flatMap((list, position) => {
          const pairs = list.map(({ field, as }) => {
            const value = row[fields.indexOf(field)] ?? null;
            return value === null ? null : matchCodes(value, as, options.sensitivity);
          });
          if (!pairs.every((pair) => pair !== null)) return [];
          return [0, 1].map((form) => [
            id,
            JSON.stringify([position, form, row.slice(fields.length), pairs.map((pair) => pair[form])]),
          ]);
        }),
      );
    }
  }
  const clusters = await joinLinked(await scratch.load(2, codes()), scratch);
  const numberedRows = scratch.dialect.select({
    allOf: sql`r`,
    columns: { assay_row: sql`r.rowid`, assay_cluster: sql`cast(c.c1 as bigint)` },
    from: relation`${copy} r`,
    joins: [sql`left join ${clusters} c on cast(c.c0 as bigint) = r.rowid`],
  });
  return {
    rows: { ...copied, from: subquery(numberedRows, ROW) },
    values,
    lists: lists.map((list) => values.filter(({ name }) => list.some(({ field }) => field === name))),
  };
}

/** Rows that share any code are one cluster, named by its first row. Only rows that have a match are held in memory. */
async function joinLinked(codes: Relation, scratch: Scratch): Promise<Relation> {
  const parents = new Map<number, number>();
  function rootOf(id: number): number {
    let root = id;
    while ((parents.get(root) ?? root) !== root) root = parents.get(root) ?? root;
    parents.set(id, root);
    return root;
  }
  const { select } = scratch.dialect;
  const [columns, having] = [{ c1: sql`c1`, first: sql`min(cast(c0 as bigint))` }, predicate`count(*) > 1`];
  const shared = select({ columns, from: codes, groupBy: [columns.c1], having });
  const joins = [sql`join (${shared}) using (c1)`];
  const links = select({ isDistinct: true, columns: [sql`c0`, sql`first`], from: codes, joins });
  for await (const batch of scratch.query(links)) {
    for (const pair of batch) {
      const roots = pair.map((id) => rootOf(Number(id)));
      parents.set(Math.max(...roots), Math.min(...roots));
    }
  }
  async function* members(): AsyncGenerator<Row[]> {
    for (const ids of chunks([...parents.keys()], 2048)) yield ids.map((id) => [String(id), String(rootOf(id))]);
  }
  return scratch.load(2, members());
}
