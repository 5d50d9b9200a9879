import { fileURLToPath } from 'node:url';
import { ASSAY, expectEqual, median, round, timed, workFolder, writeConfig } from '../support.js';

export const ROWS = Number(process.env.ROWS ?? 5e6);
const ROUNDS = Number(process.env.ROUNDS ?? 3);
export const folder = workFolder();
export const contender = (file) => fileURLToPath(new URL(`../contenders/${file}`, import.meta.url));

let configs = 0;

export function configFor({ name, other, key, rulesFor }, source, { tables = [name, other], ...more } = {}) {
  const task = { source: 'data', table: tables[0], key, rules: rulesFor(tables[1]), ...more };
  return writeConfig(folder, { timezone: 'UTC', sources: { data: source }, tasks: { t: task } }, `${++configs}.yaml`);
}

/** Throws unless Assay's results, or a peer's counts, are as expected. */
export function verify(name, found, expected) {
  const results = (found.runs?.[0] ?? found).results;
  const error = results?.find(({ status }) => status === 'error');
  if (error) throw new Error(`${name}, ${error.rule}: ${error.message}`);
  const counts = results ? Object.fromEntries(results.map(({ rule, failed }) => [rule, failed])) : found;
  for (const [rule, count] of Object.entries(expected))
    expectEqual(Number(counts[rule] ?? (results ? NaN : 0)), count, `${name}, ${rule}`);
}

export const processOf = (command, expected) => async (name) => {
  const { stdout, ...measured } = await timed(command, { PYTHONDONTWRITEBYTECODE: '1' });
  if (expected) verify(name, JSON.parse(stdout), expected);
  return measured;
};

export const check = (config, expected, ...flags) =>
  processOf([...ASSAY, 'check', '--json', '-c', config, ...flags], expected);

/** No peer looks for causes. */
export const checks = (config, expected) => ({
  'Assay check --no-causes': check(config, expected, '--no-causes'),
  'Assay check': check(config, expected),
});

/** Times the contenders in turn, and compares each with the one named `against`. */
export async function race(title, contenders, against, passesSoFar) {
  const runs = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let turn = 0; turn < ROUNDS; turn++) {
    for (const [name, run] of Object.entries(contenders)) {
      const before = await passesSoFar?.();
      runs[name].push({ ...(await run(name)), passes: passesSoFar && (await passesSoFar()) - before });
    }
  }
  const of = (name, key) => median(runs[name].map((run) => run[key]));
  const shown = (name) =>
    Object.entries({ wall: 'wall s', cpu: 'client CPU s', memory: 'peak MB', passes: 'passes' }).flatMap(
      ([key, label]) => (of(name, key) === undefined ? [] : [[label, round(of(name, key))]]),
    );
  console.log(title);
  console.table(
    Object.fromEntries(
      Object.keys(runs).map((name) => [
        name,
        { ...Object.fromEntries(shown(name)), [`÷ ${against}`]: round(of(name, 'wall') / of(against, 'wall')) },
      ]),
    ),
  );
}
