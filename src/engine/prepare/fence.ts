import {
  closedAt,
  excludes,
  FENCED,
  filesNamedIn,
  givesRightTo,
  hasSchema,
  holds,
  mayMatchAny,
  OPEN_IN_FILES,
  rankAgainst,
  type TablePlace,
} from '../../definitions/fence/fence.js';
import { excluderOf, namesMatching } from '../../definitions/bind/table-patterns.js';
import type { Claim, Fence, KnownTable } from '../../definitions/config.js';
import { NoAnswer } from '../../sources/faults.js';
import { isGlob } from '../../sources/files/storage/matches.js';
import { OpenSources } from '../../sources/open-sources.js';
import type { ListedTable, Source, TableRequest } from '../../sources/source.js';
import { lastPartOf, nameParts } from '../../sql/dialect.js';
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
  const mayReadNamed = (table: string): Promise<boolean> =>
    mayReadAll(
      { source: opened.source, request: { table }, table: { ...opened.table, files: [table] } },
      fence,
      sources,
    );

  /** A glob that has been widened has had some of its files for longer than others. */
  async function mayReadEach(): Promise<boolean> {
    const { files = [] } = opened.table;
    if (files.length < 2 || files.some(isGlob) || !fence.open.some(({ earlier }) => earlier)) return false;
    for (const file of files) if (!(await mayReadNamed(file))) return false;
    return true;
  }

  const named = subqueries.flatMap(filesNamedIn).map(async (table) => {
    const outcome = await attempt(() => mayReadNamed(table));
    if (outcome.ok) return outcome.value;
    if (outcome.error instanceof NoAnswer) throw outcome.error;
    // Not every text is a path that the source takes.
    return outcome.error instanceof UserError;
  });
  const own = mayReadAll(opened, fence, sources).then((isAllowed) => isAllowed || mayReadEach());
  return (await Promise.all([own, ...named])).every(Boolean);
}

/** Whether one open claim gives all the files, against every closed one that touches any. */
async function mayReadAll(opened: Opened, fence: Fence, sources: OpenSources): Promise<boolean> {
  const { files = [] } = opened.table;
  const touchedOf = (claims: Claim[]): Promise<KnownTable[]> => {
    const included = claims.filter((claim) => !files.length || !files.every((file) => excludes(claim, file)));
    return knownAs(opened, included, sources);
  };
  const touched = (await touchedOf(fence.closed)) as Claim[];
  if (!touched.length) return true;
  const isTouched = async (claims: Claim[]): Promise<boolean> => (await touchedOf(claims)).length > 0;
  const needed = Math.min(...(await inTurn(touched, (claim) => rankWhile(claim, isTouched))));
  for (const claim of fence.open) {
    if ((claim.rank > needed && !claim.earlier) || !(await liesWithin(opened, [claim], sources))) continue;
    const gaveAll = (claims: Claim[]): Promise<boolean> =>
      liesWithin(
        opened,
        claims.filter((earlier) => givesRightTo(claim, earlier)),
        sources,
      );
    if ((await rankWhile(claim, gaveAll)) <= needed) return true;
  }
  return false;
}

/** The rank of the first of the team's earlier claims since which some have always passed the test. */
async function rankWhile({ rank, earlier = [] }: Claim, test: (claims: Claim[]) => Promise<boolean>): Promise<number> {
  for (const past of earlier) {
    if (past.until < rank) break;
    if (past.rank < rank && (await test(past.claims))) rank = past.rank;
  }
  return rank;
}

async function mayReadTables({ source, request, query }: Opened, subqueries: string[], fence: Fence): Promise<boolean> {
  const { name } = source.settings;
  if (!fence.closed.some((claim) => claim.source === name)) return true;

  async function mayRead(place: TablePlace, asked: TableRequest): Promise<boolean> {
    const { definitions } = await lineageOf({ source, request: asked });
    const words = distinct(
      [asked.query, ...definitions].flatMap((sql) => [...wordsIn(sql ?? '', source.dialect.syntax)]),
    );
    const below = words.map((table) => {
      // Most words are no tables, and `*` would match them all.
      const named = closedAt(fence, { source: name, table }).filter(({ among }) => !among);
      return rankAgainst(named, { source: name, table });
    });
    // A view whose definition is hidden may read anything, unless the config files vouch for it.
    const hidden = definitions.some((sql) => !sql) ? OPEN_IN_FILES : Infinity;
    const matched = await rankOfMatches(source, fence, place.table, words);
    return holds(fence, place, Math.min(rankAgainst(closedAt(fence, place), place), ...below, matched, hidden));
  }

  const own = { source: name, table: request.table, query };
  const mayBeElsewhere = !hasSchema(own) && closedAt(fence, own).some(hasSchema);
  const listed = mayBeElsewhere ? await source.listTables?.() : undefined;
  if (!(await mayRead({ ...own, qualified: qualifiedNameOf(request.table, listed) }, request))) return false;
  return (await inTurn(subqueries, (sql) => mayRead({ source: name, query: sql }, { query: sql }))).every(Boolean);
}

/** Undefined unless the name stands for just one of the tables, in any case. */
function qualifiedNameOf(table = '', listed: ListedTable[] = []): string | undefined {
  const [found, other] = listed.filter(
    ({ plain }) => plain && !hasSchema({ table: plain }) && lastPartOf(plain) === lastPartOf(table),
  );
  return found?.plain === table && !other ? found.qualified : undefined;
}

/**
 * The rank that a reader needs against the patterns that match the table under another spelling, or one that the `words`
 * name. A task claims its matches by name too, but none while it is disabled, and a new one only from the next listing.
 */
async function rankOfMatches(
  source: Source,
  fence: Fence,
  table: string | undefined,
  words: string[],
): Promise<number> {
  const { name } = source.settings;
  const keyOf = (one: string): string => nameParts(one.toLowerCase()).join('.');
  const [asked, below] = [table && keyOf(table), new Set(words)];
  const names = [...(asked ? [asked, lastPartOf(asked)] : []), ...words];
  const patterns = fence.closed.filter((claim) => claim.source === name && mayMatchAny(claim, names));
  if (!patterns.length) return Infinity;
  const read = ((await source.listTables?.()) ?? []).filter(
    ({ qualified, plain = qualified }) =>
      below.has(lastPartOf(qualified)) || [qualified, plain].some((one) => keyOf(one) === asked),
  );
  const ranks = patterns.flatMap((claim) => {
    const isExcluded = excluderOf(claim.among ?? [], read, true);
    const matches = namesMatching(claim.table ?? '', read).filter((one) => !isExcluded(one));
    return matches.map((one) => rankAgainst([claim], { source: name, table: one }));
  });
  return Math.min(...ranks);
}
