import { createHash } from 'node:crypto';
import type { DateTime } from 'luxon';
import { Choice, Count, Duration, Flag, Nested, oneOf, Sql, Text } from '../options/decorators.js';
import { isRemote } from '../sources/files/storage/remote/address.js';
import type { Row } from '../sources/source.js';
import type { FieldType } from '../sql/column.js';
import { withDate } from '../sql/run-date.js';
import { didYouMean } from '../support/wording.js';

export const ATTRIBUTES = {
  $run: 'text',
  $rule: 'text',
  $version: 'text',
  $column: 'text',
  $time: 'timestamp',
  $passed: 'integer',
  $failed: 'integer',
  $passedPercent: 'number',
  $failedPercent: 'number',
  $failedRules: 'text',
  $proposed: 'text',
} as const;
export type Attribute = keyof typeof ATTRIBUTES;

export class OutputColumn {
  @Text('A column or field, or an attribute such as $rule.', {
    check: (name) =>
      !name.startsWith('$') || name in ATTRIBUTES
        ? undefined
        : `is not an attribute. ${didYouMean(name, Object.keys(ATTRIBUTES))}`,
  })
  column?: string;
  @Sql('SQL that gives the value.') sql?: string;

  conflicts(): string[] {
    return oneOf(this, 'column', 'sql');
  }
}

/** What the `table` and `file` actions have in common. */
export class OutputOptions {
  @Choice('One row for each result, or data rows.', ['results', 'failing', 'passing', 'all']) records:
    'results' | 'failing' | 'passing' | 'all' = 'results';
  @Choice('Whether a run adds to what is there, or replaces it.', ['append', 'overwrite']) mode:
    'append' | 'overwrite' = 'append';
  @Nested('The columns to write. The default is all of them.', OutputColumn, { map: true, shorthand: 'column' })
  columns?: Record<string, OutputColumn>;
  @Choice('Whether a row that fails several rules is written once, or once for each.', ['row', 'violation']) per?:
    'row' | 'violation';
  @Count('The most rows to write in one run.') limit?: number;
  @Flag('Whether to create nothing when there are no rows. An overwrite still empties.') onlyIfAny = false;
  @Choice('What to do with sensitive columns.', ['mask', 'reveal']) sensitive?: 'mask' | 'reveal';
  @Duration('How long one write may take. The default is 5m for results, and 1h for data rows.') timeout?: string;

  conflicts(): string[] {
    const misplaced = (['columns', 'per', 'limit', 'sensitive'] as const).filter(
      (key) => this[key] !== undefined && this.records === 'results',
    );
    if (this.columns && !Object.keys(this.columns).length) return ['has no "columns".'];
    return misplaced.map((key) => `has "${key}", which is for data rows. Set "records" to failing, passing or all.`);
  }
}

export const writeTimeout = ({ timeout, records }: OutputOptions): string =>
  timeout ?? (records === 'results' ? '5m' : '1h');

export interface RecordColumn {
  name: string;
  type: FieldType;
}

export interface NameParts {
  task: string;
  rule?: string;
  run: string;
  date: DateTime;
}

export interface Records {
  parts: NameParts;
  columns: RecordColumn[];
  batches: AsyncIterable<Row[]> | Iterable<Row[]>;
  /** Tells them from the run's other records, and is the same in every attempt. With it, they are appended once. */
  key?: string;
  /** Called just before an append that leaves no receipt is committed. It throws if an earlier attempt got as far. */
  beforeBlindCommit?(): Promise<void>;
  /** Whether they are a run's results, which fit into whatever columns a table has. */
  areResults?: boolean;
}

/** The id under which a file or table remembers that it has these records. */
export function receiptOf({ key, parts }: Records, target: string): string | undefined {
  const identity = JSON.stringify([parts.run, key, target]);
  return key && createHash('sha256').update(identity).digest('hex').slice(0, 32);
}

export const nameFault = (name: string): string | undefined =>
  /\{(?!(task|rule|run|date(:[^{}]+)?)\})/.test(name) ? 'may hold only {task}, {rule}, {run} and {date}.' : undefined;

export const fileNameFault = (path: string): string | undefined =>
  nameFault(path) ?? (/\.(csv|jsonl|ndjson)$/i.test(path) ? undefined : 'must end in .csv or .jsonl.');

/** For a path that the dashboard may write, where nobody may name a server. */
export const outputPathFault = (path: string): string | undefined =>
  isRemote(path) ? 'must be a path on this machine. Only a "file" action can write to a server.' : fileNameFault(path);

export function filledName(
  name: string,
  { date, ...parts }: NameParts,
  safe: (part: string) => string,
  dateFormat = 'yyyy-MM-dd',
): string {
  return name.replace(/\{(task|rule|run)\}|\{date[^{}]*\}/g, (token, key?: keyof typeof parts) =>
    key ? safe(parts[key] ?? '') : withDate(token === '{date}' ? `{date:${dateFormat}}` : token, date),
  );
}

/** Looks ahead, so that nothing is created for records that fail at once or turn out to be none. */
export async function peeked({ batches }: Records): Promise<{ isEmpty: boolean; all: AsyncGenerator<Row[]> }> {
  const filled = (async function* (): AsyncGenerator<Row[]> {
    for await (const batch of batches) if (batch.length) yield batch;
  })();
  const first = await filled.next();
  async function* all(): AsyncGenerator<Row[]> {
    if (!first.done) yield first.value;
    yield* filled;
  }
  return { isEmpty: !!first.done, all: all() };
}
