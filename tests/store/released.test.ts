import { Release, RELEASES } from '../helpers/released.js';

describe.each(RELEASES)('%s', (folder) => {
  test('its embedded store opens, whole', async () => {
    const release = new Release(folder, 'embedded');
    release.unpackEmbeddedStore();
    await release.expectAllInPlace();
  });

  test('its backup is restored into an embedded store, whole', async () => {
    const release = new Release(folder, 'embedded');
    await release.restoreBackup();
    await release.expectAllInPlace();
  });
});
