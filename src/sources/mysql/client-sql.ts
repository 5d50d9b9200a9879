import { hexOf, INVISIBLE, onTheClock, SHORT_ESCAPES, type ClientSql } from '../../sql/client-sql.js';
import { singleQuoted, type Dialect } from '../../sql/dialect.js';
import { isAmong, isCode, tokensOf } from '../../sql/lexer.js';
import { predicate, sql, type Sql } from '../../sql/sql.js';
import { DIVISION_DIGITS, sessionZone } from './connection.js';
import type { ServerTraits } from './dialect.js';
import { mysqlScriptSql } from './script-sql.js';

const COLUMN = '_t\\.`(?:[^`]|``)+`';
const EXACTLY = `convert\\((${COLUMN}) using utf8mb4\\) collate \\w+`;
const EXACT_COLUMN = new RegExp(`^\\(?${EXACTLY}\\)?$`);
const IN_BRACKETS = new RegExp(`(?<!\\w)\\((${EXACTLY})\\)`, 'g');
const LENGTH = new RegExp(`char_length\\(${EXACTLY}\\)`, 'g');
/** A client's character set is often utf8mb3, which stops short of emoji. */
const UNSAFE = new RegExp(`${INVISIBLE.source}|[\\u{10000}-\\u{10ffff}]`, 'gu');
const ESCAPES: Record<string, string> = { ...SHORT_ESCAPES, '\0': '\\0' };

const timestamp = (text: string): Sql => sql`timestamp ${singleQuoted(text)}`;

export function mysqlClientSql(traits: ServerTraits, zone: string, { text, syntax }: Dialect): ClientSql {
  const { isMariaDb, modes, hasOddModes, hasRegexFlags } = traits;
  const backslash = syntax?.backslashEscapes ? '\\\\' : '\\';
  return {
    // No collation changes what is blank, or how long a text is.
    isBlank: (value) => predicate`${value.replace(EXACT_COLUMN, '$1') as Sql} regexp ${text('^[ \\t\\r\\n\\xa0]*\\z')}`,
    shorter: <T extends Sql>(whole: T) => whole.replace(IN_BRACKETS, '$1').replace(LENGTH, 'char_length($1)') as T,
    timestamp,
    isZoned: ({ nativeType }) => nativeType === 'timestamp',
    hasLocalInstants: true,
    instantFor(column, time) {
      const shownIn = column.nativeType === 'timestamp' ? sessionZone(traits, zone).replace(/^[-+]/, 'UTC$&') : zone;
      return timestamp(onTheClock(time.setZone(shownIn)));
    },
    pastable(literal, before) {
      const quote = literal.charAt(0);
      let isInParts = false;
      const visible = literal.replace(UNSAFE, (character) => {
        const escape = syntax?.backslashEscapes && ESCAPES[character];
        if (escape) return escape;
        if (isAmong(before, 'regexp')) return `${backslash}x{${hexOf(character, 2)}}`;
        isInParts = true;
        return `${quote}, _utf8mb4 x'${Buffer.from(character).toString('hex')}', _utf8mb4${quote}`;
      });
      if (isInParts) return `concat(_utf8mb4${visible})`;
      // Without a locale, the client would take it for latin1.
      return /[^ -~]/.test(visible) ? `_utf8mb4${visible}` : visible;
    },
    script: mysqlScriptSql(sessionZone(traits, zone)),
    withSettings(select, needsZone) {
      const code = tokensOf(select, syntax).filter(isCode);
      const has = (pattern: RegExp): boolean => code.some((token) => pattern.test(token.text));
      const settings = [
        needsZone && `time_zone = ${singleQuoted(sessionZone(traits, zone))}`,
        has(/^(\/|avg|std(dev\w*)?|var(iance|_pop|_samp))$/i) && `div_precision_increment = ${DIVISION_DIGITS}`,
        hasRegexFlags && has(/^(regexp\w*|rlike)$/i) && "default_regex_flags = ''",
        hasOddModes && `sql_mode = ${singleQuoted(modes.join())}`,
      ].filter(Boolean);
      if (!settings.length) return select;
      // A mode must be in force before the statement is read.
      return isMariaDb && !hasOddModes
        ? `set statement ${settings.join(', ')} for\n${select}`
        : `set ${settings.join(', ')};\n${select}`;
    },
  };
}
