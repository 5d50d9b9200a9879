import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Store } from '../../dist/store/store.js';

// Creating an embedded store takes seconds, so it is done once, and tests copy it.
export default async function makeTemplateStore() {
  const root = mkdtempSync(join(tmpdir(), 'assay-tests-'));
  await (await Store.open({ dataDir: join(root, 'template') })).close();
  process.env.TEST_ROOT = root;
  process.on('exit', () => rmSync(root, { recursive: true, force: true }));
}
