import type { Fence, Fit } from '../../definitions/fence/claim.js';
import { FENCED, fitsOfQuery } from '../../definitions/fence/fence.js';
import type { OpenSources } from '../../sources/open-sources.js';
import type { Source, Table } from '../../sources/source.js';
import { memoized } from '../../support/collections.js';
import { Forbidden } from '../../support/errors.js';
import { mayReadFiles } from './fenced-files.js';
import { mayReadTables } from './fenced-tables.js';
import type { Opened } from './same-table.js';

/** The files that have passed. A source is opened for one reader. */
const passedIn = memoized<Source, Set<string>>(() => new Set());

/** Opens a table, unless it, a view below it or a subquery in the task's `sql` reads what is kept to another team. */
export async function openBehind(
  fence: Fence | undefined,
  asked: Omit<Opened, 'table'>,
  sources: OpenSources,
  sql: string[] = [],
): Promise<Table> {
  const { source, request, query } = asked;
  if (!fence) return source.table(request);
  const known = fence.sources.get(source.settings.name);
  if (!known) throw new Forbidden(FENCED);
  const ofQuery = fitsOfQuery(fence, known, query);
  if (!known.isFiles) {
    const table = await source.table(request);
    if (await mayReadTables(asked, known, sql, fence, ofQuery)) return table;
    throw new Forbidden(FENCED);
  }

  // The source asks before it reads a file, since only its own parser knows which ones some SQL names.
  const guardWith = (through: Fit[]): void =>
    source.guardFiles?.(async (files) => {
      const names = files.filter((name) => !passedIn(source).has(name));
      if (names.length && !(await mayReadFiles({ source, known, names }, fence, through, sources)))
        throw new Forbidden(FENCED);
      for (const name of names) passedIn(source).add(name);
    });
  guardWith(ofQuery);
  return source.table(request).finally(() => guardWith([]));
}
