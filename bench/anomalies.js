// Plants anomalies in real daily series, and scores `anomaly` beside a 14-day mean with three deviations.
// Usage: anomalies.js FOLDER [SEEDS] [--first SEED] [--search]. Each CSV file in the folder has the columns date and value.
// With --search, each series is scored with the constants that do best on the others.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { parse } from 'csv-parse/sync';
import { judge, WIDTHS } from '../dist/metrics/baseline/judge.js';
import { seededRandom } from '../dist/support/random.js';
import { checked, round, workFolder, writeConfig, writeSettled } from './support.js';

const { positionals, values: flags } = parseArgs({
  allowPositionals: true,
  options: { first: { type: 'string', default: '1' }, search: { type: 'boolean' } },
});
const [data, seeds = 3] = positionals;
const TUNINGS = [0.15, 0.25, 0.35].flatMap((smoothing) =>
  [3, 3.5].flatMap((deviations) => [1.25, 1.4].map((tailMargin) => ({ smoothing, deviations, tailMargin }))),
);
const MOST_FALSE_ALARMS = 4;
const FACTORS = [0, 0.5, 0.7, 1.4, 2];
const WARM_UP = 56;
const folder = workFolder();
const config = writeConfig(folder, {
  sources: { data: { type: 'files', path: '.' } },
  tasks: {
    t: {
      source: 'data',
      table: 'series.csv',
      window: { field: 'date', size: 'day' },
      allowEmpty: true,
      rules: [{ kind: 'anomaly', metric: 'sum', field: 'value' }],
    },
  },
});
const mean = (values) => values.reduce((a, b) => a + b, 0) / values.length;

/** The last four years before 2020, with a seeded 4% of the days after the warm-up multiplied. */
function planted(rows, seed) {
  const last = rows.findLast(({ date }) => date < '2020').date;
  const days = rows.filter(({ date }) => date <= last && date > `${last.slice(0, 4) - 4}${last.slice(4)}`);
  const random = seededRandom(seed);
  const drawn = days
    .slice(WARM_UP)
    .map((day) => ({ day, lot: random() }))
    .sort((a, b) => a.lot - b.lot);
  const chosen = drawn
    .slice(0, Math.round(drawn.length * 0.04))
    .map(({ day }) => day.date)
    .sort();
  return days.map(({ date, value }) => ({
    date,
    isPlanted: chosen.includes(date),
    value: Math.round(value * (FACTORS[chosen.indexOf(date) % FACTORS.length] ?? 1)),
  }));
}

async function assayAlarms(days) {
  writeSettled(
    join(folder, 'series.csv'),
    `date,value\n${days.map(({ date, value }) => `${date},${value}\n`).join('')}`,
  );
  const stdout = await checked(config, '--from', days[0].date, '--to', days.at(-1).date);
  const failed = new Set(
    JSON.parse(stdout)
      .runs.filter(({ status }) => status === 'fail')
      .map(({ window }) => window),
  );
  return days.map(({ date }) => failed.has(date));
}

/** The same without the command, which has no way to take other constants. */
function tunedAlarms(days, tuning) {
  const history = [];
  return days.map(({ date, value }) => {
    const now = { clock: Date.parse(date), value };
    const { isOutside, slide } = judge(history.slice(-1200), now, WIDTHS.medium, tuning) ?? {};
    history.push({ ...now, isAnomaly: isOutside, slide });
    return !!(isOutside || slide);
  });
}

const simpleAlarms = (days) =>
  days.map(({ value }, index) => {
    const past = days.slice(Math.max(0, index - 14), index).map((day) => day.value);
    return (
      Math.abs(value - mean(past)) >
      3 * Math.sqrt(past.reduce((sum, other) => sum + (other - mean(past)) ** 2, 0) / (past.length - 1))
    );
  });

function scoreOf(days, alarms) {
  const count = (isPlanted, isAlarm) =>
    days.filter((day, index) => index >= WARM_UP && day.isPlanted === isPlanted && alarms[index] === isAlarm).length;
  const [found, missed, wrong] = [count(true, true), count(true, false), count(false, true)];
  return { f1: (2 * found) / (2 * found + missed + wrong), falseAlarms: wrong / ((days.length - WARM_UP) / 365.25) };
}

async function meanScore(plantings, alarmsOf) {
  const scores = [];
  for (const days of plantings) scores.push(scoreOf(days, await alarmsOf(days)));
  return meanOf(scores);
}
const meanOf = (scores) => ({
  f1: mean(scores.map(({ f1 }) => f1)),
  falseAlarms: mean(scores.map(({ falseAlarms }) => falseAlarms)),
});

const series = [];
for (const name of readdirSync(data).filter((file) => file.endsWith('.csv'))) {
  const rows = parse(readFileSync(join(data, name)), { columns: true });
  const plantings = Array.from({ length: seeds }, (_, index) => planted(rows, Number(flags.first) + index));
  const tuned = [];
  for (const tuning of flags.search ? TUNINGS : [])
    tuned.push(await meanScore(plantings, (days) => tunedAlarms(days, tuning)));
  series.push({ name, plantings, tuned });
}

/** The score of one series under the tuning with the best F1 on the rest, of those that raise few false alarms there. */
function heldOut(one) {
  const merits = TUNINGS.map((_, index) => {
    const { f1, falseAlarms } = meanOf(series.filter((other) => other !== one).map(({ tuned }) => tuned[index]));
    return f1 - Math.max(0, falseAlarms - MOST_FALSE_ALARMS);
  });
  const best = merits.indexOf(Math.max(...merits));
  console.log(`Without ${one.name}:`, TUNINGS[best]);
  return one.tuned[best];
}

const results = {};
for (const one of series) {
  const own = flags.search ? heldOut(one) : await meanScore(one.plantings, assayAlarms);
  const simple = await meanScore(one.plantings, simpleAlarms);
  results[one.name] = {
    F1: own.f1,
    'false a year': own.falseAlarms,
    'simple F1': simple.f1,
    'simple false a year': simple.falseAlarms,
  };
}
const each = (compute) => Object.fromEntries(Object.keys(Object.values(results)[0]).map((key) => [key, compute(key)]));
results.mean = each((key) => mean(Object.values(results).map((row) => row[key])));
console.table(
  Object.fromEntries(Object.entries(results).map(([name, row]) => [name, each((key) => round(row[key], 3))])),
);
console.log(`Mean F1 is ${round(results.mean.F1 / results.mean['simple F1'])} times that of the simple method.`);
