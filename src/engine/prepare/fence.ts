import type { Fence } from '../../definitions/fence/claim.js';
import { FENCED } from '../../definitions/fence/fence.js';
import type { OpenSources } from '../../sources/open-sources.js';
import { Forbidden } from '../../support/errors.js';
import { mayReadFiles } from './fenced-files.js';
import { mayReadTables } from './fenced-tables.js';
import type { Opened } from './same-table.js';

const READS_TABLES = /\b(from|table)\b/i;

/** Throws if the table, a view below it or a subquery in the task's `sql` reads what is kept to another team. */
export async function refuseFenced(
  opened: Opened,
  fence: Fence,
  sources: OpenSources,
  sql: string[] = [],
): Promise<void> {
  const subqueries = sql.filter((text) => text !== opened.query && READS_TABLES.test(text));
  const isAllowed = opened.source.locateFiles
    ? await mayReadFiles(opened, subqueries, fence, sources)
    : await mayReadTables(opened, subqueries, fence);
  if (!isAllowed) throw new Forbidden(FENCED);
}
