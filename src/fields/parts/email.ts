import { sql } from '../../sql/sql.js';
import { FORMATS } from '../formats.js';
import { BLANK, ifShort, isEmpty, orNothing, type Grammar } from './grammar.js';

export const EMAIL_PARTS = ['address', 'local', 'domain', 'tld'] as const;

const AROUND = `^(?:"[^"]*"|[^"<>@])*<([^<>]*)>${BLANK}*$|^${BLANK}*mailto:|^${BLANK}+|${BLANK}+$`;

/** One mail address, bare or as `Ann Lee <ann@example.com>`. */
export const emailGrammar: Grammar = (dialect, whole, { part }) => {
  const bare = dialect.replace(ifShort(dialect, whole), AROUND, '$1');
  const address = dialect.replace(bare, orNothing(`(${FORMATS.email})`), '$1');
  const parts = {
    address,
    local: dialect.piece(address, '@', 1),
    domain: sql`lower(${dialect.piece(address, '@', 2)})`,
    tld: sql`lower(${dialect.replace(address, '^.*\\.', '')})`,
  };
  return { part: parts[part as keyof typeof parts], isUnfit: isEmpty(address) };
};
