import fc from 'fast-check';
import { counts, mark, watchedFile } from '../helpers/unchanged.js';

// For a longer search: FUZZ_RUNS=2000 FUZZ_SEED=1
const [SEED, STEPS] = [Number(process.env.FUZZ_SEED ?? 7), Number(process.env.FUZZ_RUNS ?? 60)];
const TOLERATED = 1;

type Table = Map<string, Record<string, string>>;

const key = fc.constantFrom('1', '2', '3', '1001', '1002', '77777', 'a', 'é', '[b');
const column = fc.constantFrom('x', 'y', 'z');
const edit = fc.oneof(
  { weight: 6, arbitrary: fc.record({ set: key, column, value: fc.constantFrom('', '0', 'p', 'P') }) },
  { weight: 2, arbitrary: fc.record({ remove: key }) },
  { weight: 1, arbitrary: fc.record({ columns: fc.shuffledSubarray(['x', 'y', 'z'], { minLength: 1 }) }) },
);
const step = fc.record({ edits: fc.array(edit, { maxLength: 3 }), isMarked: fc.boolean() });

/** The rule, on plain values. */
function model(baseline: Table, seen: Table) {
  const changedIn = (id) =>
    Object.keys(baseline.get(id)!).filter((name) => baseline.get(id)![name] !== seen.get(id)![name]);
  const both = [...baseline.keys()].filter((id) => seen.has(id));
  const changed = both.filter((id) => changedIn(id).length);
  const deleted = [...baseline.keys()].filter((id) => !seen.has(id));
  return {
    counts: counts(both.length - changed.length, changed.length, seen.size - both.length, deleted.length),
    columns: [...new Set(changed.flatMap(changedIn))].sort(),
    keys: [...changed, ...deleted].sort(),
    kept: new Map([...seen.keys(), ...deleted].map((id) => [id, { ...seen.get(id), ...baseline.get(id) }])),
  };
}

test('any edits, tolerated changes and marks come out as a plain model says', async () => {
  const { daemon, runOn } = await watchedFile({ failAbove: TOLERATED }, { task: { unitRows: 0 } });
  const table: Table = new Map();
  let columns = ['x', 'y'];
  let baseline: Table = new Map();
  await runOn('id,x,y\n');
  for (const [index, { edits, isMarked }] of fc.sample(step, { seed: SEED, numRuns: STEPS }).entries()) {
    for (const one of edits) {
      if ('set' in one) table.set(one.set, { ...table.get(one.set), [one.column]: one.value });
      else if ('remove' in one) table.delete(one.remove);
      else columns = one.columns;
    }
    const seen = new Map(
      [...table].map(([id, row]) => [id, Object.fromEntries(columns.map((name) => [name, row[name] ?? '']))]),
    );
    const lines = [...seen].map(([id, row]) => [id, ...Object.values(row)].join());
    const result = await runOn([['id', ...columns].join(), ...(index % 2 ? lines : lines.reverse()), ''].join('\n'));
    const { kept, keys, ...expected } = model(baseline, seen);
    expect({ index, counts: result.counts, columns: result.columns.sort() }).toEqual({ index, ...expected });
    expect(result.status === 'fail').toBe(keys.length > TOLERATED);
    const open = await daemon.sql('select key from violations where fixed_at is null');
    if (result.checked) expect(open.map((row) => JSON.parse(row.key)[0]).sort()).toEqual(keys);
    if (result.status !== 'fail') baseline = kept;
    else if (isMarked && (await mark(daemon)).ok) baseline = seen;
  }
}, 600_000);
