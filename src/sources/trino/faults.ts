import { UserError } from '../../support/errors.js';
import { Denied, networkFault, NoAnswer, NoSuchColumn, NoSuchTable, TimedOut, valueFault } from '../faults.js';
import type { SourceSettings } from '../source.js';

export interface TrinoError {
  message: string;
  errorName: string;
  errorType: 'USER_ERROR' | 'INSUFFICIENT_RESOURCES' | 'INTERNAL_ERROR' | 'EXTERNAL';
}

const NOT_SERVING = /^SERVER_S|NO_NODES|QUEUE_FULL/;
const STOPPED = /^ADMINISTRATIVELY|USER_CANCELED|ABANDONED|QUERY_REJECTED/;
/** Errors that speak of the statement alone. Any other may quote a cell. */
const STATEMENT_FAULTS =
  /SYNTAX|NOT_FOUND|MISSING_|MISMATCH|NOT_SUPPORTED|AMBIGUOUS|EXCEEDED|NOT_AGGREGATE|TOO_MANY|TOO_LARGE|DIVISION_BY_ZERO/;
/** What a smaller statement might get past. */
const TOO_MUCH = /^EXCEEDED_|COMPILER_ERROR|OPTIMIZER_TIMEOUT/;

export function faultOf({ message, errorName, errorType }: TrinoError, query: string, settings: SourceSettings): Error {
  const sentence = `${message.replace(/^line \d+:\d+: /, '').replace(/\.$/, '')}.`;
  if (errorName === 'EXCEEDED_TIME_LIMIT') return new TimedOut(settings, sentence);
  if (NOT_SERVING.test(errorName)) return networkFault(settings, new Error(message));
  if (STOPPED.test(errorName)) return new NoAnswer(`The query was stopped on the cluster (${errorName}): ${sentence}`);
  if (errorType === 'USER_ERROR') {
    if (errorName === 'PERMISSION_DENIED') return new Denied(sentence);
    const [, name] = /^(?:Table|Column) '(.+?)' /.exec(sentence) ?? [];
    if (/^(TABLE|SCHEMA)_NOT_FOUND$/.test(errorName)) return new NoSuchTable(sentence, name);
    if (errorName === 'COLUMN_NOT_FOUND' && name) return new NoSuchColumn(name);
    return STATEMENT_FAULTS.test(errorName) ? new UserError(sentence) : valueFault(message);
  }
  // A connector's message may quote what it could not read.
  const detail = errorType === 'INSUFFICIENT_RESOURCES' ? sentence : `See query ${query} in the cluster's log.`;
  const text = `The cluster could not answer (${errorName}). ${detail}`;
  return TOO_MUCH.test(errorName) ? new UserError(text) : new NoAnswer(text, true);
}
