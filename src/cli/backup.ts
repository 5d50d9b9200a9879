import { existsSync } from 'node:fs';
import { saveBackup, writeBackup } from '../store/backup/write.js';
import { Store } from '../store/store.js';
import { UserError } from '../support/errors.js';
import { hasStore, settingsOf, type CommonOptions } from './common.js';
import { callDaemon } from './daemon-client.js';
import { hereOrThere } from './with-monitor.js';

export async function run([path = '']: string[], options: CommonOptions): Promise<void> {
  const location = (await settingsOf(options)).settings.store;
  if (existsSync(path)) throw new UserError(`${path} already exists, and was left as it is. Choose another name.`);
  if (!(await hasStore(options)))
    throw new UserError(`There is no store in ${location.dataDir}. Check --config and --data-dir.`);
  await hereOrThere(() => Store.connect(location), {
    here: (store) => writeBackup((work) => store.snapshot(work), path),
    there: async (daemon) => saveBackup(path, await callDaemon(daemon, 'POST', '/api/backup')),
  });
  console.log(`Wrote ${path}.`);
}
