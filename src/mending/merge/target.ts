import { otherTablesOf } from '../../definitions/bind/dated.js';
import type { Config } from '../../definitions/config.js';
import { lineageOf } from '../../engine/prepare/lineage.js';
import { lastPartOf, nameParts } from '../../sql/dialect.js';
import { withDate } from '../../sql/run-date.js';
import { UserError } from '../../support/errors.js';
import { didYouMean } from '../../support/wording.js';
import { ORIGIN, type Consolidation } from '../best-records.js';

export interface Target {
  source: string;
  table: string;
}

function databaseOf(source: string, { sources }: Config): string {
  const { url } = (sources.get(source)?.options ?? {}) as { url?: string };
  return url ? new URL(url).host + new URL(url).pathname : source;
}

/** Throws unless the source can be written to, and the table is none that the rule reads, by any name or through a view. */
export async function refuseSourceData(
  target: Target,
  { task, check, rows, context }: Consolidation,
  config: Config,
): Promise<void> {
  const type = config.sources.get(target.source)?.type;
  if (!type)
    throw new UserError(
      `"to" names the unknown source "${target.source}". ${didYouMean(target.source, config.sources.keys())}`,
    );
  if (!type.openWriter)
    throw new UserError(`"to" names a source of type ${type.name}, which Assay cannot write tables to. Name a file.`);
  const [name = '', schema] = nameParts(target.table.toLowerCase()).reverse();
  for (const other of [undefined, ...otherTablesOf(check)]) {
    const { source, table } = other ? await context.open(other) : rows;
    const { query, table: pattern } = other ?? task.options;
    const own = pattern && withDate(pattern, table.date);
    const isSameDatabase = databaseOf(source.settings.name, config) === databaseOf(target.source, config);
    // An earlier run's output may be the input now, and two addresses may lead to one server.
    const isOutput = !table.table.files && table.table.columns.some((column) => column.name.startsWith(ORIGIN));
    const isItself = !!own && lastPartOf(own) === name && (isOutput || (isSameDatabase && own === target.table));
    const lineage = isSameDatabase ? await lineageOf({ source, request: { table: own, query } }) : undefined;
    // Lineage goes by names alone, so a namesake view of it would make the table seem to lie below itself.
    const below = lineage?.below.filter((one) => !own || one !== lastPartOf(own)) ?? [];
    const isBelow = below.includes(name) && (!schema || schema === 'public' || below.includes(schema));
    if (isItself || isBelow)
      throw new UserError(`"to" names ${target.table}, which is source data of this rule. Choose another table.`);
  }
}
