import type { Scratch } from '../../sources/duckdb/scratch.js';
import { dropTable } from '../../sql/changes.js';
import type { Column } from '../../sql/column.js';
import { isNotNull, NEVER, not } from '../../sql/predicate.js';
import { subquery, unionAll, type Select } from '../../sql/select.js';
import {
  bare,
  NULL,
  predicate,
  relation,
  ROW_COUNT,
  sql,
  type Predicate,
  type Relation,
  type Sql,
  type Statement,
} from '../../sql/sql.js';
import { collect } from '../../support/collections.js';
import type { SourceCopy } from './source-copy.js';

/** The copy, with the values that it has been given so far. */
export class Draft {
  /** For each column: a row's number `n`, its new `value`, and the places of the `rules` that have changed it. */
  private readonly mends = new Map<Column, Relation>();
  /** For each column: the rows in which it must stay as it was. */
  private readonly frozen = new Map<Column, Relation>();

  constructor(
    readonly copy: SourceCopy,
    readonly scratch: Scratch,
  ) {}

  /** Those that may have new values. */
  get columns(): Column[] {
    return [...this.mends.keys()];
  }

  /** The mends of a column go by the same table from one change of it to the next. */
  versionOf(column: Column): string {
    return this.mends.get(column) ?? '';
  }

  /** NULL where the cell has not been given one. */
  newValue(column: Column): Sql {
    return this.mends.has(column) ? sql`${this.aliasOf(column)}.value` : NULL;
  }

  rulesOf(column: Column): Sql {
    return this.mends.has(column) ? sql`${this.aliasOf(column)}.rules` : NULL;
  }

  isChanged(column: Column): Predicate {
    if (!this.mends.has(column)) return NEVER;
    const value = this.newValue(column);
    return predicate`(${value} is not null and ${value} is distinct from ${this.copy.cell(column)})`;
  }

  isFrozen(column: Column): Predicate {
    const rows = this.frozen.get(column);
    return rows ? predicate`${this.copy.number} in (${this.scratch.dialect.select({ from: rows })})` : NEVER;
  }

  select({ joins = [], ...select }: Omit<Select, 'from'>, columns = this.columns): Statement {
    const mended = columns.flatMap((column) => {
      const [table, alias] = [this.mends.get(column), this.aliasOf(column)];
      return table ? sql`left join ${table} ${alias} on ${alias}.n = ${this.copy.number}` : [];
    });
    return this.scratch.dialect.select({ ...select, from: this.copy.from, joins: [...joins, ...mended] });
  }

  /** Takes the `n` and `value` of each row of a query. False if it has none. */
  async change(column: Column, values: Statement, rule: number): Promise<boolean> {
    const taken = await this.keptIfAny(values);
    if (!taken) return false;
    const earlier = this.mends.get(column);
    const own = sql`[${rule}]`;
    await this.replace(
      column,
      earlier
        ? {
            columns: {
              n: sql`coalesce(_n.n, _e.n)`,
              value: sql`coalesce(_n.value, _e.value)`,
              rules: sql`case when ${isNotNull(sql`_n.n`)} then list_concat(_e.rules, ${own}) else _e.rules end`,
            },
            from: relation`${earlier} _e`,
            joins: [sql`full join ${taken} _n on _n.n = _e.n`],
          }
        : { allOf: sql`_n`, columns: { rules: own }, from: relation`${taken} _n` },
    );
    await this.scratch.execute(dropTable(taken));
    return true;
  }

  /**
   * Keeps the column as it was in the rows `n` of a query, and takes back all else that was done to them, which may rest
   * on it. False if there are none.
   */
  async freeze(column: Column, numbers: Statement): Promise<boolean> {
    const rows = await this.keptIfAny(numbers);
    if (!rows) return false;
    const { select } = this.scratch.dialect;
    const earlier = this.frozen.get(column);
    const all = unionAll([rows, ...(earlier ? [earlier] : [])].map((from) => select({ from })));
    this.frozen.set(column, subquery(all, sql`_z`));
    for (const [mended, from] of this.mends)
      await this.replace(mended, { from, where: not(predicate`n in (${select({ from: rows })})`) });
    return true;
  }

  private aliasOf(column: Column): Sql {
    return bare(`_m${this.columns.indexOf(column)}`);
  }

  private async replace(column: Column, select: Select): Promise<void> {
    const earlier = this.mends.get(column);
    this.mends.set(column, await this.scratch.keep(this.scratch.dialect.select(select)));
    if (earlier) await this.scratch.execute(dropTable(earlier));
  }

  private async keptIfAny(select: Statement): Promise<Relation | undefined> {
    const { scratch } = this;
    const from = await scratch.keep(select);
    const [[count] = []] = await collect(scratch.query(scratch.dialect.select({ columns: [ROW_COUNT], from })));
    return count === '0' ? undefined : from;
  }
}
