import { Release, RELEASES } from '../helpers/released.js';
import { mysqlDatabase, postgresDatabase } from '../helpers/servers.js';

/** The release's tasks on databases, with the tables that they last saw. */
async function withDatabases(release: Release) {
  const [shop, crm] = [await postgresDatabase(), await mysqlDatabase()];
  await shop.sql(release.text('databases/postgres.sql'));
  await crm.sql(release.text('databases/mysql.sql'));
  release.project.write({
    'databases.yaml': release.text('databases/databases.yaml'),
    '.env': `SHOP_URL=${shop.url}\nCRM_URL=${crm.url}\n`,
  });
  return release;
}

describe.each(RELEASES)('%s', (folder) => {
  test('its store on a server opens, whole', async () => {
    const release = await withDatabases(new Release(folder, 'server'));
    const { url, sql } = await postgresDatabase();
    await sql(String(release.unpacked('store.sql.br')));
    await release.expectAllInPlace(url);
  });

  test.each(['embedded', 'server'])('the backup of its %s store is restored onto a server, whole', async (kind) => {
    const release = new Release(folder, kind);
    if (kind === 'server') await withDatabases(release);
    const { url } = await postgresDatabase();
    await release.restoreBackup(url);
    await release.expectAllInPlace(url);
  });

  test('the backup of its server store is restored into an embedded one, whole', async () => {
    const release = await withDatabases(new Release(folder, 'server'));
    await release.restoreBackup();
    await release.expectAllInPlace();
  });
});
