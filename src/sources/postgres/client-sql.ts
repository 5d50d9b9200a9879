import { hasInvisible, INVISIBLE, onTheClock, type ClientSql } from '../../sql/client-sql.js';
import type { Column } from '../../sql/column.js';
import { ESCAPED_BLANKS, singleQuoted } from '../../sql/dialect.js';
import { predicate, sql } from '../../sql/sql.js';
import { matchesRegex } from './dialect.js';
import { escaped, postgresScriptSql } from './script-sql.js';

const isZoned = ({ nativeType, fullType = '' }: Column): boolean =>
  nativeType === 'timestamptz' || /with time zone|^tstz/.test(fullType);

/** `searchPath` is known once the source has been read. */
export function postgresClientSql(zone: string, searchPath: () => string): ClientSql {
  return {
    isBlank: (text) => predicate`ltrim(${text}, ${ESCAPED_BLANKS}) = ''`,
    matches: matchesRegex,
    prefersExists: true,
    timestamp: singleQuoted,
    isZoned,
    instantFor: (column, time) =>
      isZoned(column)
        ? sql`timestamptz ${singleQuoted(onTheClock(time) + time.toFormat('ZZ'))}`
        : sql`timestamp ${singleQuoted(onTheClock(time))}`,
    pastable(literal) {
      if (!hasInvisible(literal) || literal.startsWith('$')) return literal;
      return (literal.startsWith("'") ? `E${literal.replaceAll('\\', '\\\\')}` : literal).replace(INVISIBLE, escaped);
    },
    script: postgresScriptSql(zone, searchPath),
    withSettings(select, needsZone) {
      const path = ['public', ''].includes(searchPath()) ? [] : [`set search_path = ${searchPath()};`];
      return [...path, ...(needsZone ? [`set time zone ${singleQuoted(zone)};`] : []), select].join('\n');
    },
  };
}
