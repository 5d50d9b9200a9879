import { AccountsService, ADMIN } from '../auth/accounts.service.js';
import { CredentialRepository } from '../auth/credential.repository.js';
import { UserRepository } from '../auth/user.repository.js';
import { StoreBusy } from '../store/lock.js';
import { Store } from '../store/store.js';
import { UserError } from '../support/errors.js';
import { Clock, DAY } from '../support/time.js';
import { settingsOf, type CommonOptions } from './common.js';
import { askDaemon } from './daemon-client.js';

export async function run([name = ADMIN]: string[], options: CommonOptions): Promise<void> {
  const { settings } = await settingsOf(options);
  const link = await Store.open(settings.store).then(
    async (store) => {
      try {
        const { db } = store;
        const accounts = new AccountsService(store, new UserRepository(db), new CredentialRepository(db), new Clock());
        if (!(await accounts.exists(name))) throw new UserError(`There is no user "${name}".`);
        return `${settings.url}/setup/${await accounts.issue('setup', name, DAY)}`;
      } finally {
        await store.close();
      }
    },
    async (error: unknown) => {
      if (!(error instanceof StoreBusy && error.daemon)) throw error;
      return (await askDaemon<{ link: string }>(error.daemon, `/api/users/${encodeURIComponent(name)}/link`)).link;
    },
  );
  console.log(
    `This link sets the password of "${name}", once. Open it while the daemon runs, at its own address if that differs:\n${link}`,
  );
}
