// Plants faults in real tables, and runs the engine on them as CSV files.
import { join } from 'node:path';
import { stringify } from 'csv-stringify/sync';
import { groupBy, sum } from '../../dist/support/collections.js';
import { seededRandom } from '../../dist/support/random.js';
import { median, round, workFolder, writeConfig, writeSettled } from '../support.js';
import { resultsOf } from './engine.js';
import { csv, SERIES, seriesIn, TABLES } from './tables.js';

const DAY = 86_400_000;
const RULES_AT_ONCE = 10;
const WINDOW_ROWS = 3000;
const work = workFolder();
const outcomes = [];
let random;

const pick = (values) => values[Math.floor(random() * values.length)];
const between = (low, high) => low + random() * (high - low);
const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
const isIn = (where) => (row) => Object.entries(where).every(([name, value]) => (row[name]?.trim() || null) === value);

/** That of a random row, within a range of sizes. The second column must at least halve each of the two. */
function segmentOf(rows, width, least, most) {
  const sizeOf = (where) => rows.filter(isIn(where)).length;
  for (let tries = 0; tries < 2000; tries++) {
    const row = pick(rows);
    const parts = Array.from({ length: width }, () => pick(Object.keys(row))).map((name) => [
      name,
      row[name]?.trim() || null,
    ]);
    const size = sizeOf(Object.fromEntries(parts));
    const isPair = () => parts.every((part) => sizeOf(Object.fromEntries([part])) >= 2 * size);
    if (size >= least * rows.length && size <= most * rows.length && (width === 1 || isPair()))
      return Object.fromEntries(parts);
  }
}

async function check(rows, task, options) {
  writeSettled(join(work, 't.csv'), stringify(rows, { header: true }));
  const tasks = { t: { source: 'data', table: 't.csv', ...task } };
  return resultsOf(writeConfig(work, { sources: { data: { type: 'files', path: '.' } }, tasks }), 't', options);
}

/** Covered: it has nine in ten of the planted rows, and at most twice as many rows as the segment. */
function note(group, table, rows, planted, [cause] = [], detail) {
  const isInCause = (row) =>
    isIn(cause.where)(row) && (!cause.since || row[cause.sinceColumn] >= cause.since.slice(0, 10));
  const [own, found] = [planted && rows.filter(isIn(planted)), cause && rows.filter(isInCause)];
  const isCovered = own && found && own.filter(isInCause).length >= 0.9 * own.length && found.length <= 2 * own.length;
  const outcome = !cause ? 'none' : isCovered ? 'covered' : 'other';
  outcomes.push({ group, table, outcome });
  if (process.env.BENCH_MISSES && outcome !== (planted ? 'covered' : 'none'))
    console.error(group, table, JSON.stringify({ planted, size: own?.length, ...detail, cause }));
}

/** Each rule gets a column of its own to fail in. The others' are near-unique, and so name no segment but their gaps. */
async function rowCases(table, rows, width) {
  const plants = Array.from({ length: RULES_AT_ONCE }, () => ({
    where: width && segmentOf(rows, width, Math.max(0.01, 30 / rows.length), 0.4),
    rate: between(0.3, 0.95),
    noise: width ? between(0.001, 0.02) : 0.005 * 100 ** random(),
  })).filter(({ where }) => where !== undefined);
  const valuesOf = (row, line) =>
    plants.map(({ where, rate, noise }, index) => [
      `v${index}`,
      random() < (where && isIn(where)(row) ? rate : noise) ? -1 - line : line,
    ]);
  const rules = plants.map((_, index) => ({ name: `r${index}`, kind: 'range', field: `v${index}`, min: 0 }));
  if (!rules.length) return;
  const results = await check(
    rows.map((row, line) => ({ ...row, ...Object.fromEntries(valuesOf(row, line)) })),
    { rules },
  );
  for (const [index, { where, ...plant }] of plants.entries())
    if (results[index].status === 'fail')
      note(width ? `rows: ${width} column(s)` : 'rows: even', table, rows, where, results[index].causes, plant);
}

/** Faults that come in clusters and have no segment: rows that are loaded several times, and keys that a list has lost. */
async function clusterCases(table, rows) {
  const numbered = rows.map((row, line) => ({ ...row, serial: line }));
  const share = between(0.002, 0.05);
  const copies = numbered.flatMap((row) =>
    random() < share ? Array(1 + Math.floor(8 * random() ** 2)).fill(row) : [],
  );
  const [repeated] = await check([...numbered, ...copies], { rules: [{ name: 'r', kind: 'unique', field: 'serial' }] });
  if (repeated.status === 'fail') note('rows: even, in clusters', table, rows, undefined, repeated.causes, { share });

  const keysOf = (name) => [...groupBy(rows, (row) => row[name]).keys()].filter(Boolean);
  const field = pick(
    Object.keys(rows[0]).filter((name) => keysOf(name).length >= 20 && !keysOf(name).join().includes('\n')),
  );
  writeSettled(
    join(work, 'list.csv'),
    stringify([
      ['known', 'n'],
      ...keysOf(field)
        .filter(() => random() > 2 * share)
        .map((key) => [key, 1]),
    ]),
  );
  const [lost] = await check(rows, {
    rules: [{ name: 'r', kind: 'reference', field, in: { table: 'list.csv', column: 'known' } }],
  });
  if (lost.status === 'fail') note('rows: even, in clusters', table, rows, undefined, lost.causes, { field, share });
}

const FAULTS = {
  halved: { metric: 'row_count', change: (row) => (random() < 0.5 ? [] : row) },
  missing: { metric: 'row_count', change: () => [] },
  'times 100': { metric: 'sum', field: 'amount', change: (row) => ({ ...row, amount: row.amount * 100 }) },
};

/**
 * Days are drawn from the table, as many rows as a real daily series says, with a mix that varies from day to day.
 * It is a case only if the figure is then a tenth or more from the median of its weekday, on the side of the fault.
 */
async function windowCase(table, rows, series, name, width) {
  const { change, ...metric } = FAULTS[name];
  const where = width && segmentOf(rows, width, 0.05, 0.5);
  if (where === undefined) return;
  const last = 42 + Math.floor(random() * (series.length - 42));
  const scale = WINDOW_ROWS / median(series.slice(last - 42, last).map(({ value }) => Number(value)));
  const today = Date.parse('2027-03-09');
  const varying = pick(Object.keys(rows[0]));
  const days = [0, 7, 14, 21, 28, 35, 42].map((age) => {
    const mix = new Map(
      [...groupBy(rows, (row) => row[varying]).keys()].map((value) => [value, 0.8 * Math.exp(0.05 * normal())]),
    );
    const day = new Date(today - age * DAY).toISOString().slice(0, 10);
    return Array.from({ length: Math.min(5 * WINDOW_ROWS, scale * series[last - age].value) / 0.8 }, () => pick(rows))
      .filter((row) => random() < mix.get(row[varying]))
      .map((row) => ({ ...row, day, amount: Math.ceil(30 * Math.exp(0.8 * normal())) }));
  });
  // With no segment, a missing day would be empty, so a fifth of it is left.
  const evenly = name === 'missing' ? (row) => (random() < 0.8 ? [] : row) : change;
  const figureOf = (day) => (metric.field ? sum(day.map(({ amount }) => amount)) : day.length);
  const unharmed = figureOf(days[0]);
  days[0] = days[0].flatMap((row) => (!where ? evenly(row) : isIn(where)(row) ? change(row) : row));
  const [now, ...earlier] = days.map(figureOf);
  const bound = Math.round(median(earlier) * (metric.field ? 1.1 : 0.9));
  if (!now || (metric.field ? now <= bound : now >= bound)) return;
  const rules = [{ name: 'r', kind: 'metric', ...metric, [metric.field ? 'max' : 'min']: bound }];
  const [result] = await check(days.flat(), { window: 'day', rules }, { now: new Date(today + DAY) });
  // The series has holidays and lockdowns of its own, which may move the day further than the fault does.
  const isDwarfed = (now - unharmed) / (now - median(earlier)) <= 0.5;
  note(
    !width ? 'window: even' : `window: ${isDwarfed ? 'less than the swing of the day' : name}`,
    table,
    rows,
    where,
    result.causes,
    { now, earlier },
  );
}

export async function run(folder, seed = 1, cases = 100, ...names) {
  random = seededRandom(Number(seed));
  const series = SERIES.map((name) => seriesIn(folder, name));
  const only = (part) => (process.env.BENCH_ONLY ?? part) === part;
  for (const table of names.length ? names : Object.keys(TABLES)) {
    const rows = await (TABLES[table] ?? csv(table))(folder);
    for (let done = 0; done < cases && only('rows'); done += RULES_AT_ONCE) {
      for (const width of [1, 2, 0, 0, 0]) await rowCases(table, rows, width);
      for (let turn = 0; turn < 3; turn++) await clusterCases(table, rows);
    }
    for (let done = 0; done < cases && only('windows'); done += 3)
      for (const name of Object.keys(FAULTS))
        for (const width of [pick([1, 1, 2]), 0]) await windowCase(table, rows, pick(series), name, width);
  }
  const summary = (some) => {
    const share = (outcome) => round((100 * some.filter((one) => one.outcome === outcome).length) / some.length, 1);
    return {
      cases: some.length,
      'covered %': share('covered'),
      'another cause %': share('other'),
      'none %': share('none'),
    };
  };
  const tableBy = (keyOf) =>
    Object.fromEntries([...groupBy(outcomes, keyOf)].sort().map(([key, some]) => [key, summary(some)]));
  console.table(tableBy(({ group }) => group));
  console.table(
    tableBy(({ group, table }) => `${group.split(':')[0]}, ${/even/.test(group) ? 'even' : 'planted'}: ${table}`),
  );
}
