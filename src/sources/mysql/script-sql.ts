import { DateTime } from 'luxon';
import { INVISIBLE, type ScriptSql } from '../../sql/client-sql.js';
import { singleQuoted } from '../../sql/dialect.js';
import { joined, sql, statement, type Sql } from '../../sql/sql.js';

/** What a backslash means depends on `sql_mode`, and the client drops a carriage return before a line feed. */
const UNSAFE_RUN = new RegExp(`((?:${INVISIBLE.source}|\\\\)+)`, 'u');
const HAS_OFFSET = /:.*[-+]/;

const bytes = (hex: string): Sql => sql`x${singleQuoted(hex)}`;

function text(value: string): Sql {
  const parts = value
    .split(UNSAFE_RUN)
    .map((part, index) => (index % 2 ? sql`_utf8mb4 ${bytes(Buffer.from(part).toString('hex'))}` : singleQuoted(part)));
  return parts.length > 1 ? sql`concat(${joined(parts.filter((part) => part !== "''"))})` : singleQuoted(value);
}

/** `sessionZone` is a name, or an offset where the server knows no names. */
export function mysqlScriptSql(sessionZone: string): ScriptSql {
  function onTheClock(instant: string): string {
    const time = DateTime.fromSQL(instant, { zone: sessionZone.replace(/^[-+]/, 'UTC$&') });
    return time.isValid ? time.toFormat('yyyy-MM-dd HH:mm:ss') + (/\.\d+/.exec(instant)?.[0] ?? '') : instant;
  }
  return {
    command: 'mariadb DATABASE < FILE',
    opening: () => [
      statement`set names utf8mb4`,
      // Strict, so that a value which does not fit is refused and not cut. Other modes change what equals what.
      statement`set session sql_mode = 'STRICT_ALL_TABLES', sql_auto_is_null = 0, time_zone = ${singleQuoted(sessionZone)}`,
      statement`start transaction`,
    ],
    text,
    literal(value, { type, nativeType }) {
      if (nativeType === 'binary' && /^[\da-f]*$/i.test(value) && value.length % 2 === 0) return bytes(value);
      return text(type === 'timestamp' && HAS_OFFSET.test(value) ? onTheClock(value) : value);
    },
  };
}
