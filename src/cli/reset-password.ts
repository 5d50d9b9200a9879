import { AccountsService, ADMIN } from '../auth/accounts.service.js';
import { CredentialRepository } from '../auth/credential.repository.js';
import { UserRepository } from '../auth/user.repository.js';
import { Store } from '../store/store.js';
import { UserError } from '../support/errors.js';
import { Clock, DAY } from '../support/time.js';
import { settingsOf, type CommonOptions } from './common.js';
import { askDaemon } from './daemon-client.js';
import { hereOrThere } from './with-monitor.js';

export async function run([name = ADMIN]: string[], options: CommonOptions): Promise<void> {
  const { settings } = await settingsOf(options);
  const { link } = await hereOrThere(() => Store.open(settings.store), {
    async here(store) {
      const { db } = store;
      const accounts = new AccountsService(store, new UserRepository(db), new CredentialRepository(db), new Clock());
      if ((await accounts.nameOf(name)) !== name) throw new UserError(`There is no user "${name}".`);
      return { link: `${settings.url}/setup/${await accounts.issue('setup', name, DAY)}` };
    },
    there: (daemon) => askDaemon<{ link: string }>(daemon, `/api/users/${encodeURIComponent(name)}/link`),
  });
  console.log(
    `This link sets the password of "${name}", once. Open it while the daemon runs, at its own address if that differs:\n${link}`,
  );
}
