import { resolve } from 'node:path';
import { FileOptions, fileOutput } from '../actions/file/file.js';
import type { NameParts, RecordColumn } from '../actions/records.js';
import { tableName } from '../actions/table/table.js';
import { otherTablesOf } from '../definitions/bind/dated.js';
import type { Config, Task } from '../definitions/config.js';
import type { PrepareOptions } from '../engine/prepare/prepare-task.js';
import { namesOf } from '../fields/columns.js';
import type { Row } from '../sources/source.js';
import { UserError } from '../support/errors.js';
import { MASK_MARK, maskWith } from '../support/mask.js';
import { didYouMean } from '../support/wording.js';
import { bestRecords, openToConsolidate, type Consolidation } from './best-records.js';
import { mergeRecords } from './merge/merge.js';
import { refuseSourceData, type Target } from './merge/target.js';
import type { MergeTally } from './merge/upsert.js';

/** Writes one best record for each key or cluster, with the origin of each value. No source is changed. */
export async function consolidate(
  task: Task,
  config: Config,
  runOptions: PrepareOptions & { signal: AbortSignal },
): Promise<{ place: string } & ({ count: number } | MergeTally)> {
  const options = task.options.consolidate;
  if (!options)
    throw new UserError(`The task "${task.name}" needs a "consolidate" key, such as { rule: NAME, to: best.csv }.`);
  const able = task.checks.filter(({ kind }) => kind.candidates);
  const check = able.find(({ name }) => name === options.rule);
  if (!check?.kind.candidates) {
    const mend = didYouMean(options.rule, namesOf(able));
    throw new UserError(`"${options.rule}" is not a reconcile or duplicates rule of this task. ${mend}`);
  }

  const job = await openToConsolidate(task, check, options, runOptions);
  const parts = { task: task.name, rule: check.name, run: 'consolidate', date: job.rows.table.date };
  const { file, source = '', table = '' } = options.to;
  if (file !== undefined)
    return { place: resolve(config.baseDir, file), count: await toFile(job, file, parts, config, runOptions.signal) };
  const target = { source, table: tableName(table, parts) };
  return { place: `${target.table} in ${source}`, ...(await toTable(job, target, config, runOptions.signal)) };
}

async function toFile(
  job: Consolidation,
  path: string,
  parts: NameParts,
  config: Config,
  signal: AbortSignal,
): Promise<number> {
  const { task, check } = job;
  const file = Object.assign(new FileOptions(), { path, mode: 'overwrite' });
  for (const { source = task.options.source, table } of [task.options, ...otherTablesOf(check)]) {
    const definition = config.sources.get(source);
    if (definition && table && fileOutput.hits(file, definition, table, config.baseDir))
      throw new UserError(`"to" names ${table}, which is source data. Choose another file.`);
  }
  const { columns, origins, batches } = await bestRecords(job, maskWith());
  async function* rows(): AsyncGenerator<Row[]> {
    for await (const batch of batches) yield batch.map(({ row }) => row);
  }
  return fileOutput.write({ parts, columns: [...columns, ...origins], batches: rows() }, file, { ...config, signal });
}

async function toTable(job: Consolidation, target: Target, config: Config, signal: AbortSignal): Promise<MergeTally> {
  const { task, options, rows, context } = job;
  if (!rows.key.length)
    throw new UserError(`The task "${task.name}" needs a "key", by which its records are merged into the table.`);
  await refuseSourceData(target, job, config);
  // A mask is keyed anew each time, and would change every row.
  const { key: own, columns, origins, batches } = await bestRecords(job, () => MASK_MARK);
  const isMasked = (column?: { sensitive: boolean }): boolean => !!column?.sensitive && options.sensitive !== 'reveal';
  // Records start with their key or, where they are a table's own rows, have it among their cells.
  const key = (own.length ? own : rows.key).map(({ name, sql }, index) => {
    const place = own.length ? index : columns.findIndex((column) => column.sql === sql);
    if (place < 0)
      throw new UserError(`Records are merged by columns, and "${name}" of the key is not a whole column.`);
    if (isMasked(columns[place]))
      throw new UserError(`Records are merged by "${name}", which is sensitive. That needs "sensitive: reveal".`);
    return place;
  });
  const typed = columns.map((column): RecordColumn => ({
    name: column.name,
    type: isMasked(column) ? 'text' : column.isCombined ? 'number' : column.type,
  }));
  return mergeRecords(
    { columns: [...typed, ...origins], key, batches },
    target,
    await context.scratch([rows]),
    config,
    signal,
  );
}
