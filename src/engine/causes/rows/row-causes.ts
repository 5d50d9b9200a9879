import { setImmediate } from 'node:timers/promises';
import { DateTime } from 'luxon';
import { hasValue } from '../../../fields/among.js';
import { literalOf } from '../../../fields/field-sql.js';
import { measure, valuesOf, type AggregateQuery, type Values } from '../../../sources/scan.js';
import { ALWAYS, and, bracketed, or } from '../../../sql/predicate.js';
import type { Named } from '../../../sql/select.js';
import { predicate, type Predicate, type Sql } from '../../../sql/sql.js';
import type { Cause } from '../../../support/cause.js';
import { groupBy, inTurn } from '../../../support/collections.js';
import type { Search } from '../search.js';
import type { Suspect } from '../suspects.js';
import { concentrationsIn } from './concentrations.js';
import { draw, drawsAllFailing, type Drawn } from './draw.js';
import { columnsToTry, featureOf, type ColumnFeature, type Tried } from './features.js';
import { populationOf, type Population } from './population.js';
import { withinPatternLimit } from '../../../sql/pattern-limit.js';
import { FEWEST_FAILURES, meets, type Condition } from './sample.js';

/** A segment that a sample points to, and that is yet to be counted. */
interface Lead {
  cause: Cause;
  condition: Predicate;
  /** Known if every failing row was drawn. */
  failed?: number;
}

type Searched = Population & { columns: Tried[] };
type WithLeads = Population & { leads: Lead[] };

/** Draws rows in one statement for each scan, searches them, and has the source count what was found. */
export async function findRowCauses(suspects: Suspect[], search: Search): Promise<void> {
  const searched: Searched[] = [];
  for (const suspect of suspects) {
    const { checked, failed } = suspect.result;
    if (Number(failed) < FEWEST_FAILURES) continue;
    if (Number(failed) >= Number(checked)) suspect.result.causes = [];
    else
      await search.guarded(async () => {
        const population = await populationOf(suspect, search.read);
        if (population) searched.push({ ...population, columns: await columnsToTry(population) });
      });
  }
  const scans = groupBy(searched, ({ rows, joins }) => JSON.stringify([rows.from, rows.where, joins]));
  // Those that join take longest, and must not use up the time before the others have been counted.
  for (const hasJoins of [false, true]) {
    const due = [...scans.values()]
      .filter(([{ joins }]) => joins.length > 0 === hasJoins)
      .flatMap((scan) => withinPatternLimit(scan[0].rows.source.dialect, scan, ({ fails }) => [fails]));
    const found = await inTurn(due, (scan) => search.guarded(() => leadsInScan(scan, search)));
    await count(
      found.flatMap((some) => some ?? []),
      search,
    );
  }
}

async function leadsInScan(scan: [Searched, ...Searched[]], { read, signal }: Search): Promise<WithLeads[]> {
  const wanted = scan.flatMap(({ columns, cluster }) => [
    ...columns.flatMap(({ cell, time }) => [cell, time?.sql ?? cell]),
    ...(cluster?.columns ?? []),
  ]);
  const drawnFor = await draw(scan, wanted, read);
  const found: WithLeads[] = [];
  for (const one of scan) {
    await setImmediate();
    signal.throwIfAborted();
    const leads = await leadsIn(one, drawnFor(one));
    if (leads) found.push({ ...one, leads });
  }
  return found;
}

/** Undefined if the rows are not those that the result has counted. */
async function leadsIn(population: Searched, drawn: Drawn): Promise<Lead[] | undefined> {
  const { columns, cluster, suspect } = population;
  const [checked, failed] = [Number(suspect.result.checked), Number(suspect.result.failed)];
  const { fails } = drawn;
  const failing = [...fails.keys()].filter((row) => fails[row]);
  const hasAll = drawsAllFailing(population);
  if (hasAll && failing.length !== failed) return undefined;

  const parts = cluster?.columns.map(drawn.cellsOf) ?? [];
  const clusters = cluster && fails.map((_, row) => cluster.of(parts.map((cells) => cells[row] ?? null)));
  const features = columns.map((column) => featureOf(column, drawn, population));
  return inTurn(concentrationsIn({ fails, clusters, features, checked, failed }), async (conditions) => {
    const cause: Cause = { where: {} };
    const predicates = await inTurn(conditions, (condition) => spelledOut(condition, cause, population));
    const inside = failing.filter((row) => conditions.every((condition) => meets(condition, row)));
    return { cause, condition: bracketed(and(...predicates)), failed: hasAll ? inside.length : undefined };
  });
}

/** Adds a condition to a cause, and returns its SQL. */
async function spelledOut(condition: Condition, cause: Cause, { rows, suspect }: Population): Promise<Predicate> {
  const { column, timeType = 'timestamp', zone } = condition.feature as ColumnFeature;
  if (column.isDerived) cause.derived = [...(cause.derived ?? []), column.name];
  if ('value' in condition) {
    cause.where = {
      ...cause.where,
      [column.name]: suspect.findings.reader.shown([column], [condition.value])[0] ?? null,
    };
    return hasValue(rows.source, column, condition.value);
  }
  const start = DateTime.fromMillis(condition.since, { zone });
  const since = String(timeType === 'date' ? start.toISODate() : start.toISO({ suppressMilliseconds: true }));
  Object.assign(cause, { since, sinceColumn: column.name });
  const time = column.time ?? (await rows.table.unbound(column.name).value(column.name, timeType));
  return predicate`${time.sql} >= ${literalOf(rows.source.dialect, since, timeType, zone) as Sql}`;
}

async function count(found: WithLeads[], { read, guarded }: Search): Promise<void> {
  for (const { suspect, leads } of found) if (!leads.length) suspect.result.causes = [];
  const open = found.filter(({ leads }) => leads.length);
  const inAny = open.some(({ isRebuilt }) => isRebuilt)
    ? ALWAYS
    : or(...open.flatMap(({ leads }) => leads.map(({ condition }) => condition)));
  const queries = new Map(open.map((one) => [one, countingQuery(one, inAny)]));
  const answerTo = await measure([...queries.values()], read);
  for (const [one, query] of queries)
    await guarded(async () => (one.suspect.result.causes = counted(one, valuesOf(answerTo(query)))));
}

/** The joins are the dear part, and only failing rows need them. */
function countingQuery({ rows, joins, checked, fails, leads, isRebuilt }: WithLeads, inAny: Predicate): AggregateQuery {
  const { source, from } = rows;
  const aggregates: Named = isRebuilt ? { checked: source.dialect.countIf(checked) } : {};
  for (const [index, { condition, failed }] of leads.entries()) {
    aggregates[`checked${index}`] = source.dialect.countIf(and(condition, checked));
    if (failed === undefined) aggregates[`failed${index}`] = source.dialect.countIf(and(condition, fails));
  }
  const needsJoins = leads.some(({ failed }) => failed === undefined);
  return { source, from, joins: needsJoins ? joins : [], where: and(rows.where, inAny), groups: [], aggregates };
}

function counted({ suspect: { result }, leads, isRebuilt }: WithLeads, values: Values): Cause[] | undefined {
  const [allChecked, allFailed] = [Number(result.checked), Number(result.failed)];
  if (isRebuilt && Number(values.checked) !== allChecked) return undefined;
  return leads.flatMap((lead, index) => {
    const [checked, failed] = [Number(values[`checked${index}`]), lead.failed ?? Number(values[`failed${index}`])];
    // Without a snapshot, the table may have changed in the meantime.
    const isPossible = failed <= Math.min(checked, allFailed) && checked - failed <= allChecked - allFailed;
    return isPossible && failed * allChecked > allFailed * checked ? [{ ...lead.cause, checked, failed }] : [];
  });
}
