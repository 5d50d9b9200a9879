import { hasInvisible, hexOf, INVISIBLE, SHORT_ESCAPES, type ScriptSql } from '../../sql/client-sql.js';
import { BEGIN } from '../../sql/changes.js';
import { singleQuoted } from '../../sql/dialect.js';
import { sql, statement, type Sql } from '../../sql/sql.js';

export const escaped = (character: string): string =>
  SHORT_ESCAPES[character] ?? (character.length > 1 ? `\\U${hexOf(character, 8)}` : `\\u${hexOf(character, 4)}`);

/** What a backslash means in plain quotes depends on `standard_conforming_strings`. */
function text(value: string): Sql {
  if (!value.includes('\\') && !hasInvisible(value)) return singleQuoted(value);
  return sql`E${singleQuoted(value.replaceAll('\\', '\\\\').replace(INVISIBLE, escaped))}`;
}

export function postgresScriptSql(zone: string, searchPath: () => string): ScriptSql {
  return {
    command: 'psql -v ON_ERROR_STOP=1 -f FILE DATABASE',
    opening: () => [
      // Outside the transaction, so that an error does not change how the rest is read.
      statement`set client_encoding = 'UTF8'`,
      BEGIN,
      ...[
        sql`time zone ${singleQuoted(zone)}`,
        sql`datestyle = 'ISO'`,
        sql`intervalstyle = 'postgres'`,
        sql`bytea_output = 'hex'`,
        sql`extra_float_digits = 1`,
        ...(searchPath() ? [sql`search_path = ${searchPath() as Sql}`] : []),
      ].map((setting) => statement`set local ${setting}`),
    ],
    text,
    // A quoted literal takes the type of its column.
    literal: text,
  };
}
