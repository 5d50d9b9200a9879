import { distinct, distinctBy } from '../support/collections.js';
import { isAmong, nameOf, readingOf, readingsOf, textOf, type Reading, type Syntax, type Token } from './lexer.js';
import { wordsIn } from './placeholders.js';

/** Words that a table follows, unless the bracket around them is that of a function. */
const BEFORE_TABLES = ['from', 'join', 'straight_join', 'table', 'pivot', 'unpivot', 'summarize'];
const AFTER_TABLES = [
  'select',
  'values',
  'where',
  'group',
  'order',
  'having',
  'window',
  'union',
  'except',
  'intersect',
];
const FUNCTIONS_WITH_FROM = ['extract', 'substring', 'trim', 'overlay'];
const READERS = /^(read_\w+|parquet_scan)$/i;

/** The statement itself, or one pair of brackets in it. */
interface Scope {
  /** The clause that it has come to, if that names tables. */
  clause?: 'from' | 'with' | 'with recursive';
  /** Whether a `from` in it leads to no table, as among the arguments of `extract`, or in a label in square brackets. */
  hasNoTables?: boolean;
  /** The common table whose body it is. */
  defines?: string;
  /** The common tables that it has defined so far. */
  common: (string | undefined)[];
}

/** To PostgreSQL, `"Pay"` is not `pay`. */
const keyOf = (name?: Token): string | undefined =>
  name && (name.text.startsWith('"') ? nameOf(name) : nameOf(name)?.toLowerCase());

/** Leaves out the words that only modify a table or its definition. Elsewhere, and to MySQL, they may be names. */
function withoutModifiers({ code, syntax: { hashComments } }: Reading): Token[] {
  return code.filter((token, index) => {
    const [before, next] = [code[index - 1], code[index + 1]];
    if (isAmong(token, 'materialized')) return !isAmong(next, '(');
    if (!isAmong(token, 'not', 'only', 'lateral') || isAmong(before, '.')) return true;
    return isAmong(token, 'not') ? !isAmong(before, 'as') : hashComments && !isAmong(next, '(');
  });
}

/** The name of a common table, which a list of its columns may follow up to `end`. */
const nameDefinedAt = (code: Token[], end: number): string | undefined =>
  keyOf(code[isAmong(code[end], ')') ? code.slice(0, end).findLastIndex((token) => isAmong(token, '(')) - 1 : end]);

/** For each table that the statement reads, the code from its name on. Its own common tables are left out. */
function tablePositions(reading: Reading): Token[][] {
  const code = withoutModifiers(reading);
  const positions: Token[][] = [];
  const outer: Scope[] = [];
  let scope: Scope = { common: [] };
  const isCommon = (name: Token): boolean => [scope, ...outer].some(({ common }) => common.includes(keyOf(name) ?? ''));
  for (const [index, token] of code.entries()) {
    const [before, next] = [code[index - 1], code[index + 1]];
    const mayBeTable = scope.clause === 'from' && isAmong(before, ...BEFORE_TABLES, '(', ',');
    const isKeyword = (...words: string[]): boolean =>
      isAmong(token, ...words) && !isAmong(before, '.') && !isAmong(next, '.');
    if (isAmong(token, '(')) {
      const defines =
        scope.clause?.startsWith('with') && isAmong(before, 'as') ? nameDefinedAt(code, index - 2) : undefined;
      // In `with a as (select * from a)`, the second is a real table, but not after `with recursive`.
      const common = scope.clause === 'with recursive' ? [defines] : [];
      outer.push(scope);
      scope = {
        clause: mayBeTable ? 'from' : undefined,
        hasNoTables: isAmong(before, ...FUNCTIONS_WITH_FROM),
        defines,
        common,
      };
    } else if (isAmong(token, '[')) {
      outer.push(scope);
      scope = { hasNoTables: true, common: [] };
    } else if (isAmong(token, ')', ']')) {
      const { defines } = scope;
      scope = outer.pop() ?? scope;
      if (defines) scope.common.push(defines);
    } else if (isKeyword('with') && (!before || isAmong(before, '(', 'as')))
      scope.clause = isAmong(next, 'recursive') ? 'with recursive' : 'with';
    else if (isKeyword(...AFTER_TABLES)) scope.clause = undefined;
    else if (isKeyword(...BEFORE_TABLES) && !scope.hasNoTables && !isAmong(before, 'distinct')) scope.clause = 'from';
    else if (mayBeTable && (isAmong(next, '.') || !isCommon(token))) positions.push(code.slice(index));
  }
  return positions;
}

/** The tables that a query or a view's definition reads, each by the parts of its name in lower case. */
export function tablesReadBy(sql: string, syntax: Syntax = {}): string[][] {
  const names = readingsOf(sql, syntax)
    .flatMap(tablePositions)
    .flatMap((code) => (syntax.isUnknown ? namesOnAnyServer(code) : [dottedName(code)]));
  return distinctBy(names, (parts) => JSON.stringify(parts)).filter(({ length }) => length);
}

/** Every name in it that could be a table's or a schema's, wherever it stands. */
export const possibleTablesIn = (sql: string, syntax?: Syntax): string[] =>
  distinct([...wordsIn(sql, syntax), ...tablesReadBy(sql, syntax).flat()]);

function dottedName(code: Token[]): string[] {
  const [first, dot] = code;
  const name = first && (first.kind === 'dated' ? first.text : textOf(first)?.toLowerCase());
  return name === undefined ? [] : [name, ...(isAmong(dot, '.') ? dottedName(code.slice(2, 6)) : [])];
}

/** BigQuery has a whole path in one pair of backticks. */
function namesOnAnyServer(code: Token[]): string[][] {
  const parts = dottedName(code);
  return code[0]?.text.startsWith('`') ? [parts, parts.flatMap((part) => part.split('.'))] : [parts];
}

/** The files, folders and globs that a query on files reads as tables, or gives to one of DuckDB's readers. */
export function filesReadBy(sql: string): string[] {
  return tablePositions(readingOf(sql)).flatMap(([first, next, ...rest]) => {
    if (!first || !isAmong(next, '(')) return (first && textOf(first)) ?? [];
    if (!READERS.test(first.text)) return [];
    const end = isAmong(rest[0], '[') ? rest.findIndex((token) => isAmong(token, ']')) : 1;
    return rest.slice(0, end).flatMap((token) => (token.kind === 'string' && textOf(token)) || []);
  });
}
