import type { Dialect } from './dialect.js';
import { isCode, tokensOf } from './lexer.js';
import type { Sql } from './sql.js';

const ALWAYS_NEW =
  /^(rand|random\w*|uuid(_short|_generate\w+|_?v\d)?|gen_random_\w+|(clock|statement)_timestamp|timeofday|sysdate)\($|^(tablesample|sample)$/;
const CLOCK =
  /^(now|today|curdate|curtime|transaction_timestamp)\($|^((get_)?current_(local)?|local|utc_)(date|time|timestamp)\(?$/;

/** False if SQL draws on chance or a running clock, and so may say something else of a row when it is asked again. */
export function isSteady(text: Sql, { syntax, hasStillClock }: Dialect): boolean {
  const code = tokensOf(text, syntax).filter(isCode);
  return !code.some(({ kind, text: word }, at) => {
    const use = word.toLowerCase() + (code[at + 1]?.text === '(' ? '(' : '');
    // With an argument, it only converts a time.
    const isClock = CLOCK.test(use) || (use === 'unix_timestamp(' && code[at + 2]?.text === ')');
    return kind === 'word' && (ALWAYS_NEW.test(use) || (isClock && !hasStillClock));
  });
}
