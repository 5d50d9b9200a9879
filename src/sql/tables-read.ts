import { isAmong, isCode, nameOf, tokensOf, type Syntax, type Token } from './lexer.js';

/** The tables that a view's definition reads, each by the parts of its name in lower case. */
export function tablesReadBy(definition: string, syntax?: Syntax): string[][] {
  const code = tokensOf(definition, syntax).filter(isCode);
  const tables: string[][] = [];
  /** For each open bracket, whether a table may follow a comma there. */
  const isInFrom = [false];
  for (const [index, token] of code.entries()) {
    const before = code[index - 1];
    if (isAmong(token, '(')) isInFrom.push(isAmong(before, 'from', 'join', '(', ',') && !!isInFrom.at(-1));
    else if (isAmong(token, ')')) isInFrom.pop();
    else if (isAmong(token, 'from', 'select', 'where', 'group', 'order'))
      isInFrom.splice(-1, 1, isAmong(token, 'from'));
    else if (isInFrom.at(-1) && isAmong(before, 'from', 'join', '(', ','))
      tables.push(dottedName(code.slice(index, index + 6)));
  }
  return tables;
}

function dottedName(code: Token[]): string[] {
  const [first, dot, ...rest] = code;
  const name = first && nameOf(first)?.toLowerCase();
  return name === undefined ? [] : [name, ...(isAmong(dot, '.') ? dottedName(rest) : [])];
}
