import { dataRowOptions, type ActionContext, type ActionDefinition } from '../actions/action.js';
import { withDeadline } from '../actions/deadline.js';
import type { OutputOptions } from '../actions/records.js';
import { isClean, type Subscription } from '../actions/subscription.js';
import type { Task } from '../definitions/config.js';
import { errorResult, OUTPUT } from '../engine/judge/built-in.js';
import type { Result } from '../engine/result.js';
import type { JudgedTask, RowSink } from '../engine/row-sink.js';
import type { TableRowSet } from '../metrics/row-set.js';
import type { Row } from '../sources/source.js';
import { lastPartOf } from '../sql/dialect.js';
import { UserError } from '../support/errors.js';
import { gradedRows, type GradedRow, type RowCheck } from './graded-rows.js';
import { attributeOf, outputColumns, type OutputColumn, type RunFacts } from './output-columns.js';

const IN_DOUBT =
  'the run was cut off as it committed them, so they may be there, and were not appended again. Look for them, and give the account the table assay_writes, as in the manual.';

export interface Writing extends RunFacts {
  context: ActionContext & { signal: AbortSignal };
  /** The steps that this attempt at the run, or an earlier one, is known to have taken. */
  steps: { has(step: string): boolean; add(step: string): Promise<void> };
}

export const writesDataRows = ({ subscriptions }: Task): boolean =>
  subscriptions.some(({ action }) => dataRowOptions(action));

/** A run that holds a table keeps its own action from adding a column to it. Names are compared loosely. */
export function mayReadOwnOutput({ subscriptions, checks, options }: Task): boolean {
  const texts = JSON.stringify([checks.map((check) => check.options), options.query, options.where]);
  const words = texts.toLowerCase().split(/\\n|[^\p{L}\d_]/u);
  return subscriptions.some(({ action }) => {
    const table = action.type.name === 'table' && dataRowOptions(action) && action.type.output?.nameOf(action.options);
    return !!table && words.includes(lastPartOf(table));
  });
}

/** Writes the data rows that the task's `table` and `file` actions ask for. */
export function dataRowSink(writing: Writing): RowSink {
  return async (judged) => {
    const faults: string[] = [];
    const outputs = judged.task.subscriptions.flatMap((subscription) => {
      const options = dataRowOptions(subscription.action);
      return options && fires(subscription, judged.results) ? { subscription, options } : [];
    });
    // Failing rows go first, since a failure to write them is an error too.
    outputs.sort((a, b) => Number(b.options.records === 'failing') - Number(a.options.records === 'failing'));
    for (const { subscription, options } of outputs) {
      const hasError = faults.length > 0 || judged.results.some(({ status }) => status === 'error');
      // With a rule unchecked, no row is known to pass.
      if (hasError && options.records !== 'failing') continue;
      await writeOutput(subscription, options, judged, writing).catch((error: unknown) => {
        // A run that is stopped is done again, and nobody needs to hear of it.
        writing.context.signal.throwIfAborted();
        faults.push(errorResult(OUTPUT, error, subscription.action.name).message);
      });
    }
    return faults.length ? [errorResult(OUTPUT, faults.join(' '), 'Data rows were not written')] : [];
  };
}

/** Incidents have not moved yet, so `failed` and the like go by this run's own results. */
function fires({ when, checks }: Subscription, all: Result[]): boolean {
  const results = all.filter(({ rule }) => !checks || checks.includes(rule));
  const has = (wanted: Result['status']): boolean => results.some(({ status }) => status === wanted);
  const fired = {
    run: true,
    passed: isClean(results),
    failed: has('fail'),
    warned: has('warn'),
    error: has('error'),
    newViolations: results.some(({ violations }) => violations?.new),
  };
  return when.some((type) => fired[type as keyof typeof fired]);
}

/** Throws if they would give a sensitive value away without the action saying what to do about it. */
export async function checkedColumns(
  options: OutputOptions,
  rows: TableRowSet,
  proposalsAreSensitive = false,
): Promise<OutputColumn[]> {
  const columns = (await outputColumns(options, rows)).map((column) =>
    column.attribute === '$proposed' ? { ...column, sensitive: proposalsAreSensitive } : column,
  );
  const exposed = columns.find(({ sensitive }) => sensitive);
  if (exposed && !options.sensitive)
    throw new UserError(
      `its column "${exposed.name}" is sensitive. Give the action "sensitive: mask" or "sensitive: reveal".`,
    );
  return columns.map((column) => (options.sensitive === 'reveal' ? { ...column, sensitive: false } : column));
}

async function writeOutput(
  { action, checks: names }: Subscription,
  options: OutputOptions,
  judged: JudgedTask,
  writing: Writing,
): Promise<void> {
  const { task, rows: rowSet } = judged;
  const { output } = action.type;
  const checks = judged.checks.filter(
    (one): one is RowCheck => !!one.failing && (!names || names.includes(one.check.name)),
  );
  const proposalsAreSensitive = checks.some(({ failing }) => failing.proposed?.sensitive);
  const columns = await checkedColumns(options, rowSet, proposalsAreSensitive);
  const isPerRule = output?.nameOf(action.options).includes('{rule}');
  const written = columns.map(({ name, type, sensitive }) => ({ name, type: sensitive ? ('text' as const) : type }));
  const firstName = await firstNameOf(action, writing);

  for (const own of isPerRule ? checks.map((one) => [one]) : [checks]) {
    const rule = isPerRule ? own[0]?.check.name : undefined;
    const parts = { task: task.name, rule, run: writing.run, date: rowSet.table.date };
    const key = JSON.stringify([firstName, parts.rule, names, parts.date]);
    const context = { ...writing.context, baseDir: action.baseDir };
    if (writing.steps.has(key)) continue;
    const beforeBlindCommit = (): Promise<void> =>
      writing.steps.has(`commit ${key}`) ? Promise.reject(new UserError(IN_DOUBT)) : writing.steps.add(`commit ${key}`);
    // The time limit is for reading the rows too.
    await withDeadline(action.type.timeout(action.options), context.signal, async (signal) => {
      const batches = rowsOf(own, columns, options, judged, writing, signal);
      const records = { parts, columns: written, batches, key, beforeBlindCommit };
      try {
        await output?.write(records, action.options, { ...context, signal });
      } finally {
        await batches.return(undefined);
      }
    });
    await writing.steps.add(key);
  }
}

/** The name under which the run first wrote through an action. Its receipts have that, though it has been renamed since. */
async function firstNameOf({ name, was }: ActionDefinition, { steps }: Writing): Promise<string> {
  if (was && steps.has(`action ${was}`)) return was;
  if (!steps.has(`action ${name}`)) await steps.add(`action ${name}`);
  return name;
}

async function* rowsOf(
  checks: RowCheck[],
  columns: OutputColumn[],
  options: OutputOptions,
  { rows: rowSet, reader }: JudgedTask,
  facts: RunFacts,
  signal: AbortSignal,
): AsyncGenerator<Row[]> {
  const { records, per, limit = Infinity } = options;
  const cellsOf = (graded: GradedRow, shown: GradedRow['violations']): Row =>
    columns.map(({ attribute }, index) =>
      attribute ? attributeOf(attribute, graded, shown, facts) : (graded.cells[index] ?? null),
    );
  const shownOf = ({ violations }: GradedRow): GradedRow['violations'][] =>
    per === 'violation' && violations.length ? violations.map((one) => [one]) : [violations];
  let left = limit;
  for await (const batch of gradedRows(rowSet, checks, columns, options, reader, signal)) {
    // To break off would end the run's snapshot.
    if (left <= 0) continue;
    const rows = batch
      .filter(({ violations }) => records === 'all' || (records === 'failing') === violations.length > 0)
      .flatMap((graded) => shownOf(graded).map((shown) => reader.shown(columns, cellsOf(graded, shown))));
    yield rows.slice(0, left);
    left -= rows.length;
  }
}
