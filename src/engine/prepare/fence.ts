import type { Fence } from '../../definitions/fence/claim.js';
import { FENCED } from '../../definitions/fence/fence.js';
import type { OpenSources } from '../../sources/open-sources.js';
import type { Table } from '../../sources/source.js';
import { Forbidden } from '../../support/errors.js';
import { mayReadFiles } from './fenced-files.js';
import { mayReadTables } from './fenced-tables.js';
import type { Opened } from './same-table.js';

/** Opens a table, unless it, a view below it or a subquery in the task's `sql` reads what is kept to another team. */
export async function openBehind(
  fence: Fence | undefined,
  asked: Omit<Opened, 'table'>,
  sources: OpenSources,
  sql: string[] = [],
): Promise<Table> {
  const { source, request } = asked;
  if (!fence) return source.table(request);
  const known = fence.sources.get(source.settings.name);
  if (!known) throw new Forbidden(FENCED);
  const refuseUnless = async (isAllowed: Promise<boolean>): Promise<void> => {
    if (!(await isAllowed)) throw new Forbidden(FENCED);
  };
  // A source of files asks before it reads any, since only its own parser knows which ones some SQL names.
  source.guardFiles?.((names) => refuseUnless(mayReadFiles({ source, known, names }, fence, sources)));
  const table = await source.table(request);
  if (!known.isFiles) await refuseUnless(mayReadTables(asked, known, sql, fence));
  return table;
}
