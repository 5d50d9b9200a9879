import type { FieldType, Row } from '../sources/source.js';
import { NUMBER } from '../support/exact.js';
import type { Notice, Outcome } from './notice.js';

export interface RecordColumn {
  name: string;
  type: FieldType;
}

type Getter = (result: Outcome, notice: Notice) => string | number | null;

const COLUMNS: [name: string, type: FieldType, get: Getter][] = [
  ['run_id', 'text', (_, { run }) => run],
  ['task', 'text', ({ task }) => task],
  ['rule', 'text', ({ rule }) => rule],
  ['group_label', 'text', ({ group }) => group],
  ['kind', 'text', ({ kind }) => kind],
  ['dimension', 'text', ({ dimension }) => dimension],
  ['version', 'integer', ({ version }) => version],
  ['status', 'text', ({ status }) => status],
  ['checked', 'integer', ({ checked }) => checked],
  ['failed', 'integer', ({ failed }) => failed],
  ['value', 'number', ({ value }) => (value !== null && NUMBER.test(value) ? value : null)],
  ['message', 'text', ({ message }) => message],
  ['window_start', 'text', ({ window }) => window],
  ['ran_at', 'timestamp', ({ ranAt }) => ranAt],
];

export const RESULT_COLUMNS: RecordColumn[] = COLUMNS.map(([name, type]) => ({ name, type }));

/** One row for each result, as audit tables and files hold them. */
export function resultRows(notice: Notice): Row[] {
  return notice.results.map((result) => COLUMNS.map(([, , get]) => get(result, notice)?.toString() ?? null));
}
