import type { Syntax } from '../sql/lexer.js';
import { wordsIn } from '../sql/placeholders.js';
import { taintedNames, WHOLE_ROW } from './taint.js';

/** Set operations, table functions, and lists of names after a subquery or before a common table. */
const PASSES_BY_POSITION =
  /\b(union|intersect|except|json_table|xmltable)\b|\)\s+(as\s+)?["`\w]+\(|["`\w]\s*\([^()]*\)\s+as\s+\(/i;

/**
 * The names under which a view and the views below it pass on sensitive columns. `isTraced` is false if they may also
 * do so in a way that cannot be followed, or if a definition is hidden, which is given as null.
 */
export function taintOfViews(
  definitions: (string | null)[],
  sensitive: string[],
  syntax?: Syntax,
): { names: string[]; isTraced: boolean } {
  const texts = definitions.filter((sql) => sql !== null);
  // One view's alias may be another's column, in any order.
  // A whole row, as in `to_json(customers)`, names none of the columns that it holds.
  let names = [...sensitive, WHOLE_ROW];
  for (let known = 0; known < names.length;) {
    known = names.length;
    for (const sql of texts) names = taintedNames(sql, names, syntax);
  }
  const losesTrack = (sql: string): boolean => {
    const words = wordsIn(sql, syntax);
    return !sql || (PASSES_BY_POSITION.test(sql) && names.some((name) => words.has(name)));
  };
  return {
    names: names.filter((name) => name !== WHOLE_ROW),
    isTraced: !definitions.includes(null) && !texts.some(losesTrack),
  };
}
