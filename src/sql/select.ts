import { ALWAYS } from './predicate.js';
import {
  bare,
  joined,
  relation,
  sql,
  statement,
  type Predicate,
  type Relation,
  type Sql,
  type Statement,
} from './sql.js';

/** Expressions by the names that Assay gives them. */
export type Named = Record<string, Sql>;

export interface Rows {
  from: Relation;
  joins?: Sql[];
  where?: Predicate;
}

export interface Select extends Rows {
  /** A list gets the names `c0`, `c1` and so on. The default is every column. */
  columns?: Named | Sql[];
  /** The alias of a relation, all of whose columns come before those. */
  allOf?: Sql;
  isDistinct?: boolean;
  groupBy?: Sql[];
  /** Whether about one group is left for each row. Where the dialect has `textKey`, text must go by that or be `bytewise`. */
  hasManyGroups?: boolean;
  /** Set to the alias of `from` if `where` keeps few of its rows, and their order does not matter. */
  sparseIn?: Sql;
  having?: Predicate;
  orderBy?: Sql[];
  limit?: number;
}

/** The expressions under the names `k0`, `k1` and so on. */
export const numbered = (prefix: string, expressions: Sql[]): Named =>
  Object.fromEntries(expressions.map((expression, index) => [prefix + index, expression]));

/** What an outer query calls them. */
export const numberedNames = (prefix: string, items: unknown[]): Sql[] => items.map((_, index) => bare(prefix + index));

export const subquery = (query: Statement, alias: Sql): Relation => relation`(${query}) ${alias}`;
export const unionAll = (queries: Statement[]): Statement => statement`${joined(queries, sql`\nunion all `)}`;

/** A SELECT as most sources spell it. */
export function standardSelect(select: Select): Statement {
  const { columns = [], allOf, from, joins = [], where = ALWAYS, groupBy = [], having, orderBy = [], limit } = select;
  const named = Object.entries(Array.isArray(columns) ? numbered('c', columns) : columns);
  const list = named.map(([name, value]) => (name === value ? value : `${value} as ${name}`));
  // Not every source sees that two expressions are the same, so one that is selected goes by its ordinal.
  const ordinalOf = (value: Sql, index: number): number =>
    1 + (named[index]?.[1] === value ? index : named.findIndex(([, other]) => other === value));
  const terms = (values: Sql[]): Sql => joined(values.map((value, index) => ordinalOf(value, index) || value));
  const clauses = [
    `select${select.isDistinct ? ' distinct' : ''}`,
    `  ${(allOf ? [`${allOf}.*`, ...list] : list).join(',\n  ') || '*'}`,
    `from ${from}`,
    ...joins,
    where !== ALWAYS && `where ${where}`,
    groupBy.length && `group by ${terms(groupBy)}`,
    having && `having ${having}`,
    orderBy.length && `order by ${terms(orderBy)}`,
    limit !== undefined && `limit ${limit}`,
  ];
  return clauses.filter(Boolean).join('\n') as Statement;
}

export interface PlainSelect extends Rows {
  /** The default is the table's own. */
  columns?: Sql[];
  /** Whether to give only the values of `columns` that several rows have. */
  isRepeated?: boolean;
}

/** A SELECT as a person would write it. */
export function plainSelect({ columns = [], from, joins = [], where = ALWAYS, isRepeated }: PlainSelect): Statement {
  const clauses = [
    `select ${joined(columns) || '*'}`,
    `from ${from}`,
    ...joins,
    where !== ALWAYS && `where ${where}`,
    isRepeated && `group by ${joined(columns.map((_, index) => index + 1))}\nhaving count(*) > 1`,
  ];
  return clauses.filter(Boolean).join('\n') as Statement;
}

const OWN_WITH = /^\((?:\s|--.*\n|\/\*[^]*?\*\/)*with(?:\s+recursive)?\s/i;

/** Names a table for a user's query. It joins the query's own WITH: MariaDB does not let an inner WITH see an outer. */
export function withTable(query: Relation, name: Sql, definition: Statement): Relation {
  const start = OWN_WITH.exec(query)?.[0];
  return start
    ? (`${start}${name} as (${definition}), ${query.slice(start.length)}` as Relation)
    : relation`(with ${name} as (${definition}) select * from ${query} _q)`;
}

/** The same as a statement of its own, for a person to read. */
export function queryWithTable(query: Relation, name: Sql, definition: Statement): Statement {
  const body = statement`\n${definition}`;
  if (OWN_WITH.test(query) || /^\(\s*\(/.test(query)) return withTable(query, name, body).slice(1, -1) as Statement;
  return statement`with ${name} as (${body})\n${query.slice(1, -1) as Sql}`;
}
