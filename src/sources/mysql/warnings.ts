import type { Connection } from 'mysql2';
import { UserError } from '../../support/errors.js';
import { grouped } from '../../support/wording.js';
import type { Row } from '../source.js';
import { rowsOf } from './connection.js';

/** Warnings that come with a NULL, where the function's very job is to say that a value is unfit. */
const GAVE_NULL = [1365, 1411, 1441, 1918, 1958, 4035, 4036, 4037, 4038];
const WRONG_VALUE = 1292;
const OUTDATED_SYNTAX = [1287, 1681];
/** Warnings that speak of a limit of the server. Any other may quote a cell. */
const LIMITS = [1139, 1260, 1301, 1931, 3696, 3698, 3699, 4196];

/** The catalogue passes over a table that is being made or altered, at once or after a wait. */
const PASSED_OVER = [1205, 1684];

function changesResult([level, code, message]: Row): boolean {
  const isNull = GAVE_NULL.includes(Number(code)) || (Number(code) === WRONG_VALUE && message?.startsWith('Incorrect'));
  return level !== 'Note' && !isNull && !OUTDATED_SYNTAX.includes(Number(code));
}

/** Where other servers would stop, this one makes an answer up, and only warns. */
export async function refuseIfWarned(connection: Connection): Promise<void> {
  const [[count] = []] = await rowsOf(connection, 'show count(*) warnings');
  if (count === '0') return;
  const warnings = await rowsOf(connection, 'show warnings');
  const [, code, message] = warnings.find(changesResult) ?? [];
  if (LIMITS.includes(Number(code)))
    throw new UserError(`The server met one of its limits, so its answer is not whole: ${message}.`);
  // The rest of it quotes the value, which may be a cell.
  if (message)
    throw new UserError(
      `The server had to guess at a value: ${message.split(/[:'"`]/)[0]}. Check the literals in the SQL, and write each text column that it computes with as {name}.`,
    );
  if (warnings.length < Number(count))
    throw new UserError(
      `The query raised more than the ${grouped(warnings.length)} warnings that the server keeps, so its answer cannot be trusted. Keep unfit values from its functions.`,
    );
}

/** After a query of the catalogue. Its other warnings are of broken views and tables, which it still lists. */
export async function hasPassedOver(connection: Connection): Promise<boolean> {
  return (await rowsOf(connection, 'show warnings')).some(([, code]) => PASSED_OVER.includes(Number(code)));
}
