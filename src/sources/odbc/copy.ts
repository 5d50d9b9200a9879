import { rm } from 'node:fs/promises';
import { Mutex } from 'async-mutex';
import { doubleQuoted } from '../../sql/dialect.js';
import { bare, joined, relation, sql, statement, type Relation, type Sql } from '../../sql/sql.js';
import { collect, distinct } from '../../support/collections.js';
import { UserError } from '../../support/errors.js';
import { plural } from '../../support/wording.js';
import { readLists, type Scratch } from '../duckdb/scratch.js';
import { isFaultOfStatement } from '../faults.js';
import { fetchRows, type Extent, type Fetched } from './fetch-rows.js';
import { emptyTypeOf, heldValueOf } from './held-columns.js';
import type { RemoteColumn } from './kinds.js';
import type { ColumnTally } from './process/row-writer.js';
import type { RemoteTable } from './remote-table.js';

/**
 * Rows of a remote table, as a view in DuckDB. It has every column from the start, but no values until a statement needs
 * them. If a later one needs more columns, all are fetched again, since only one statement gives cells of the same rows.
 */
export class Copy {
  private readonly turn = new Mutex();
  private shaping?: Promise<void>;
  private held?: { table: Relation; asked: RemoteColumn[]; faults: Map<RemoteColumn, string> };
  private refusal?: { asked: string; error: unknown };

  constructor(
    private readonly scratch: Scratch,
    readonly view: Relation,
    readonly remote: RemoteTable,
    private readonly extent: Extent & { rowLimit: number },
  ) {}

  /** Makes the view, so that a statement can be described. */
  shape(): Promise<void> {
    return (this.shaping ??= this.show(relation`range(0)`, []));
  }

  /** Throws if one of `needed` cannot be had. If it has to fetch, it takes the `likely` ones along. */
  fill(needed: RemoteColumn[], likely: RemoteColumn[], signal?: AbortSignal): Promise<void> {
    return this.turn.runExclusive(async () => {
      await this.shape();
      const { asked = [] } = this.held ?? {};
      if (!this.held || needed.some((column) => !asked.includes(column))) {
        const all = distinct([...asked, ...needed, ...likely]);
        await this.replace(
          this.remote.columns.filter((column) => all.includes(column)),
          signal,
        );
      }
      const [fault] = needed.flatMap((column) => this.held?.faults.get(column) ?? []);
      if (fault) throw new UserError(fault);
    });
  }

  private async replace(asked: RemoteColumn[], signal?: AbortSignal): Promise<void> {
    const { scratch } = this;
    // A scan that fails is tried again in halves, and each would fetch the same.
    if (this.refusal?.asked === JSON.stringify(asked)) throw this.refusal.error;
    const table = scratch.newTableName();
    const path = scratch.pathFor(`${table}.json`);
    try {
      const fetched = await fetchRows(this.remote, asked, { ...this.extent, path, signal });
      const faults = new Map([...fetched.faults, ...(await this.load(table, path, fetched))]);
      await this.show(table, fetched.columns);
      if (this.held) await scratch.execute(statement`drop table ${this.held.table}`);
      this.held = { table, asked, faults };
    } catch (error) {
      if (isFaultOfStatement(error) && !signal?.aborted) this.refusal = { asked: JSON.stringify(asked), error };
      throw error;
    } finally {
      await rm(path, { force: true });
    }
  }

  /** Returns what to say of each column that had values which are not of its type. */
  private async load(table: Relation, path: string, { columns, tally }: Fetched): Promise<[RemoteColumn, string][]> {
    const { scratch } = this;
    if (!columns.length) {
      await scratch.execute(statement`create table ${table} as select true as present from range(${tally.rows})`);
      return [];
    }
    const tallyAt = (index: number): ColumnTally => tally.columns[index] as ColumnTally;
    const cells = columns.map(
      (column, index) => sql`${heldValueOf(sql`cells[${index + 1}]`, column, tallyAt(index))} as ${cellAt(index)}`,
    );
    await scratch.execute(
      statement`create table ${table} as select ${joined(cells)} from ${readLists(path, tally.longest)}`,
    );
    const counts = columns.map((_, index) => sql`count(${cellAt(index)})`);
    const [kept = []] = await collect(scratch.query(statement`select ${joined(counts)} from ${table}`));
    return columns.flatMap((column, index): [RemoteColumn, string][] => {
      const lost = tallyAt(index).present - Number(kept[index]);
      const text = `The driver gives ${plural(lost, 'value')} of "${column.name}" that its type cannot hold. Cast the column to text in a "query", and the rules will find them.`;
      return lost ? [[column, text]] : [];
    });
  }

  private show(from: Relation, fetched: RemoteColumn[]): Promise<void> {
    const cells = this.remote.columns.map((column) => {
      const index = fetched.indexOf(column);
      return sql`${index < 0 ? sql`cast(null as ${emptyTypeOf(column)})` : cellAt(index)} as ${doubleQuoted(column.name)}`;
    });
    return this.scratch.execute(
      statement`create or replace view ${this.view} as select ${joined(cells)} from ${from} _h`,
    );
  }
}

const cellAt = (index: number): Sql => bare(`cell_${index}`);
