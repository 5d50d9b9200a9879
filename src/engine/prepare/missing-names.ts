import { otherTablesOf } from '../../definitions/bind/dated.js';
import type { Check } from '../../definitions/config.js';
import type { BoundTable } from '../../fields/bound-table.js';
import { NoSuchColumn, NoSuchTable } from '../../sources/faults.js';
import type { Source } from '../../sources/source.js';
import { nameParts } from '../../sql/dialect.js';
import { attempt } from '../../support/errors.js';

/**
 * For a table that SQL names and the source lacks: the fault that a `table` of that name would get. A server may add
 * its default schema to the name, so it is taken as `written` has it.
 */
export async function asMissingTable(error: unknown, source: Source, written: string): Promise<unknown> {
  if (!(error instanceof NoSuchTable) || !error.table) return error;
  const text = written.replace(/["`\\]/g, '').toLowerCase();
  const endings = nameParts(error.table).map((_, start, parts) => parts.slice(start).join('.'));
  const table = endings.find((name) => text.includes(name.toLowerCase()));
  const opened = table ? await attempt(() => source.table({ table })) : undefined;
  return opened && !opened.ok && opened.error instanceof NoSuchTable ? opened.error : error;
}

/** One missing name gives one message, whether a rule has it as a field or bare in its SQL. */
export async function asMissingName(error: unknown, check: Check, table: BoundTable, where = ''): Promise<unknown> {
  if (!(error instanceof NoSuchColumn))
    return asMissingTable(error, table.source, JSON.stringify([check.options, check.bind, where]));
  const isOfOther = otherTablesOf(check).some((other) =>
    JSON.stringify(other).toLowerCase().includes(error.column.toLowerCase()),
  );
  return isOfOther || table.hasColumn(error.column) ? error : table.noSuchColumn(error.column);
}
