import { Project } from '../support/project.js';
import fs from 'node:fs';
import { jest } from '@jest/globals';
import { Store } from '../../src/store/store.js';
import { cleanUp } from '../support/cleanup.js';

async function open(project = new Project().withStore()) {
  const store = await Store.open({ dataDir: project.path('.assay') });
  cleanUp(() => store.close());
  return store;
}

test('a commit reaches the disk', async () => {
  const store = await open();
  const fsync = jest.spyOn(fs, 'fsyncSync');
  await store.setting('key', 'value');
  expect(fsync).toHaveBeenCalled();
  fsync.mockRestore();
});

test('transactions do not interleave: one that rolls back takes no other with it', async () => {
  const store = await open();
  await Promise.allSettled(
    Array.from({ length: 40 }, (_, index) =>
      store.transaction(async (db) => {
        await db.query('insert into settings values ($1, $2)', [`k${index}`, '1']);
        await new Promise((resolve) => setImmediate(resolve));
        if (index % 2) throw new Error('Rolled back');
      }),
    ),
  );
  expect(await store.db.query('select count(*) from settings')).toEqual([{ count: 20 }]);
});

test('a store from a newer version is refused', async () => {
  const project = new Project().withStore();
  const store = await Store.open({ dataDir: project.path('.assay') });
  await store.db.query("insert into migrations values ('9999-future.sql')");
  await store.close();
  await expect(open(project)).rejects.toThrow('newer version of Assay');
});

test('the embedded database still has the major version that users have on disk', () => {
  // A new major version cannot open their folders. Moving to one takes a tested conversion first.
  expect(new Project().withStore().read('.assay/pg/PG_VERSION').trim()).toBe('19');
});
