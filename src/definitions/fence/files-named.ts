import { familyOf } from '../../sources/files/formats/formats.js';
import { nameOf, tokensOf } from '../../sql/lexer.js';
import { tablesReadBy } from '../../sql/tables-read.js';

/** The texts and names in some SQL that may be those of files or folders. */
export function filesNamedIn(sql: string): string[] {
  const tables = new Set(tablesReadBy(sql).flat());
  return tokensOf(sql).flatMap((token) => {
    const isText = token.kind === 'string' || token.kind === 'quoted';
    const name = (token.kind === 'string' ? token.text.slice(1, -1) : nameOf(token)) ?? '';
    const isPath = isText && (familyOf(name) || name.includes('/'));
    return isPath || tables.has(name.toLowerCase()) ? name : [];
  });
}
