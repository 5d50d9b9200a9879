import type { RecordColumn } from '../actions/records.js';
import type { Check, Task } from '../definitions/config.js';
import type { ConsolidateOptions } from '../definitions/options.js';
import { CellReader } from '../engine/judge/cells.js';
import { openForChecks, type PrepareOptions } from '../engine/prepare/prepare-task.js';
import { looseName, namesOf } from '../fields/columns.js';
import type { SelectedColumn, TableRowSet } from '../metrics/row-set.js';
import type { Candidates, PrepareContext } from '../rules/kind.js';
import { requireWellFormed, type Row } from '../sources/source.js';
import { batched } from '../support/collections.js';
import { UserError } from '../support/errors.js';
import type { Mask } from '../support/mask.js';
import { didYouMean } from '../support/wording.js';
import { bestRecord, combinationOf, type Recipe } from './best-record.js';

/** What the name of each column of origins starts with. No table of source data has those. */
export const ORIGIN = '_origin_';

/** A rule whose records are to be merged, with its table open. */
export interface Consolidation {
  task: Task;
  check: Check;
  options: ConsolidateOptions;
  rows: TableRowSet;
  context: PrepareContext;
}

/** A best record, and those that it was made of. */
export interface Merged {
  row: Row;
  from: Row[];
}

interface BestRecords extends Pick<Candidates, 'key'> {
  /** The columns of a record, which the `origins` follow. */
  columns: (SelectedColumn & { isCombined: boolean })[];
  origins: RecordColumn[];
  batches: AsyncIterable<Merged[]>;
}

export async function openToConsolidate(
  task: Task,
  check: Check,
  options: ConsolidateOptions,
  runOptions: PrepareOptions,
): Promise<Consolidation> {
  // The sum of a column that was never declared is a sum of numbers.
  const summed = Object.entries(options.fields)
    .filter(([, own]) => combinationOf(own))
    .map(([name]) => [name, { type: 'number' as const, ...task.naming.fields[name] }] as const);
  const opened = await openForChecks(
    { ...task, naming: { ...task.naming, fields: { ...task.naming.fields, ...Object.fromEntries(summed) } } },
    runOptions,
  );
  const rows = await opened.rowsOf(check);
  requireWellFormed(rows.table.table, "The task's file is not well formed, so records would be lost");
  return { task, check, options, rows, context: opened.contextOf(check) };
}

export async function bestRecords({ check, options, rows, context }: Consolidation, mask: Mask): Promise<BestRecords> {
  const candidates = (await check.kind.candidates?.(check.options, rows, context, options.prefer)) as Candidates;
  const { key, fields, things } = candidates;
  const recipe = recipeOf(options, candidates);
  const columns = [...key, ...fields].map((column, index) => ({
    ...column,
    isCombined: !!combinationOf(recipe.fields[index - key.length]),
  }));
  const exposed = columns.find(({ sensitive }) => sensitive);
  if (exposed && !options.sensitive)
    throw new UserError(
      `"${exposed.name}" is sensitive. Give "consolidate" either "sensitive: mask" or "sensitive: reveal".`,
    );
  const reader = new CellReader(rows.source.settings.timezone, mask);
  async function* merged(): AsyncGenerator<Merged> {
    for await (const records of things) {
      const best = bestRecord(records, recipe);
      if (!best) continue;
      const cells = reader.whole(columns, [...best.key, ...best.values], options.sensitive === 'reveal');
      yield { row: [...cells, ...best.origins], from: records.map((record) => [...record.key, ...record.fields]) };
    }
  }
  const origins = fields.map(({ name }) => ({ name: ORIGIN + name, type: 'text' as const }));
  return { key, columns, origins, batches: batched(merged()) };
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
