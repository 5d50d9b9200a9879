import type { Dialect } from '../../sql/dialect.js';
import { sql, type Predicate, type Sql } from '../../sql/sql.js';
import type { Survey } from './survey.js';

/** Finds full-width digits, and the `="00120"` by which a spreadsheet is told to keep zeros. */
const DECORATED = '[０-９]|^="';
const FULL_WIDTH = '０１２３４５６７８９．，－＋％／：（）';

export const countDecorated = ({ dialect, text }: Survey, unless: Predicate): Sql =>
  sql`count(case when ${unless} then null when ${dialect.matches(text, DECORATED)} then 1 end)`;

function plain(dialect: Dialect, text: Sql): Sql {
  const unwrapped = dialect.replace(text, '^="(.*)"$', '$1');
  return [...FULL_WIDTH, '\u3000'].reduce<Sql>(
    (value, wide) => sql`replace(${value}, ${dialect.text(wide)}, ${dialect.text(wide.normalize('NFKC'))})`,
    unwrapped,
  );
}

/** The same column, as if it had been typed plainly. */
export const undecorated = (survey: Survey): Survey => ({
  ...survey,
  text: plain(survey.dialect, survey.text),
  isPlain: true,
});
