import { resolve } from 'node:path';
import { FileOptions, fileOutput } from '../actions/file/file.js';
import type { Config, Task } from '../definitions/config.js';
import type { ConsolidateOptions } from '../definitions/options.js';
import { CellReader } from '../engine/judge/cells.js';
import { openForChecks, type PrepareOptions } from '../engine/prepare/prepare-task.js';
import { looseName, namesOf } from '../fields/columns.js';
import { valuesOfType } from '../options/registry.js';
import type { Candidates } from '../rules/kind.js';
import type { OtherTable } from '../rules/options.js';
import { requireWellFormed, type Row } from '../sources/source.js';
import { batched } from '../support/collections.js';
import { UserError } from '../support/errors.js';
import { maskWith } from '../support/mask.js';
import { didYouMean } from '../support/wording.js';
import { bestRecord, combinationOf, type Recipe } from './best-record.js';

/** Writes one best record for each key or cluster, with the origin of each value. No source is changed. */
export async function consolidate(
  task: Task,
  config: Config,
  runOptions: PrepareOptions & { signal: AbortSignal },
): Promise<{ count: number; path: string }> {
  const options = task.options.consolidate;
  if (!options)
    throw new UserError(`The task "${task.name}" needs a "consolidate" key, such as { rule: NAME, to: best.csv }.`);
  const able = task.checks.filter(({ kind }) => kind.candidates);
  const check = able.find(({ name }) => name === options.rule);
  if (!check?.kind.candidates) {
    const mend = didYouMean(options.rule, namesOf(able));
    throw new UserError(`"${options.rule}" is not a reconcile or duplicates rule of this task. ${mend}`);
  }

  const file = Object.assign(new FileOptions(), { path: options.to, mode: 'overwrite' });
  const others = valuesOfType(check.options, 'table') as OtherTable[];
  for (const { source = task.options.source, table } of [task.options, ...others]) {
    const definition = config.sources.get(source);
    if (definition && table && fileOutput.hits(file, definition, table, config.baseDir))
      throw new UserError(`"to" names ${table}, which is source data. Choose another file.`);
  }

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
  const candidates = await check.kind.candidates(check.options, rowSet, opened.contextOf(check), options.prefer);
  const recipe = recipeOf(options, candidates);

  const selected = [...candidates.key, ...candidates.fields];
  const exposed = selected.find(({ sensitive }) => sensitive);
  if (exposed && !options.sensitive)
    throw new UserError(
      `"${exposed.name}" is sensitive. Give "consolidate" either "sensitive: mask" or "sensitive: reveal".`,
    );
  const reader = new CellReader(rowSet.source.settings.timezone, maskWith());
  const reveals = options.sensitive === 'reveal';
  async function* rows(): AsyncGenerator<Row> {
    for await (const records of candidates.things) {
      const best = bestRecord(records, recipe);
      if (best) yield [...reader.whole(selected, [...best.key, ...best.values], reveals), ...best.origins];
    }
  }
  const columns = [
    ...selected,
    ...candidates.fields.map(({ name }) => ({ name: `_origin_${name}`, type: 'text' as const })),
  ];
  const parts = { task: task.name, rule: check.name, run: 'consolidate', date: rowSet.table.date };
  const count = await fileOutput.write({ parts, columns, batches: batched(rows()) }, file, {
    ...config,
    signal: runOptions.signal,
  });
  return { count, path: resolve(config.baseDir, options.to) };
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
