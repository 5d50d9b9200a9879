import { DateTime } from 'luxon';
import type { FieldType } from '../sql/column.js';
import { groupBy } from '../support/collections.js';
import { NUMBER } from '../support/exact.js';
import { plural } from '../support/wording.js';
import type { DeliveryContext, Output, Receipt } from './action.js';
import type { Notice, Outcome } from './notice.js';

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

/** Writes one row for each result, as audit tables and files hold them. */
export async function deliverResults<O>(
  output: Output<O>,
  notice: Notice,
  options: O,
  context: DeliveryContext,
): Promise<Receipt> {
  const isPerRule = output.nameOf(options).includes('{rule}');
  const columns = COLUMNS.map(([name, type]) => ({ name, type }));
  const date = DateTime.fromISO(notice.date ?? notice.ranAt, { zone: context.timezone });
  let written = 0;
  for (const [rule, results] of groupBy(notice.results, (result) => (isPerRule ? result.rule : undefined))) {
    const rows = results.map((result) => COLUMNS.map(([, , get]) => get(result, notice)?.toString() ?? null));
    const parts = { task: notice.task, rule, run: notice.run, date };
    const records = { parts, columns, batches: [rows], key: 'results', areResults: true };
    written += await output.write(records, options, context);
  }
  return { output: `Wrote ${plural(written, 'row')}` };
}
