import { startDemo } from '../demo/demo.js';
import { stopSignal, whenStopped, type ListenOptions } from './common.js';
import { withProgress } from './progress.js';

export async function run(_: string[], options: ListenOptions): Promise<void> {
  const signal = stopSignal();
  console.log('Running the rules over 90 days of generated data…');
  const demo = await withProgress((onProgress) => startDemo({ ...options, signal, onProgress }));
  console.log(`\nThe demo is ready. This link signs you in:\n\n  ${demo.link}\n`);
  console.log(`Its config and data are in ${demo.folder}\nCtrl-C stops it and removes that folder.`);
  await whenStopped(signal);
  await demo.stop();
}
