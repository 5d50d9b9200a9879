import {
  closedAt,
  excludes,
  FENCED,
  filesNamedIn,
  holdingAgainst,
  OPEN_IN_FILES,
  surelyMeans,
  type TablePlace,
} from '../../definitions/bind/fence.js';
import type { Claim, Fence } from '../../definitions/config.js';
import { NoAnswer } from '../../sources/faults.js';
import { OpenSources } from '../../sources/open-sources.js';
import type { TableRequest } from '../../sources/source.js';
import { wordsIn } from '../../sql/placeholders.js';
import { distinct, inTurn } from '../../support/collections.js';
import { attempt, Forbidden, UserError } from '../../support/errors.js';
import { lineageOf } from './lineage.js';
import { knownAs, liesWithin, type Opened } from './same-table.js';

const READS_TABLES = /\b(from|table)\b/i;

/** Throws if the table, a view below it or a subquery in the task's `sql` reads what is kept to another team. */
export async function refuseFenced(
  opened: Opened,
  fence: Fence,
  sources: OpenSources,
  sql: string[] = [],
): Promise<void> {
  const subqueries = sql.filter((text) => text !== opened.query && READS_TABLES.test(text));
  const isAllowed = opened.source.realPaths
    ? await mayReadFiles(opened, subqueries, fence, sources)
    : await mayReadTables(opened, subqueries, fence);
  if (!isAllowed) throw new Forbidden(FENCED);
}

async function mayReadFiles(
  opened: Opened,
  subqueries: string[],
  fence: Fence,
  sources: OpenSources,
): Promise<boolean> {
  const mayRead = async (one: Opened): Promise<boolean> => {
    const { files = [] } = one.table;
    const closed = fence.closed.filter((claim) => !files.length || !files.every((file) => excludes(claim, file)));
    const touched = (await knownAs(one, closed, sources)) as Claim[];
    return !touched.length || liesWithin(one, holdingAgainst(fence, touched), sources);
  };
  const named = subqueries.flatMap(filesNamedIn).map(async (table) => {
    const outcome = await attempt(() =>
      mayRead({ source: opened.source, request: { table }, table: { ...opened.table, files: [table] } }),
    );
    if (outcome.ok) return outcome.value;
    if (outcome.error instanceof NoAnswer) throw outcome.error;
    // Not every text is a path that the source takes.
    return outcome.error instanceof UserError;
  });
  return (await Promise.all([mayRead(opened), ...named])).every(Boolean);
}

async function mayReadTables({ source, request, query }: Opened, subqueries: string[], fence: Fence): Promise<boolean> {
  const { name } = source.settings;
  if (!fence.closed.some((claim) => claim.source === name)) return true;

  async function mayRead(place: TablePlace, asked: TableRequest): Promise<boolean> {
    const { definitions } = await lineageOf({ source, request: asked });
    const words = distinct(
      [asked.query, ...definitions].flatMap((sql) => [...wordsIn(sql ?? '', source.dialect.syntax)]),
    );
    // Most words are no tables, and `*` would match them all.
    const below = words.flatMap((table) => closedAt(fence, { source: name, table })).filter(({ among }) => !among);
    // A view whose definition is hidden may read anything, unless the config files vouch for it.
    const touched = [
      ...closedAt(fence, place),
      ...below,
      ...(definitions.some((sql) => !sql) ? [{ rank: OPEN_IN_FILES }] : []),
    ];
    return !touched.length || holdingAgainst(fence, touched).some((claim) => surelyMeans(claim, place));
  }

  if (!(await mayRead({ source: name, table: request.table, query }, request))) return false;
  return (await inTurn(subqueries, (sql) => mayRead({ source: name, query: sql }, { query: sql }))).every(Boolean);
}
