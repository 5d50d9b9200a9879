import { resolve } from 'node:path';
import { FileOptions, fileOutput } from '../actions/file/file.js';
import { tableName } from '../actions/table/table.js';
import { otherTablesOf } from '../definitions/bind/dated.js';
import type { Config, Task } from '../definitions/config.js';
import type { ConsolidateOptions } from '../definitions/options.js';
import { CellReader } from '../engine/judge/cells.js';
import { openForChecks, type PrepareOptions } from '../engine/prepare/prepare-task.js';
import { looseName, namesOf } from '../fields/columns.js';
import type { TableRowSet } from '../metrics/row-set.js';
import type { Candidates } from '../rules/kind.js';
import { requireWellFormed, type Row } from '../sources/source.js';
import { batched, inTurn } from '../support/collections.js';
import { UserError } from '../support/errors.js';
import { MASK_MARK, maskWith } from '../support/mask.js';
import { didYouMean } from '../support/wording.js';
import { bestRecord, combinationOf, type Recipe } from './best-record.js';
import { mergeRecords } from './merge/merge.js';
import type { Merged } from './merge/records.js';
import { ORIGIN, refuseSourceData } from './merge/target.js';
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

  const { to } = options;
  const places = [task.options, ...otherTablesOf(check)];
  const file =
    to.file === undefined ? undefined : Object.assign(new FileOptions(), { path: to.file, mode: 'overwrite' });
  for (const { source = task.options.source, table } of places) {
    const definition = config.sources.get(source);
    if (file && definition && table && fileOutput.hits(file, definition, table, config.baseDir))
      throw new UserError(`"to" names ${table}, which is source data. Choose another file.`);
  }
  if (!file && !task.options.key.length)
    throw new UserError(`The task "${task.name}" needs a "key", by which its records are merged into the table.`);

  // The sum of a column that was never declared is a sum of numbers.
  const summed = Object.entries(options.fields)
    .filter(([, own]) => combinationOf(own))
    .map(([name]) => [name, { type: 'number' as const, ...task.naming.fields[name] }] as const);
  const opened = await openForChecks(
    { ...task, naming: { ...task.naming, fields: { ...task.naming.fields, ...Object.fromEntries(summed) } } },
    runOptions,
  );
  const rowSet = await opened.rowsOf(check);
  requireWellFormed(rowSet.table.table, "The task's file is not well formed, so records would be lost");
  const parts = { task: task.name, rule: check.name, run: 'consolidate', date: rowSet.table.date };
  const target = { source: to.source ?? '', table: tableName(to.table ?? '', parts) };
  if (!file)
    await refuseSourceData(
      target,
      [rowSet, ...(await inTurn(otherTablesOf(check), (other) => opened.contextOf(check).open(other)))],
      places,
      config,
    );
  const candidates = await check.kind.candidates(check.options, rowSet, opened.contextOf(check), options.prefer);
  const recipe = recipeOf(options, candidates);

  const selected = [...candidates.key, ...candidates.fields];
  const exposed = selected.find(({ sensitive }) => sensitive);
  if (exposed && !options.sensitive)
    throw new UserError(
      `"${exposed.name}" is sensitive. Give "consolidate" either "sensitive: mask" or "sensitive: reveal".`,
    );
  const reveals = options.sensitive === 'reveal';
  // A mask is keyed anew each time, and would change every row of a table.
  const reader = new CellReader(rowSet.source.settings.timezone, file ? maskWith() : () => MASK_MARK);
  async function* merged(): AsyncGenerator<Merged> {
    for await (const records of candidates.things) {
      const best = bestRecord(records, recipe);
      if (!best) continue;
      const row = [...reader.whole(selected, [...best.key, ...best.values], reveals), ...best.origins];
      yield { row, from: records.map(({ key, fields }) => [...key, ...fields]) };
    }
  }
  const origins = candidates.fields.map(({ name }) => ({ name: ORIGIN + name, type: 'text' as const }));
  if (!file) {
    const key = keyPlaces(rowSet, candidates, reveals);
    const columns = selected.map(({ name, type, sensitive }, index) => {
      const isCombined = combinationOf(recipe.fields[index - candidates.key.length]);
      return { name, type: sensitive && !reveals ? ('text' as const) : isCombined ? ('number' as const) : type };
    });
    const records = { columns: [...columns, ...origins], key, batches: batched(merged()) };
    const scratch = await runOptions.sources.scratchFor([rowSet.source]);
    return {
      place: `${target.table} in ${target.source}`,
      ...(await mergeRecords(records, target, scratch, config, runOptions.signal)),
    };
  }
  async function* batches(): AsyncGenerator<Row[]> {
    for await (const batch of batched(merged())) yield batch.map(({ row }) => row);
  }
  const count = await fileOutput.write({ parts, columns: [...selected, ...origins], batches: batches() }, file, {
    ...config,
    signal: runOptions.signal,
  });
  return { count, place: resolve(config.baseDir, file.path) };
}

/** Where the parts of the key are in a record: at its start or, where records are a table's own rows, among their cells. */
function keyPlaces({ key }: TableRowSet, candidates: Candidates, reveals: boolean): number[] {
  const all = [...candidates.key, ...candidates.fields];
  return (candidates.key.length ? candidates.key : key).map((part) => {
    const place = candidates.key.length ? all.indexOf(part) : all.findIndex(({ sql }) => sql === part.sql);
    if (place < 0)
      throw new UserError(`Records are merged by columns, and "${part.name}" of the key is not a whole column.`);
    if (all[place]?.sensitive && !reveals)
      throw new UserError(`Records are merged by "${part.name}", which is sensitive. That needs "sensitive: reveal".`);
    return place;
  });
}

function recipeOf({ trust, by, fields: own }: ConsolidateOptions, { tables, fields }: Candidates): Recipe {
  const mainNames = tables.map(([first]) => first);
  const tableNamed = (name: string): string => {
    const found = tables.find((names) => names.includes(name));
    if (found) return found[0];
    throw new UserError(
      `"consolidate" ranks "${name}", which is not one of the rule's tables. ${didYouMean(name, mainNames)}`,
    );
  };
  const unknown = Object.keys(own).find((name) => !fields.some((field) => looseName(field.name) === looseName(name)));
  if (unknown) {
    const mend = didYouMean(unknown, namesOf(fields));
    throw new UserError(`"consolidate" has the field "${unknown}", which the records do not. ${mend}`);
  }
  return {
    trust: trust?.map(tableNamed) ?? (tables.length ? mainNames : undefined),
    by,
    fields: fields.map(({ name }) => {
      const ranking = Object.entries(own).find(([field]) => looseName(field) === looseName(name))?.[1];
      return combinationOf(ranking) ? ranking : ranking?.map(tableNamed);
    }),
  };
}
