import type { Column } from '../sql/column.js';
import { isAmong, isCode, nameOf, sqlOf, tokensOf, type Token } from '../sql/lexer.js';

/** The members of a type such as `struct(city varchar)` or `row(city varchar)`. Undefined for any other type. */
export function membersOf(type: string, columnOf: (name: string, type: string) => Column): Column[] | undefined {
  const inside = /^(?:struct|row)\((.*)\)$/is.exec(type)?.[1];
  if (inside === undefined) return undefined;
  const members: Token[][] = [[]];
  let depth = 0;
  for (const token of tokensOf(inside)) {
    depth += Number(isAmong(token, '(')) - Number(isAmong(token, ')'));
    if (!depth && token.text === ',') members.push([]);
    else members.at(-1)?.push(token);
  }
  return members.flatMap((tokens) => {
    const [name, gap, ...rest] = tokens.slice(tokens.findIndex(isCode));
    // A member without a name cannot be asked for.
    return name && gap?.kind === 'space' ? columnOf(nameOf(name) ?? name.text, sqlOf(rest)) : [];
  });
}
