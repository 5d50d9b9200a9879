import { AccountsService, ADMIN } from '../auth/accounts.service.js';
import { ACCESS_ENTITIES, User } from '../auth/entities.js';
import { StoreBusy } from '../store/lock.js';
import { Store } from '../store/store.js';
import { UserError } from '../support/errors.js';
import { Clock, DAY } from '../support/time.js';
import { settingsOf, type CommonOptions } from './common.js';
import { askDaemon } from './daemon-client.js';

export async function run([name = ADMIN]: string[], options: CommonOptions): Promise<void> {
  const { settings } = await settingsOf(options);
  const link = await Store.open(settings.store, ACCESS_ENTITIES).then(
    async (store) => {
      try {
        if (!(await store.db.existsBy(User, { name }))) throw new UserError(`There is no user "${name}".`);
        return `${settings.url}/setup/${await new AccountsService(store, new Clock()).issue('setup', name, DAY)}`;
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
