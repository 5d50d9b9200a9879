import { isAmong, isCode, nameOf, tokensOf, type Syntax, type Token } from './lexer.js';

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

/** The name of a common table, which a list of its columns may follow up to `end`. */
function nameDefinedAt(code: Token[], end: number): string | undefined {
  const name =
    code[isAmong(code[end], ')') ? code.slice(0, end).findLastIndex((token) => isAmong(token, '(')) - 1 : end];
  return name && nameOf(name)?.toLowerCase();
}

/** For each table that the statement reads, the code from its name on. Its own common tables are left out. */
function tablePositions(sql: string, syntax?: Syntax): Token[][] {
  const code = tokensOf(sql, syntax).filter(
    (token) => isCode(token) && !isAmong(token, 'only', 'lateral', 'not', 'materialized'),
  );
  const positions: Token[][] = [];
  const isRecursive = code.some((token) => isAmong(token, 'recursive'));
  const common = new Set<string | undefined>();
  const brackets: { isInFrom: boolean; isCall?: boolean; defines?: string }[] = [{ isInFrom: false }];
  for (const [index, token] of code.entries()) {
    const [before, bracket] = [code[index - 1], brackets.at(-1) ?? { isInFrom: false }];
    const mayBeTable = bracket.isInFrom && isAmong(before, ...BEFORE_TABLES, '(', ',');
    if (isAmong(token, '(')) {
      const defines = isAmong(before, 'as') ? nameDefinedAt(code, index - 2) : undefined;
      brackets.push({ isInFrom: mayBeTable, isCall: isAmong(before, ...FUNCTIONS_WITH_FROM), defines });
      // In `with a as (select * from a)`, the second is a real table, but not after `with recursive`.
      if (isRecursive) common.add(defines);
    } else if (isAmong(token, ')')) common.add(brackets.pop()?.defines);
    else if (isAmong(token, ...AFTER_TABLES)) bracket.isInFrom = false;
    else if (isAmong(token, ...BEFORE_TABLES) && !bracket.isCall && !isAmong(before, 'distinct', '.'))
      bracket.isInFrom = true;
    else if (mayBeTable && (isAmong(code[index + 1], '.') || !common.has(nameOf(token)?.toLowerCase() ?? '')))
      positions.push(code.slice(index));
  }
  return positions;
}

/** The tables that a query or a view's definition reads, each by the parts of its name in lower case. */
export const tablesReadBy = (sql: string, syntax?: Syntax): string[][] => tablePositions(sql, syntax).map(dottedName);

function dottedName(code: Token[]): string[] {
  const [first, dot] = code;
  const name = first && (first.kind === 'dated' ? first.text : nameOf(first)?.toLowerCase());
  return name === undefined ? [] : [name, ...(isAmong(dot, '.') ? dottedName(code.slice(2, 6)) : [])];
}

const textOf = (token: Token): string | undefined =>
  token.kind === 'string' ? token.text.slice(1, -1).replaceAll("''", "'") : nameOf(token);

/** The files, folders and globs that a query on files reads as tables, or gives to one of DuckDB's readers. */
export function filesReadBy(sql: string): string[] {
  return tablePositions(sql).flatMap(([first, next, ...rest]) => {
    if (!first || !isAmong(next, '(')) return (first && textOf(first)) ?? [];
    if (!READERS.test(first.text)) return [];
    const end = isAmong(rest[0], '[') ? rest.findIndex((token) => isAmong(token, ']')) : 1;
    return rest.slice(0, end).flatMap((token) => (token.kind === 'string' && textOf(token)) || []);
  });
}
