import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expectEqual, newDatabase, postgres, round, serve, writeConfig, writeSettled } from '../support.js';
import { check, contender, folder, processOf, race } from './race.js';

function smallFile() {
  writeSettled(
    join(folder, 'small.csv'),
    `id,total\n${Array.from({ length: 100 }, (_, id) => `${id},${id}.50\n`).join('')}`,
  );
  const rules = [
    { name: 'present', kind: 'required', field: 'id' },
    { name: 'positive', kind: 'range', field: 'total', min: 0 },
  ];
  return { sources: { data: { type: 'files', path: '.' } }, task: { source: 'data', table: 'small.csv', rules } };
}

export async function onSmallFile() {
  const { sources, task } = smallFile();
  const config = writeConfig(folder, { sources, tasks: { t: task } }, 'small.yaml');
  await race(
    'A CSV file of 100 rows',
    {
      'Assay check': check(config, { present: 0, positive: 0 }),
      'bare count': processOf([process.execPath, contender('duckdb.js'), join(folder, 'small.csv')], { _rows: 100 }),
    },
    'bare count',
  );
}

export async function manyTasks() {
  const { sources, task } = smallFile();
  const slot = new Date(Math.ceil((Date.now() + 30_000) / 60_000) * 60_000);
  const schedule = `${slot.getUTCMinutes()} ${slot.getUTCHours()} * * *`;
  const tasks = Object.fromEntries(
    Array.from({ length: 1000 }, (_, index) => [`t${index}`, { ...structuredClone(task), schedule }]),
  );
  const url = await newDatabase('bench_tasks');
  const daemon = await serve(writeConfig(folder, { timezone: 'UTC', sources, tasks }, 'many.yaml'), {
    ASSAY_DATABASE_URL: url,
  });
  expectEqual(Date.now() < slot, true, 'the daemon is ready before the slot');
  const cpuBefore = daemon.cpuTime();
  const progress = async () =>
    (
      await postgres(
        url,
        "select count(distinct task_id)::int as tasks, count(*)::int as runs, max(finished_at) as last from assay.runs where status = 'pass'",
      )
    )[0];
  while ((await progress()).tasks < 1000 && Date.now() - slot < 300_000) await setTimeout(2000);
  const { runs, last } = await progress();
  expectEqual(runs, 1000, 'passed runs');
  console.log(
    `1,000 tasks due together: done in ${round((last - slot) / 1000, 1)} s, at ${Math.round(daemon.peakMemory())} MB and ${round(daemon.cpuTime() - cpuBefore, 1)} s of CPU`,
  );
  await daemon.stop();
}
