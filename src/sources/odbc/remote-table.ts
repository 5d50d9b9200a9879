import { isCode, tokensOf } from '../../sql/lexer.js';
import { NEVER } from '../../sql/predicate.js';
import {
  joined,
  predicate,
  relation,
  sql,
  statement,
  userSql,
  type Predicate,
  type Relation,
  type Sql,
} from '../../sql/sql.js';
import { groupBy } from '../../support/collections.js';
import { UserError } from '../../support/errors.js';
import type { Row, TableRequest } from '../source.js';
import type { Catalogue } from './catalogue.js';
import type { OdbcConnection } from './connection.js';
import { kindOf, type RemoteColumn } from './kinds.js';
import type { Phrases } from './phrases.js';
import type { Description } from './process/binding.js';
import type { Selecting } from './process/main.js';

const NO_ROW = sql`1 = 0` as Predicate;

/** A table or query on the server, and the plain statements that Assay sends about it. */
export class RemoteTable {
  columns: RemoteColumn[] = [];
  /** The primary key that the catalogue states. */
  key: string[] = [];

  private constructor(
    readonly connection: OdbcConnection,
    readonly phrases: Phrases,
    /** For messages. */
    readonly name: string,
    private readonly from: Relation,
    private readonly isQuery: boolean,
  ) {}

  static async open(
    { table = '', query }: TableRequest,
    connection: OdbcConnection,
    phrases: Phrases,
    catalogue: Catalogue,
  ): Promise<RemoteTable> {
    const { parts = [], entries = [] } = query ? {} : await catalogue.find(table);
    const from = query ? enclosed(query) : relation`${joined(parts.map(phrases.name), sql`.`)}`;
    const remote = new RemoteTable(connection, phrases, query ? 'The query' : table, from, !!query);
    const declarations = await catalogue.declarations(entries);
    const declaredNames = [...declarations.keys()];
    remote.columns = (await remote.describe([sql`t.*`])).map((description, index) => {
      // A driver may take what comes before a dot for the name of the table.
      const name = declaredNames[index]?.endsWith(`.${description.name}`) ? declaredNames[index] : description.name;
      const declared = declarations.get(name);
      return { ...description, ...declared, name, kind: kindOf(description, declared?.typeName) };
    });
    requireOwnNames(remote);
    const [entry, other] = entries;
    if (entry && !other && !entry.isView) remote.key = await catalogue.primaryKey(entry);
    await remote.loosenMisfits();
    return remote;
  }

  columnSql(name: string): Sql {
    return sql`t.${this.phrases.name(name)}`;
  }

  select(values: Sql[], where?: Predicate, descending: string[] = []): Selecting {
    const order = joined(descending.map((name) => sql`${this.columnSql(name)} desc`));
    const clauses = [where && sql` where ${where}`, order && sql` order by ${order}`].filter((one) => !!one) as Sql[];
    return {
      sql: statement`select ${joined(values)} from ${this.from} t${joined(clauses, sql``)}`,
      isGuarded: this.isQuery,
    };
  }

  async describe(values: Sql[]): Promise<Description[]> {
    return (await this.connection.use((driver) => driver.call('firstRow', this.select(values, NO_ROW)))).columns;
  }

  async aggregates(values: Sql[], where?: Predicate, signal?: AbortSignal): Promise<Row> {
    return (await this.connection.use((driver) => driver.call('firstRow', this.select(values, where)), signal)).row;
  }

  /** A column that holds values of other types than its own is read as that of a text file is. */
  private async loosenMisfits(): Promise<void> {
    const { misfits } = this.connection.driver;
    if (!misfits) return;
    const tests = this.columns.map(({ name, kind }) => misfits[kind]?.(this.columnSql(name)) ?? NEVER);
    const branches = tests.map((test) => sql` when ${test} then 1`);
    // A filter is much quicker than the aggregates. With `or`, that of a wide table would be nested too deeply.
    const anyMisfit = predicate`case${joined(branches, sql``)} end`;
    const ofColumns = tests.map((test) => sql`max(${test})`);
    const found = await this.aggregates(ofColumns, anyMisfit);
    this.columns = this.columns.map((column, index) => (found[index] === '1' ? { ...column, kind: 'loose' } : column));
  }
}

/** Some servers take several statements at once, even without a semicolon. None may get out of its brackets. */
function enclosed(query: string): Relation {
  const from = userSql(query);
  const code = tokensOf(from).filter(isCode);
  let depth = 0;
  for (const [index, { text }] of code.entries()) {
    depth += Number(text === '(') - Number(text === ')');
    if (text === ';' || (depth === 0) !== (index === code.length - 1))
      throw new UserError('A "query" must be a single SELECT, whose brackets match.');
  }
  return from;
}

function requireOwnNames({ name, columns }: RemoteTable): void {
  const [twice] = [...groupBy(columns, (column) => column.name.toLowerCase())].find(([, all]) => all.length > 1) ?? [];
  if (twice !== undefined)
    throw new UserError(`${name} has several columns named "${twice}". Give them names of their own in a "query".`);
}
