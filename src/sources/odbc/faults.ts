import { UserError } from '../../support/errors.js';
import { redact } from '../../support/secrets.js';
import { Denied, NoSuchTable, Unreachable, valueFault } from '../faults.js';
import type { SourceSettings } from '../source.js';
import type { DriverError } from './driver-process.js';

const HOW_TO_ADD =
  'ODBC needs the package "odbc", which is installed apart because it has native code. Install unixODBC and your driver, and run "npm install odbc" where Assay is installed, with -g if Assay was installed so.';

/** Drivers put their names in brackets before a message, and add lines of their own. */
const wordsOf = ({ message }: DriverError): string =>
  redact(message.replace(/^(\[[^\]]*\] ?)+(ERROR: )?|^ERROR: /, '').replace(/[;.\s]*(\n.*)?$/s, ''));

export function connectionFault(error: DriverError, { name }: SourceSettings): Unreachable {
  const words = wordsOf(error);
  const final = (reason: string): Unreachable => new Unreachable(name, reason, false);
  if (error.state === 'MODULE_NOT_FOUND') return final(HOW_TO_ADD);
  if (error.state === 'ERR_DLOPEN_FAILED') return final(`${words}. ${HOW_TO_ADD}`);
  if (/^(IM|01)/.test(error.state))
    return final(`${words}. Check Driver or DSN in "connection": "odbcinst -q -d" lists the drivers.`);
  if (error.state.startsWith('28') || /password|denied|log(in|on) failed|does not exist|unknown database/i.test(words))
    return final(`${words}. Check the user, password and database in "connection".`);
  return new Unreachable(name, `${words}. Check the server, the network and "connection".`, true);
}

export const lostConnection = (error: DriverError, { name }: SourceSettings): Unreachable =>
  new Unreachable(name, `the connection was lost: ${wordsOf(error)}.`, true);

/** Only a fault in the SQL itself is sure to quote no value. */
export function statementFault(error: DriverError): UserError {
  const words = wordsOf(error);
  // A value may have any words in it. Those of class 22 are about a value, quoted or not.
  const own = error.state.startsWith('22') ? '' : words.replace(/["'`].*["'`]/s, '');
  if (error.state === '42501' || /permission|denied|privilege/i.test(own)) return new Denied(`${words}.`);
  if (/^42(P01|S02)$/.test(error.state) || own.startsWith('no such table'))
    return new NoSuchTable(`${words}.`, /(?:["']|table: )([^"' ]+)/.exec(words)?.[1]);
  const isOfSql =
    /^(42|37|0A|3[DF]|25|55|57|HYC|HYT|S0)/.test(error.state) || /^no such|syntax error|\blocked/i.test(own);
  return isOfSql ? new UserError(`${words}.`) : new UserError(valueFault(words).message.replace(/ Declare .*/, ''));
}
