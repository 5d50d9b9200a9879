import { existsSync } from 'node:fs';

import { writeBackup } from '../store/backup.js';
import { StoreBusy } from '../store/lock.js';
import { Store } from '../store/store.js';
import { UserError } from '../support/errors.js';
import { writeAtomically } from '../support/files.js';
import { hasStore, settingsOf, type CommonOptions } from './common.js';
import { callDaemon } from './daemon-client.js';

export async function run([path = '']: string[], options: CommonOptions): Promise<void> {
  const location = (await settingsOf(options)).settings.store;
  if (existsSync(path)) throw new UserError(`${path} already exists, and was left as it is. Choose another name.`);
  if (!(await hasStore(options)))
    throw new UserError(`There is no store in ${location.dataDir}. Check --config and --data-dir.`);
  try {
    const store = await Store.open(location);
    await writeBackup(store, path).finally(() => store.close());
  } catch (error) {
    if (!(error instanceof StoreBusy && error.daemon)) throw error;
    await writeAtomically(path, await callDaemon(error.daemon, 'POST', '/api/backup'), 0o600);
  }
  console.log(`Wrote ${path}.`);
}
