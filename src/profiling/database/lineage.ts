import { nameParts } from '../../sql/dialect.js';
import { isAmong, isCode, nameOf, tokensOf, type Syntax, type Token } from '../../sql/lexer.js';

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

/** Those of `tables` that the names stand for. Either may leave its schema out. */
export function resolved(names: string[][], tables: string[]): string[] {
  const partsOf = (table: string): string[] => nameParts(table.toLowerCase());
  return names.flatMap((parts) => {
    const namesakes = tables.filter((table) => partsOf(table).at(-1) === parts.at(-1));
    const inSchema = namesakes.find((table) => partsOf(table).at(-2) === parts.at(-2));
    return inSchema ?? namesakes.find((table) => partsOf(table).length === 1) ?? [];
  });
}

/** Views of one name in two schemas may seem to read each other, and a config can hold no circle. */
export function withoutCircles(upstream: Map<string, string[]>): Map<string, string[]> {
  const kept = new Map<string, string[]>();
  const leadsTo = (from: string, to: string, seen = new Set<string>()): boolean =>
    from === to || (!seen.has(from) && !!kept.get(from)?.some((next) => leadsTo(next, to, seen.add(from))));
  for (const [table, read] of upstream)
    kept.set(
      table,
      read.filter((other) => !leadsTo(other, table)),
    );
  return kept;
}
