import { hasInvisible, hexOf, INVISIBLE, onTheClock, type ClientSql } from '../../sql/client-sql.js';
import type { Column } from '../../sql/column.js';
import { singleQuoted, type Dialect } from '../../sql/dialect.js';
import { sql, type Sql } from '../../sql/sql.js';

const isZoned = ({ nativeType }: Column): boolean => nativeType.includes('with time zone');
const timestamp = (text: string): Sql => sql`timestamp ${singleQuoted(text)}`;
const escaped = (character: string): string =>
  character.length > 1 ? `\\+${hexOf(character, 6)}` : `\\${hexOf(character, 4)}`;

export const trinoClientSql = (zone: string, isBlank: Dialect['isBlank']): ClientSql => ({
  isBlank,
  timestamp,
  isZoned,
  instantFor: (column, time) => timestamp(onTheClock(time) + (isZoned(column) ? time.toFormat(' ZZ') : '')),
  pastable: (literal) =>
    hasInvisible(literal) ? `U&${literal.replaceAll('\\', '\\\\').replace(INVISIBLE, escaped)}` : literal,
  withSettings: (select, needsZone) => (needsZone ? `set time zone ${singleQuoted(zone)};\n${select}` : select),
});
