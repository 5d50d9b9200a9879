import { RunQueue } from '../../src/monitor/runs/run-queue.js';

/** Runs a task while the store refuses to note what it has written, as after a crash, and then lets it finish. */
export async function runWithLostRecord(daemon, task, { kept = 0, ending = 'fail', meanwhile = async () => {} } = {}) {
  // An action's name is noted before anything is written.
  const steps = `jsonb_path_query_array(written, '$[*] ? (!(@ starts with "action "))')`;
  await daemon.sql(
    `alter table runs add constraint lost check (jsonb_array_length(${steps}) <= ${kept} and state <> 'done') not valid`,
  );
  const id = await daemon.app.get(RunQueue).enqueue(task, 'manual');
  await daemon.settle();
  await meanwhile();
  await daemon.sql('alter table runs drop constraint lost');
  await daemon.pass('1m');
  const [{ state, status, attempts }] = await daemon.sql('select * from runs where id = $1', [id]);
  expect({ state, status, wasRepeated: attempts > 1 }).toEqual({ state: 'done', status: ending, wasRepeated: true });
}
