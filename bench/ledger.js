// A daemon's run over 1M rows with 100,000 open violations, beside `check --failed-rows`, on the embedded store.
import { setTimeout } from 'node:timers/promises';
import { ASSAY, duck, expectEqual, median, round, serve, timed, workFolder, writeConfig } from './support.js';

const folder = workFolder();
const config = writeConfig(folder, {
  sources: { files: { type: 'files', path: '.' } },
  tasks: {
    items: {
      source: 'files',
      table: 'items.csv',
      key: 'id',
      rules: [{ name: 'positive', kind: 'range', field: 'price', min: 0 }],
    },
  },
});
// Each night 50 rows are mended and 50 others break.
const write = (night) =>
  duck(
    `copy (select i as id, 'item ' || i as name, if(i % 10 = (i < ${500 * night})::int, -1, 1) * (1 + i % 997)::decimal(9, 0) * 0.01 as price from range(1000000) t (i)) to '${folder}/items.csv'`,
  );

const PAGES = ['/', '/tasks/items', '/tasks/items/rules/positive', '/violations', '/incidents'];
const daemon = await serve(config);
for (const page of PAGES) await daemon.call(page);

/** Loads the pages in turn while `work` goes on. */
async function watched(work) {
  const times = [];
  let isOver = false;
  const done = work().finally(() => (isOver = true));
  while (!isOver) {
    times.push((await daemon.call(PAGES[times.length % PAGES.length])).ms);
    await setTimeout(50);
  }
  await done;
  return { pages: times.length, 'median ms': Math.round(median(times)), 'slowest ms': Math.round(Math.max(...times)) };
}

await write(0);
// The ledger takes the first run's rows in after the run has answered.
const first = await watched(async () => {
  await daemon.run('items');
  await daemon.run('items');
});

const [checks, runs] = [[], []];
for (let night = 1; night <= 5; night++) {
  await write(night);
  checks.push((await timed([...ASSAY, 'check', '--config', config, '--failed-rows', `${folder}/out`])).wall);
  const { wall, results } = await daemon.run('items');
  expectEqual(results[0].violations, { new: 50, open: 99_950, fixed: 50 }, 'The ledger');
  runs.push(wall);
}
await write(6);
const later = await watched(() => daemon.run('items'));
await daemon.stop();

console.table([
  {
    'check --failed-rows': round(median(checks)),
    daemon: round(median(runs)),
    ratio: round(median(runs) / median(checks)),
  },
]);
console.table({ 'during the first run': first, 'during a later run': later });
