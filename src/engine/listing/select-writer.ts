import { ROW, type BoundTable } from '../../fields/bound-table.js';
import { replaceForm, type ClientSql } from '../../sql/client-sql.js';
import { isAmong, isCode, sqlOf, tokensOf, type Token } from '../../sql/lexer.js';
import { logicOf, written, type Logic, type Test } from '../../sql/logic.js';
import { ALWAYS } from '../../sql/predicate.js';
import { plainSelect, type PlainSelect } from '../../sql/select.js';
import { simplified, withShortGuards } from '../../sql/simplify.js';
import { joined, sql, type Predicate, type Relation, type Sql, type Statement } from '../../sql/sql.js';
import { TimeTests } from './time-tests.js';

/** Writes one statement on a table, with the queries within it, for a person to read and paste. */
export class SelectWriter {
  private readonly times: TimeTests;

  constructor(
    private readonly table: BoundTable,
    private readonly client: ClientSql,
  ) {
    this.times = new TimeTests(table, client);
  }

  select({ columns = [], from, joins = [], where = ALWAYS, isRepeated }: PlainSelect): Statement {
    const short = <T extends Sql>(text: T): T => this.withShortGuards(this.shorter(text)) as T;
    const condition = short(this.condition(where, from === this.table.from));
    const list = joins.length ? [sql`${ROW}.*`] : columns.map(short);
    if (!from.endsWith(` ${ROW}`) || needsAlias(this.tokens(joined([...list, condition]))))
      return plainSelect({ columns: list, from, joins: joins.map(short), where: condition, isRepeated });
    return plainSelect({
      columns: list.map((column) => this.unqualified(column)),
      from: from.startsWith('(') ? from : (from.slice(0, -ROW.length - 1) as Relation),
      where: this.unqualified(condition),
      isRepeated,
    });
  }

  /** One clause to a line. */
  condition(where: Predicate, isOfTable = true): Predicate {
    if (this.readsComposite(where)) return where;
    const rewrite = (test: Test): Test =>
      isOfTable ? { tokens: this.tokens(this.times.rewritten(written(test))) } : test;
    return written(this.logic(this.tokens(this.shorter(where)), rewrite), '\n  ');
  }

  finished(select: Statement): string {
    const needsZone = this.times.needsZone(select, (test) => [test, this.unqualified(test)]);
    const tokens = indented(this.tokens(this.shorter(select)));
    let before: Token | undefined;
    const texts = tokens.map((token, index) => {
      // A word that touches a literal says how to read it.
      const isFree = token.kind === 'string' && tokens[index - 1]?.kind !== 'word';
      const text = isFree ? this.client.pastable(token.text, before) : token.text;
      if (isCode(token)) before = token;
      return text;
    });
    return this.client.withSettings(texts.join('').trim() as Statement, needsZone);
  }

  private logic(tokens: Token[], rewrite = (test: Test): Test => test): Logic {
    return simplified(logicOf(tokens), { blankTest: (text) => this.tokens(this.client.isBlank(text)), rewrite });
  }

  private withShortGuards(text: Sql): string {
    if (this.readsComposite(text)) return text;
    return sqlOf(withShortGuards(this.tokens(text), (guard) => this.tokens(written(this.logic(guard)))));
  }

  /** IS NOT NULL is not the opposite of IS NULL for one of those. */
  private readsComposite(text: Sql): boolean {
    return this.table.table.columns.some((column) => column.isComposite && text.includes(this.table.columnSql(column)));
  }

  private shorter(text: string): Sql {
    const { client, table } = this;
    const short = replaceForm(text as Sql, table.source.dialect.isBlank, client.isBlank);
    return client.shorter?.(short) ?? short;
  }

  /** A comment would swallow what is put after it. */
  private tokens(text: string): Token[] {
    const { syntax } = this.table;
    const tokens = tokensOf(text, syntax);
    if (tokens.every(({ kind }) => kind !== 'comment')) return tokens;
    return tokensOf(tokens.map(({ kind, text }) => (kind === 'comment' ? ' ' : text)).join(''), syntax);
  }

  private unqualified<T extends string>(text: T): T {
    return sqlOf(
      this.tokens(text).filter((token, index, all) => token.text !== ROW && all[index - 1]?.text !== ROW),
    ) as T;
  }
}

/** For each token, how many queries in brackets are around it. */
function queryDepths(tokens: Token[]): number[] {
  const open: boolean[] = [];
  return tokens.map((token, index) => {
    if (token.text === ')') open.pop();
    const depth = open.filter(Boolean).length;
    const next = token.text === '(' && tokens.slice(index + 1, index + 3).find(isCode);
    if (next) open.push(isAmong(next, 'select', 'with'));
    return depth;
  });
}

/** A bare name might mean something else in a subquery, in a lambda, or before a dot. */
function needsAlias(tokens: Token[]): boolean {
  const depths = queryDepths(tokens);
  const isColumn = (at: number): boolean => tokens[at + 2]?.kind === 'quoted' && tokens[at + 3]?.text !== '.';
  return tokens.some(({ text }, at) => text === '->' || (text === ROW && (depths[at] !== 0 || !isColumn(at))));
}

/** Each query within another is set in further. A tab would ask a client to complete a name. */
function indented(tokens: Token[]): Token[] {
  const depths = queryDepths(tokens);
  return tokens.map((token, index) => {
    if (token.kind !== 'space') return token;
    const own = /\n([^\n]*)$/.exec(token.text)?.[1]?.replace(/\s/g, ' ');
    return { ...token, text: own === undefined ? ' ' : `\n${'    '.repeat(depths[index] as number)}${own}` };
  });
}
