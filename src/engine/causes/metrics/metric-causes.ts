import type { WindowOptions } from '../../../definitions/options.js';
import type { Window } from '../../../definitions/windows.js';
import { isTemporal } from '../../../fields/field-sql.js';
import type { Metric } from '../../../metrics/metrics.js';
import { selectFrom, type RowSet } from '../../../metrics/row-set.js';
import { NoAnswer } from '../../../sources/faults.js';
import { measure, type Read } from '../../../sources/scan.js';
import type { Row } from '../../../sources/source.js';
import type { Cause } from '../../../support/cause.js';
import { cached } from '../../../support/collections.js';
import { attemptNow } from '../../../support/errors.js';
import type { Result } from '../../result.js';
import { segmentColumnsOf } from '../columns.js';
import type { Search } from '../search.js';
import { rowsOfSuspect, type Suspect } from '../suspects.js';
import { breakdownOf, breakdownQuery, marking, type Grouping } from './breakdown.js';
import { comparableWindows } from './earlier-windows.js';
import { isLesser, moversIn, type Mover } from './movers.js';
import { packsOf, PILOT_ROWS } from './packs.js';

export async function findMetricCauses(suspects: Suspect[], { read, guarded }: Search): Promise<void> {
  // Rules on the same rows or the same metric ask the same things.
  const answers = new Map<string, Promise<Row[]>>();
  const readOnce: Read = (source, select) => cached(answers, select, () => read(source, select));
  for (const suspect of suspects)
    await guarded(async () => {
      const { size } = suspect.findings.task.options.window as WindowOptions;
      for (const windows of comparableWindows(suspect.window as Window, size))
        suspect.result.causes ??= await causesIn(await rowsOfSuspect(suspect, windows), suspect, readOnce);
    });
}

/** Undefined if the earlier windows among these rows are nothing to go by. */
async function causesIn(rows: RowSet, suspect: Suspect, read: Read): Promise<Cause[] | undefined> {
  const packs = await packsFor(rows, suspect, read);
  const tried = packs.flat().length;
  const movers = await moversOf(packs, tried, rows, suspect, read);
  if (!movers) return undefined;
  // Pairs have been tried within each pack. The best single column now meets those of the others.
  const [only, second] = bestOf(movers)?.parts ?? [];
  if (only && !second) {
    const { column, value } = only;
    const marked = marking(rows.source, column, value);
    const wider = packs.filter((pack) => !pack.includes(column)).map((pack) => [marked, ...pack]);
    movers.push(...((await moversOf(wider, tried, rows, suspect, read)) ?? []));
  }
  const best = bestOf(movers);
  if (!best) return [];
  const { reader } = suspect.findings;
  const where = best.parts.map(
    ({ column, value }) => [column.name, reader.shown([column], [value])[0] ?? null] as const,
  );
  const derived = best.parts.flatMap(({ column }) => (column.isDerived ? column.name : []));
  return [
    {
      where: Object.fromEntries(where),
      ...(derived.length && { derived }),
      value: tidy(best.value),
      expected: tidy(best.expected),
      ...(isLesser(best) && { shareOfMove: Number(best.ofMove.toFixed(2)) }),
    },
  ];
}

/** The closest fit, unless that is a lesser part of the move while other rows make most of it. */
function bestOf(movers: Mover[]): Mover | undefined {
  const greater = movers.filter((mover) => !isLesser(mover));
  const isOutweighed = (mover: Mover): boolean => isLesser(mover) && greater.some((other) => areApart(mover, other));
  return movers.toSorted((a, b) => b.score - a.score).find((mover) => !isOutweighed(mover));
}

/** Whether no row can be in both. */
const areApart = (one: Mover, other: Mover): boolean =>
  one.parts.some(({ column, value }) =>
    other.parts.some((part) => part.column.name === column.name && part.value !== value),
  );

async function packsFor(rows: RowSet, { plan, findings }: Suspect, read: Read): Promise<Grouping[][]> {
  const metric = plan.metric as Metric;
  const columns = (await segmentColumnsOf(findings.whole.table, findings.task)).filter(({ type }) => !isTemporal(type));
  if (!columns.length) return [];
  const pilot = await read(
    rows.source,
    selectFrom(rows, { columns: columns.map(({ cell }) => cell), limit: PILOT_ROWS }),
  );
  const seen = columns.map((column, position) => ({ column, cells: pilot.map((row) => row[position] ?? null) }));
  const others = seen.filter(({ column }) => !column.columns.some((name) => metric.columns.includes(name)));
  return pilot.length ? packsOf(rows.source, others, !!metric.term) : [];
}

/** One statement for each pack. Undefined if none of them can be held against earlier windows. */
async function moversOf(
  packs: Grouping[][],
  tried: number,
  rows: RowSet,
  { plan, result }: Suspect,
  read: Read,
): Promise<Mover[] | undefined> {
  const metric = plan.metric as Metric;
  const asked = packs.map((pack) => ({ pack, query: breakdownQuery(metric, rows, pack) }));
  const answerTo = await measure(
    asked.map(({ query }) => query),
    read,
  );
  const breakdowns = asked.flatMap(({ pack, query }) => {
    const answer = attemptNow(() => answerTo(query));
    if (answer.ok) return breakdownOf(metric, pack, answer.value, Number(result.value)) ?? [];
    if (answer.error instanceof NoAnswer) throw answer.error;
    // It has more values than its first rows let on.
    return [];
  });
  if (!breakdowns.length) return undefined;
  return breakdowns
    .flatMap((breakdown) => moversIn(breakdown, tried))
    .filter(({ move }) => isTowardFault(move, result));
}

/** A rise does not explain a figure that is too low. */
function isTowardFault(move: number, { value, bounds: { min = -Infinity, max = Infinity } = {} }: Result): boolean {
  return move < 0 ? Number(value) <= max : Number(value) >= min;
}

/** Without the noise of adding up in binary. */
const tidy = (figure: number): number => Number(figure.toPrecision(13));
